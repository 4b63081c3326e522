// What `driftwall invoke` and the stack's gate function say to each other. Every call is short and safe to repeat.
import * as z from 'zod';
import type { RunRequest } from '../contract/run.ts';
import { planSchema } from '../state/plan-changes.ts';
import type { PlannedCreate } from '../state/types.ts';

/** Of Lambda's 6 MB, base64 leaves this much. */
export const MOST_PACKED_BYTES = 4 * 2 ** 20;
export const MOST_ASK_BYTES = 64 * 2 ** 20;

/** It names an execution and a folder in S3. */
export const runIdSchema = z.string().regex(/^[\w-]{1,80}$/, 'a run id is up to 80 letters, digits, "-" and "_"');

const plannedCreateSchema = z.object({
  address: z.string(),
  type: z.string(),
  name: z.string().optional(),
  place: z.record(z.string(), z.string()).optional(),
  provider: z.string().optional(),
} satisfies Record<keyof PlannedCreate, z.ZodType>);

/** Strict, so that a stack older than its caller refuses what it would otherwise ignore. */
export const askSchema = z.strictObject({
  targets: z.array(z.string()).optional(),
  states: z.array(z.string()).optional(),
  teams: z.array(z.string()).optional(),
  plan: z.array(plannedCreateSchema).optional(),
  planUpdates: z.int().optional(),
  preview: planSchema.optional(),
} satisfies Record<Exclude<keyof RunRequest, 'id' | 'startedAt'>, z.ZodType>);

export const callSchema = z.object({
  id: runIdSchema,
  /** A packed `Ask`, in base64. With it, the call starts the run unless that has started. */
  ask: z.string().optional(),
  /** How much of the packed result the caller has. */
  offset: z.int().nonnegative().default(0),
});

export const replySchema = z.discriminatedUnion('status', [
  z.object({ status: z.literal('running') }),
  z.object({ status: z.literal('failed'), message: z.string() }),
  z.object({ status: z.literal('finished'), part: z.string().min(1), size: z.int() }),
]);

export type Ask = z.output<typeof askSchema>;
export type Call = z.output<typeof callSchema>;
export type Reply = z.output<typeof replySchema>;
