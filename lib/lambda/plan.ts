import * as z from 'zod';
import type { RunRequest } from '../contract/run.ts';
import { selectTargets } from '../run/targets.ts';
import { settleBurst } from './bursts.ts';
import type { Deployment } from './deployment.ts';
import { inputSchema } from './executions.ts';
import { runIdSchema } from './protocol.ts';
import { log } from './telemetry.ts';

export const planEventSchema = z.object({ id: runIdSchema, input: inputSchema });

/** The first step. It stores what the run is to check and names its targets, or says how long to wait first. */
export async function plan(
  deployment: Deployment,
  { id, input: { trigger } }: z.output<typeof planEventSchema>,
): Promise<{ id: string; targets: string[] } | { waitSeconds: number }> {
  const { config, work, now } = deployment;
  if (trigger === 'state-write') {
    const waitSeconds = await settleBurst(deployment, id);
    if (waitSeconds > 0) return { waitSeconds };
  }
  const ask = trigger === 'schedule' ? {} : await work.ask(id).read();
  const fresh: RunRequest = { id, startedAt: now().toISOString(), ...ask };
  const request = await work.request(id).update((stored) => stored ?? fresh);
  const targets = selectTargets(config, request).map(({ name }) => name);
  log('INFO', 'Run started', { runId: id, trigger, targets: targets.length });
  return { id, targets };
}
