import { groupBy, unique } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import type { LiveFirewall } from '../difference/traffic.ts';
import type { Problem } from '../findings/schema.ts';
import { FirewallEngine } from '../firewall/engine.ts';
import type { JudgeContext, JudgeProblem } from '../judge/context.ts';
import { Describer } from '../judge/describer.ts';
import { judgeDrifts } from '../judge/drift-findings.ts';
import { judgePolicies } from '../judge/policies.ts';
import type { Seen } from '../judge/recall/memory.ts';
import type { TargetResult } from '../judge/result.ts';
import { ruleRows } from '../judge/rule-rows.ts';
import { sensitiveValues } from '../judge/sensitive.ts';
import { loadPolicies } from '../policy/load.ts';
import { compareText } from '../text.ts';
import { loadWaivers, waiverFor } from '../waivers/index.ts';
import { type Compared, compareTarget } from './compare-target.ts';
import { planOutcome } from './plan-outcome.ts';
import { type LiveTarget, translateFirewall } from './read-target.ts';
import { recall } from './recall.ts';
import type { Sides } from './target-states.ts';
import { emptyResult } from './targets.ts';
import { withoutSecrets } from './without-secrets.ts';

export async function judgeTarget(run: RunContext, target: Target, sides: Sides): Promise<TargetResult> {
  const { live, gate } = sides;
  const { config, request } = run;
  const compared = compareTarget(target, sides);
  const context: JudgeContext = {
    ...live,
    ...firewallsOf(live, config.internal),
    target: target.name,
    comparison: compared.comparison,
    hasAllStates: compared.hasAllStates,
    internal: config.internal,
    removedBy: live.snapshot.removedBy,
  };

  // A waivers file that cannot be read is reported once for the whole run.
  const waivers = await loadWaivers(config).catch(() => []);
  const describer = new Describer(context);
  const drifts = judgeDrifts(context, describer, (finding) => waiverFor(finding, waivers, run.now()));
  const checks = judgePolicies(await loadPolicies(config), context, describer);
  const recalled = await recall(run, target, { ...seenBy(context, compared), judged: drifts.judged });
  const held = recalled.findings.map((finding) => ({ finding, states: finding.state ? [finding.state] : [] }));
  const judged = [...drifts.judged, ...held, ...checks.judged].filter(({ states }) => gate.involves(states));
  const controls = checks.assess(judged);

  const result: TargetResult = {
    ...emptyResult(target),
    ...coverageOf(target, sides, context),
    ...troubleOf([...compared.problems, ...drifts.problems, ...checks.problems], sides, context),
    findings: judged.map(({ finding }) => finding),
    // A gate sees too few findings to speak for a control.
    controls: gate.isNarrowed ? [] : controls,
    policiesApplied: checks.applied,
    rules: ruleRows(context, describer, judged),
    firewall: context.firewall?.translation.model,
    memory: recalled.memory,
    plan: request.plan && planOutcome(request.plan, target, sides, context),
  };
  return withoutSecrets(result, compared.instances.flatMap(sensitiveValues));
}

function firewallsOf(
  live: LiveTarget,
  internal: readonly string[],
): Pick<JudgeContext, 'firewall' | 'partialFirewall'> {
  const { translation, isWhole } = translateFirewall(live) ?? {};
  const firewall: LiveFirewall | undefined = translation && {
    translation,
    engine: new FirewallEngine(translation.model, { internal }),
  };
  return isWhole ? { firewall } : { partialFirewall: firewall };
}

/** What history may rely on. A state with a resource that could not be compared counts as unread. */
function seenBy(
  { estate, platform, unread, firewall }: JudgeContext,
  { instances, hasAllStates, problems }: Compared,
): Omit<Seen, 'judged'> {
  const uncompared = new Set(problems.flatMap(({ states }) => states ?? []));
  return {
    estate,
    platform,
    isRead: (ref) => !unread.mayHide(ref),
    instances: instances.filter(({ state }) => !uncompared.has(state)),
    hasAllStates: hasAllStates && uncompared.size === 0,
    model: firewall?.translation.model,
    firewall: firewall?.engine,
  };
}

function coverageOf(
  { name, kind }: Target,
  { gate }: Sides,
  { comparison }: JudgeContext,
): Pick<TargetResult, 'target' | 'unchecked'> {
  const checked = comparison.resources.filter(({ instance, isAllRead }) => isAllRead && gate.includes(instance.state));
  const unchecked = comparison.unchecked.filter(({ state }) => gate.includes(state));
  return {
    target: { name, kind, checked: checked.length },
    unchecked: [...groupBy(unchecked, ({ type }) => type)]
      .sort(([a], [b]) => compareText(a, b))
      .map(([type, { length: count }]) => ({ target: name, type, count })),
  };
}

function troubleOf(
  found: readonly JudgeProblem[],
  { live, gate }: Sides,
  context: JudgeContext,
): Pick<TargetResult, 'problems' | 'warnings'> {
  const { unread, warnings } = live.snapshot;
  const essential = unread.filter(({ isIncidental }) => !isIncidental);
  const problems = [
    ...gate.concerningReads(essential, context),
    ...found.filter(({ states }) => gate.involves(states)),
  ];
  const notes = [...warnings, ...unread.flatMap(({ isIncidental, message }) => (isIncidental ? message : []))];
  if (gate.isNarrowed && !context.hasAllStates) {
    notes.push('Unmanaged objects were not looked for, since another of the states could not be read.');
  }
  const listed = (messages: string[]): Problem[] =>
    unique(messages).map((message) => ({ target: context.target, message }));
  return { problems: listed(problems.map(({ message }) => message)), warnings: listed(notes) };
}
