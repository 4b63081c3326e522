import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import { type Judgement, judgeTarget, type Terms } from '../judge/judge-target.ts';
import type { Reading } from '../judge/reading.ts';
import { emptyResult, failedTarget, type TargetResult } from '../judge/result.ts';
import { readBothSides } from './target-states.ts';
import { loadTerms } from './terms.ts';

/** Reads, compares and judges one target. It never throws: whatever goes wrong is a problem in the result. */
export async function checkTarget(context: RunContext, target: Target): Promise<TargetResult> {
  const startedAt = performance.now();
  const result = await readAndJudge(context, target).catch((error) => failedTarget(target, describeError(error)));
  context.onProgress?.(target.name, 'done');
  return { ...result, durationMs: Math.round(performance.now() - startedAt) };
}

async function readAndJudge(context: RunContext, target: Target): Promise<TargetResult> {
  const terms = await loadTerms(context, target);
  const { filter } = terms;
  const judge = judgeOnce(terms);
  const { states, unsteady, stateProblems, live } = await readBothSides(context, target, filter, (soFar) =>
    judge(soFar).objects(),
  );
  const found = [...states.map(({ uri }) => uri), ...stateProblems.map(({ state }) => state)];
  const problems = stateProblems
    .filter((problem) => filter.concernsStateProblem(problem, target))
    .map((problem) => ({ target: target.name, ...problem }));

  const isInvolved = states.some(({ uri, instances }) => filter.includes(uri) && (instances.length > 0 || terms.plan));
  if (filter.isNarrowed && !isInvolved) {
    return { ...emptyResult(target), states: found, problems, plan: { held: [], missing: [] } };
  }
  context.onProgress?.(target.name, 'comparing');
  const result =
    live.status === 'rejected'
      ? failedTarget(target, describeError(live.reason))
      : judge({ live: live.value, states, unsteady, stateProblems }).result;
  return { ...result, states: found, problems: [...problems, ...result.problems] };
}

/** A platform may have its snapshot judged before it logs out. That judgement stands if nothing has changed since. */
function judgeOnce(terms: Terms): (reading: Reading) => Judgement {
  let last: { reading: Reading; judgement: Judgement } | undefined;
  return (reading) => {
    if (last?.reading.live !== reading.live || last.reading.states !== reading.states) {
      last = { reading, judgement: judgeTarget(reading, terms) };
    }
    return last.judgement;
  };
}
