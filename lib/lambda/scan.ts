import * as z from 'zod';
import { targetNamed } from '../config/load.ts';
import { checkTarget } from '../run/check-target.ts';
import { readAndPreview } from '../run/preview.ts';
import type { Deployment } from './deployment.ts';
import type { LambdaContext } from './handler.ts';
import { runIdSchema } from './protocol.ts';
import { log } from './telemetry.ts';

/** The rest of the function's time is for judging what was read, and storing it. */
const SHARE_FOR_READING = 0.8;

export const scanEventSchema = z.object({ id: runIdSchema, target: z.string() });

/** Checks one target and leaves its result for the report. */
export async function scan(
  { work, ...deployment }: Deployment,
  { id, target }: z.output<typeof scanEventSchema>,
  lambda: LambdaContext,
): Promise<{ target: string }> {
  const deadline = AbortSignal.timeout(Math.floor(lambda.getRemainingTimeInMillis() * SHARE_FOR_READING));
  log('INFO', 'Scan started', { runId: id, target });
  const request = await work.request(id).read();
  const [context, own] = [{ ...deployment, request, deadline }, targetNamed(deployment.config, target)];
  const result = await (request.preview ? readAndPreview(context, own, request.preview) : checkTarget(context, own));
  await work.scan(id, target).write(result);
  log('INFO', 'Scan finished', { runId: id, target, checked: result.target.checked, durationMs: result.durationMs });
  return { target };
}
