import pLimit from 'p-limit';
import type { RunContext } from '../contract/run.ts';
import type { RunResult } from '../findings/schema.ts';
import type { TargetResult } from '../judge/result.ts';
import { loadPolicies } from '../policy/load.ts';
import { checkTarget } from './check-target.ts';
import { finishRun } from './finish-run.ts';
import { selectTargets } from './targets.ts';

/** Each target in hand holds its whole estate in memory. */
export const TARGETS_AT_ONCE = 4;

/** The whole job in this process. The stack runs the same two steps in separate functions. */
export async function runCheck(context: RunContext): Promise<RunResult> {
  return finishRun(context, await checkTargets(context));
}

/** Reads and judges the targets of the request. It writes nothing. */
export async function checkTargets(context: RunContext): Promise<TargetResult[]> {
  const targets = selectTargets(context.config, context.request);
  await loadPolicies(context.config);
  const limit = pLimit(TARGETS_AT_ONCE);
  return Promise.all(targets.map((target) => limit(() => checkTarget(context, target))));
}
