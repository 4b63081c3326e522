import { setTimeout as sleep } from 'node:timers/promises';
import { DriftwallError, describeError } from '../errors.ts';
import { selectTargets } from '../run/targets.ts';
import type { Deployment } from './deployment.ts';
import type { LambdaContext } from './handler.ts';
import { unpack } from './packing.ts';
import { type Ask, askSchema, type Call, MOST_ASK_BYTES, MOST_PACKED_BYTES, type Reply } from './protocol.ts';
import { log } from './telemetry.ts';

/** The function answers while it still has this long to live. */
const SPARE_MS = 15_000;
const POLL_MS = 1_000;

const ENDINGS: Record<string, string> = { FAILED: 'failed', TIMED_OUT: 'timed out', ABORTED: 'was stopped' };

/** Answers `driftwall invoke`: starts its run or joins it, waits a while, and hands over the result part by part. */
export async function gate(deployment: Deployment, call: Call, lambda: LambdaContext): Promise<Reply> {
  const { id, ask, offset } = call;
  const refusal = ask === undefined ? undefined : await start(deployment, id, ask);
  if (refusal) return { status: 'failed', message: refusal };

  for (;;) {
    const { status = '', trigger, executionArn } = await deployment.executions.describe(id);
    if (trigger !== 'invoke') return { status: 'failed', message: idTaken(id) };
    if (status === 'SUCCEEDED') return resultPart(deployment, id, offset);
    if (status !== 'RUNNING') {
      const message = `The run ${ENDINGS[status] ?? 'ended'} without a report. See its execution, ${executionArn}.`;
      return { status: 'failed', message };
    }
    if (lambda.getRemainingTimeInMillis() < SPARE_MS) return { status: 'running' };
    await sleep(POLL_MS);
  }
}

/** Gives the reason when it refuses. A caller's mistake starts no run, and so sets off no alarm. */
async function start(
  { config, work, executions, now }: Deployment,
  id: string,
  packed: string,
): Promise<string | undefined> {
  let ask: Ask;
  try {
    ask = parseAsk(packed);
    selectTargets(config, { id, startedAt: now().toISOString(), ...ask });
  } catch (error) {
    return describeError(error);
  }
  const stored = await work.ask(id).update((earlier) => earlier ?? ask);
  if (JSON.stringify(stored) !== JSON.stringify(ask)) return idTaken(id);
  await executions.start(id, 'invoke');
  log('INFO', 'Run asked for', { runId: id, targets: ask.targets, states: ask.states });
  return undefined;
}

function parseAsk(packed: string): Ask {
  try {
    return askSchema.parse(unpack(Buffer.from(packed, 'base64'), MOST_ASK_BYTES));
  } catch {
    throw new DriftwallError('The stack cannot read this request. Use the version of driftwall that deployed it.');
  }
}

function idTaken(id: string): string {
  return `The id ${id} belongs to a run that checks something else. Run again.`;
}

async function resultPart({ work }: Deployment, id: string, offset: number): Promise<Reply> {
  const packed = await work.result(id).readPacked();
  const part = Buffer.from(packed.subarray(offset, offset + MOST_PACKED_BYTES)).toString('base64');
  return { status: 'finished', part, size: packed.length };
}
