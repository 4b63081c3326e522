import pLimit from 'p-limit';
import * as z from 'zod';
import { targetNamed } from '../config/load.ts';
import { describeError } from '../errors.ts';
import type { Report } from '../findings/schema.ts';
import type { TargetResult } from '../judge/result.ts';
import { failedTarget } from '../judge/result.ts';
import { finishRun } from '../run/finish-run.ts';
import { finishPreview } from '../run/preview.ts';
import type { Deployment } from './deployment.ts';
import { STEP_MINUTES } from './layout.ts';
import { runIdSchema } from './protocol.ts';
import { logReport } from './telemetry.ts';

const READS_AT_ONCE = 8;

const TOO_SLOW = `ran past its ${STEP_MINUTES} minutes. Raise "stack.memory", which adds CPU, or split the target.`;
const TOO_LARGE = 'ran out of memory. Raise "stack.memory".';

/** By the name that Step Functions gives the error. */
const CAUSES: Record<string, string> = {
  'Sandbox.Timedout': TOO_SLOW,
  'States.Timeout': TOO_SLOW,
  'Runtime.OutOfMemory': TOO_LARGE,
  'Runtime.ExitError': 'crashed, most likely for lack of memory. Raise "stack.memory".',
  'Lambda.Unknown': 'ran out of time or memory. Raise "stack.memory".',
  'Lambda.TooManyRequestsException': 'was throttled by Lambda. Lower "stack.concurrency".',
  DriftwallError: "could not use the stack's bucket. A subnet without NAT needs a VPC endpoint for S3.",
};

const scanOutcomeSchema = z.object({ target: z.string(), error: z.string().optional() });

export const reportEventSchema = z.object({ id: runIdSchema, scans: z.array(scanOutcomeSchema) });

/** The last step. It makes one report of all scans, stores it and sends the digest. */
export async function report(
  deployment: Deployment,
  { id, scans }: z.output<typeof reportEventSchema>,
): Promise<{ status: Report['status']; report?: string }> {
  const { config, work } = deployment;
  let result = await work.result(id).find();
  if (!result) {
    const request = await work.request(id).read();
    const limit = pLimit(READS_AT_ONCE);
    const results = await Promise.all(scans.map((outcome) => limit(resultOf, deployment, id, outcome)));
    const context = { ...deployment, request };
    result = await (request.preview ? finishPreview(context, results, request.preview) : finishRun(context, results));
    await work.result(id).write(result);
    // A preview is about an estate that does not exist yet, so it moves no metric and quiets no alarm.
    if (!request.preview) logReport(config.stack.name, result.report, results);
  }
  return { status: result.report.status, report: result.report.run.storedAt };
}

async function resultOf(
  { config, work }: Deployment,
  id: string,
  { target: name, error }: z.output<typeof scanOutcomeSchema>,
): Promise<TargetResult> {
  const target = targetNamed(config, name);
  if (error === undefined) {
    return work
      .scan(id, name)
      .read()
      .catch((failure) => failedTarget(target, describeError(failure)));
  }
  const cause = CAUSES[error] ?? `failed with ${error}.`;
  return failedTarget(target, `The function that scans this target ${cause} Its log has more under run id ${id}.`);
}
