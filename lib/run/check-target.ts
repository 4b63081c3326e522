import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import type { TargetResult } from '../judge/result.ts';
import { StateFilter } from '../judge/state-filter.ts';
import { judgeTarget } from './judge-target.ts';
import { readBothSides } from './target-states.ts';
import { emptyResult, failedTarget } from './targets.ts';

/** Reads, compares and judges one target. It never throws: whatever goes wrong is a problem in the result. */
export async function checkTarget(context: RunContext, target: Target): Promise<TargetResult> {
  const startedAt = performance.now();
  const result = await readAndJudge(context, target).catch((error) => failedTarget(target, describeError(error)));
  context.onProgress?.(target.name, 'done');
  return { ...result, durationMs: Math.round(performance.now() - startedAt) };
}

async function readAndJudge(context: RunContext, target: Target): Promise<TargetResult> {
  const gate = new StateFilter(context);
  const { states, problems: stateProblems, live } = await readBothSides(context, target, gate);
  const found = [...states.map(({ uri }) => uri), ...stateProblems.map(({ state }) => state)];
  const problems = stateProblems
    .filter((problem) => gate.concernsStateProblem(problem, target))
    .map((problem) => ({ target: target.name, ...problem }));

  const isInvolved = states.some(
    ({ uri, instances }) => gate.includes(uri) && (instances.length > 0 || context.request.plan),
  );
  if (gate.isNarrowed && !isInvolved) {
    return { ...emptyResult(target), states: found, problems, plan: { held: [], missing: [] } };
  }
  if (live.status === 'rejected') {
    const failed = failedTarget(target, describeError(live.reason));
    return { ...failed, states: found, problems: [...problems, ...failed.problems] };
  }
  context.onProgress?.(target.name, 'comparing');
  const judged = await judgeTarget(context, target, { live: live.value, states, stateProblems, gate });
  return { ...judged, states: found, problems: [...problems, ...judged.problems] };
}
