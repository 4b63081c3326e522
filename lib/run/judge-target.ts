import { groupBy } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import { type Comparison, compare } from '../drift/compare.ts';
import { FirewallEngine } from '../firewall/engine.ts';
import { recall } from '../history/recall.ts';
import { redact } from '../history/redact.ts';
import type { JudgeContext, JudgeProblem } from '../judge/context.ts';
import { Describer } from '../judge/describer.ts';
import { judgeDrifts } from '../judge/drift-findings.ts';
import { plannedFinding } from '../judge/plan-findings.ts';
import { ruleRows } from '../judge/rule-rows.ts';
import { scrubber, sensitiveValues } from '../judge/sensitive.ts';
import { kindOfResource } from '../platforms/kinds.ts';
import { judgePolicies } from '../policy/judge.ts';
import { loadPolicies } from '../policy/load.ts';
import type { ResourceInstance, State, StateProblem } from '../state/types.ts';
import { compareText, listSome } from '../text.ts';
import { loadWaivers, waiverFor } from '../waivers/index.ts';
import type { Gate } from './gate.ts';
import { type LiveTarget, translateFirewall } from './read-target.ts';
import { foreignProviders, instancesFor } from './target-states.ts';
import { emptyResult } from './targets.ts';
import type { RunContext, TargetResult } from './types.ts';

/** Keys whose values are driftwall's own words, or name a state or resource, so cannot be secrets. */
const NEVER_SECRET = [
  'digest',
  'kind',
  'severity',
  'target',
  'state',
  'address',
  'check',
  'effect',
  'cause',
  'type',
  'action',
  'ownership',
];

interface Sides {
  live: LiveTarget;
  states: readonly State[];
  stateProblems: readonly StateProblem[];
  gate: Gate;
}

export async function judgeTarget(run: RunContext, target: Target, sides: Sides): Promise<TargetResult> {
  const { live, states, gate } = sides;
  const { instances, comparison, hasAllStates, problems: compareProblems } = compareTarget(target, sides);
  const translation = translateFirewall(live);
  const { internal } = run.config;
  const context: JudgeContext = {
    ...live,
    target: target.name,
    comparison,
    hasAllStates,
    internal,
    firewall: translation && { translation, engine: new FirewallEngine(translation.model, { internal }) },
    removedBy: live.snapshot.removedBy,
  };

  // A waivers file that cannot be read is reported once for the whole run.
  const waivers = await loadWaivers(run.config).catch(() => []);
  const describer = new Describer(context);
  const drifts = judgeDrifts(context, describer, (finding) => waiverFor(finding, waivers, run.now()) !== undefined);
  const checks = judgePolicies(await loadPolicies(run.config), context, describer);
  const uncompared = new Set(compareProblems.flatMap((problem) => problem.states ?? []));
  const recalled = await recall(run, target, {
    ...live,
    judged: drifts.judged,
    isRead: (ref) => !live.gaps.mayHide(ref),
    instances: instances.filter(({ state }) => !uncompared.has(state)),
    hasAllStates: hasAllStates && uncompared.size === 0,
    model: translation?.model,
    firewall: context.firewall?.engine,
  });
  const held = recalled.findings.map((finding) => ({ finding, states: finding.state ? [finding.state] : [] }));

  const incidental = live.snapshot.unread.filter(({ isIncidental }) => isIncidental);
  const essential = live.snapshot.unread.filter(({ isIncidental }) => !isIncidental);
  const problems = [
    ...gate.concerningReads(essential, context),
    ...[...compareProblems, ...drifts.problems, ...checks.problems].filter((problem) => gate.involves(problem.states)),
  ];
  const warnings = [...new Set([...live.snapshot.warnings, ...incidental.map(({ message }) => message)])];
  if (gate.isNarrowed && !hasAllStates) {
    warnings.push('Unmanaged objects were not looked for, since another of the states could not be read.');
  }
  const scrub = scrubber(instances.flatMap(sensitiveValues));
  const findings = [...drifts.judged, ...held, ...checks.judged].filter((judged) => gate.involves(judged.states));
  const controls = checks.assess(findings);
  const isGated = ({ state }: ResourceInstance): boolean => gate.includes(state);
  const checked = comparison.resources.filter(({ instance, isAllRead }) => isAllRead && isGated(instance)).length;
  return {
    ...emptyResult(target),
    target: { name: target.name, kind: target.kind, checked },
    findings: scrub(
      findings.map(({ finding }) => finding),
      NEVER_SECRET,
    ),
    problems: [...new Set(problems.map(({ message }) => scrub(message)))].map((message) => ({
      target: target.name,
      message,
    })),
    warnings: warnings.map((message) => ({ target: target.name, message: scrub(message) })),
    unchecked: [...groupBy(comparison.unchecked.filter(isGated), ({ type }) => type)]
      .sort(([a], [b]) => compareText(a, b))
      .map(([type, { length: count }]) => ({ target: target.name, type, count })),
    // A gate sees too few findings to speak for a control.
    controls: gate.isNarrowed ? [] : scrub(controls, ['target', 'pack', 'id', 'title', 'status']),
    policiesApplied: checks.applied,
    rules: scrub(ruleRows(context, describer, findings), NEVER_SECRET),
    firewall: translation && redact(translation.model, scrub),
    memory: recalled.memory && redact(recalled.memory, scrub),
    plan: planOutcome(run, target, { ...sides, states: states.filter(({ uri }) => gate.includes(uri)) }, context),
  };
}

interface Compared {
  instances: ResourceInstance[];
  comparison: Comparison;
  hasAllStates: boolean;
  problems: JudgeProblem[];
}

function compareTarget(target: Target, { live, states, stateProblems }: Sides): Compared {
  const hasAllStates = stateProblems.length === 0;
  const instances = instancesFor(target, states);
  const whole = compare({ ...live, instances, hasAllStates });
  const foreign = foreignProviders(whole.resources);
  const isForeign = ({ provider }: ResourceInstance): boolean => foreign.includes(provider);
  const comparison =
    foreign.length > 0
      ? compare({ ...live, instances: instances.filter((each) => !isForeign(each)), hasAllStates })
      : whole;

  const problems: JudgeProblem[] = comparison.problems.map(({ state, message }) => ({
    states: [state],
    message: `${state}: ${message}`,
  }));
  if (foreign.length > 0) {
    problems.push({
      states: instances.filter(isForeign).map(({ state }) => state),
      message: `Nothing that ${listSome(foreign)} manages is on this manager. If that provider leads to another, set "provider" on each target. If not, all its resources are missing.`,
    });
  }
  return { instances, comparison, hasAllStates, problems };
}

/** Nothing when a state that could hold a planned resource is unread. */
function planOutcome(
  run: RunContext,
  target: Target,
  { states, stateProblems, gate }: Sides,
  context: JudgeContext,
): TargetResult['plan'] {
  if (!run.request.plan || stateProblems.some((problem) => gate.concernsStateProblem(problem, target)))
    return undefined;
  const addresses = new Set(
    states.flatMap(({ instances }) => instances.flatMap(({ address, deposed }) => (deposed ? [] : address))),
  );
  const planned = run.request.plan.filter(({ type }) => kindOfResource(type) === target.kind);
  const state = states.length === 1 ? states[0]?.uri : undefined;
  return {
    held: planned.map(({ address }) => address).filter((address) => addresses.has(address)),
    missing: planned
      .filter(
        ({ address, provider }) =>
          !addresses.has(address) &&
          (!provider || !target.provider || provider === target.provider.replace(/\[.*/, '')),
      )
      .map((create) => plannedFinding(create, state, context)),
  };
}
