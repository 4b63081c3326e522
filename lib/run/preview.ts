import pLimit from 'p-limit';
import { groupBy, unique } from '../collections.ts';
import { kindOfResource } from '../config/kinds.ts';
import { targetNamed } from '../config/load.ts';
import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import type { ObjectRef } from '../estate/form.ts';
import type { Problem, Report, RunResult } from '../findings/schema.ts';
import { compareSeverity } from '../findings/severity.ts';
import type { Reading } from '../judge/reading.ts';
import { emptyResult, failedTarget, type TargetResult } from '../judge/result.ts';
import { loadPlatform } from '../platforms/index.ts';
import { loadPolicies } from '../policy/load.ts';
import { withoutHoles } from '../preview/claims.ts';
import { previewTarget } from '../preview/preview-target.ts';
import { instanceOf } from '../preview/resource.ts';
import { changesFor, objectsNamedBy, stateOfPlan } from '../preview/share.ts';
import type { Plan, PlannedChange } from '../state/plan-changes.ts';
import { listSome } from '../text.ts';
import { assemble } from './assemble.ts';
import { platformsOf } from './preview-plan.ts';
import { TARGETS_AT_ONCE } from './run-check.ts';
import { readBothSides } from './target-states.ts';
import { selectTargets } from './targets.ts';
import { loadTerms } from './terms.ts';

/** A whole preview in this process. The stack runs the same two steps in separate functions. */
export async function runPreview(context: RunContext, plan: Plan): Promise<RunResult> {
  const targets = selectTargets(context.config, context.request);
  await loadPolicies(context.config);
  const limit = pLimit(TARGETS_AT_ONCE);
  const results = await Promise.all(targets.map((target) => limit(readAndPreview, context, target, plan)));
  return finishPreview(context, results, plan);
}

/** Reads one target and lays the plan over it. It never throws: whatever goes wrong is a problem in the result. */
export async function readAndPreview(context: RunContext, target: Target, plan: Plan): Promise<TargetResult> {
  const changes = changesFor(target, plan);
  if (changes.length === 0) return { ...emptyResult(target), states: context.request.states ?? [] };
  try {
    const terms = await loadTerms(context, target, { withPast: false });
    const { planning } = await loadPlatform(target.kind);
    const leads = changes.flatMap((change) => {
      const attributes = planning?.leads?.(change);
      return attributes ? instanceOf(change, withoutHoles(attributes)) : [];
    });
    const named = ({ live }: Reading): ObjectRef[] => objectsNamedBy(changes, live);
    const { live, ...read } = await readBothSides(context, target, terms.filter, named, leads);
    const { states, stateProblems } = read;
    const isMeant = stateOfPlan(plan, states) !== undefined;
    const result =
      live.status === 'fulfilled'
        ? previewTarget({ live: live.value, ...read }, terms, plan)
        : { ...failedTarget(target, describeError(live.reason)), preview: { planned: [], resolved: [], isMeant } };
    const unread = stateProblems.filter((problem) => terms.filter.concernsStateProblem(problem, target));
    // Before its first apply, the plan's own state is not there to be found.
    const expected = plan.existing.length === 0 ? (context.request.states ?? []) : [];
    return {
      ...result,
      states: [...states.map(({ uri }) => uri), ...stateProblems.map(({ state }) => state), ...expected],
      problems: [...unread.map((problem) => ({ target: target.name, ...problem })), ...result.problems],
    };
  } catch (error) {
    return failedTarget(target, describeError(error));
  } finally {
    context.onProgress?.(target.name, 'done');
  }
}

/** Makes the report. Nothing is stored, and no digest is sent. */
export async function finishPreview(context: RunContext, all: readonly TargetResult[], plan: Plan): Promise<RunResult> {
  const targetOf = ({ target }: TargetResult): Target => targetNamed(context.config, target.name);
  const shareOf = (result: TargetResult): PlannedChange[] => changesFor(targetOf(result), plan);
  const meant = new Set(all.filter(({ preview }) => preview?.isMeant).flatMap(shareOf));
  // Where a change is plainly meant for one target, the others of its kind have nothing to say, even if they failed.
  const chosen = all.filter(
    (result) => result.preview?.isMeant || shareOf(result).some((change) => !meant.has(change)),
  );
  const takers = groupBy(
    chosen.flatMap((result) => shareOf(result).map((change) => ({ change, name: result.target.name }))),
    ({ change }) => change,
  );
  const rivals = unique([...takers.values()].flatMap((some) => (some.length > 1 ? some.map(({ name }) => name) : [])));
  const left = plan.changes.filter((change) => !takers.has(change) && change.action !== 'forget');
  const problems: Problem[] = await withoutTarget(left, chosen.length > 0 ? context.config.targets : []);
  if (rivals.length > 0) {
    problems.push({
      message: `The plan may be meant for ${listSome(rivals)}. Name one with --target, or its state with --state.`,
    });
  }

  const results = all.map((result) =>
    chosen.includes(result) ? result : { ...emptyResult(targetOf(result)), states: result.states },
  );
  const { report } = await assemble(context, results);
  const planned = chosen.flatMap(({ preview }) => preview?.planned ?? []);
  const unchecked = [...groupBy(left, ({ type }) => type)].map(([type, { length }]) => ({
    target: '(none)',
    type,
    count: length,
  }));
  const preview: Report = {
    ...report,
    status: problems.length > 0 ? 'incomplete' : report.status,
    targets: chosen.map(({ target }) => target),
    planned: planned.sort((a, b) => compareSeverity(a.severity, b.severity)),
    resolved: chosen.flatMap((result) => result.preview?.resolved ?? []),
    problems: [...problems, ...report.problems],
    unchecked: [...report.unchecked, ...unchecked],
    controls: [],
    waivers: [],
  };
  return { report: preview, rules: [] };
}

/** A change that could decide traffic leaves the preview incomplete, unless it is for one of `others`, left out on request. */
async function withoutTarget(changes: PlannedChange[], others: readonly Target[]): Promise<Problem[]> {
  const platforms = await platformsOf(changes);
  const configured = new Set(others.flatMap((target) => changesFor(target, { changes, existing: [] })));
  const addresses = changes
    .filter(
      (change) =>
        !configured.has(change) && platforms.get(kindOfResource(change.type))?.planning?.mayDecideTraffic?.(change),
    )
    .map(({ address }) => address);
  if (addresses.length === 0) return [];
  return [
    {
      message: `No target is for ${listSome(addresses)}, which could decide traffic. Add or name a target of that kind and provider.`,
    },
  ];
}
