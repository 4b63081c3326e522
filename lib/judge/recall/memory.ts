import * as z from 'zod';
import type { Platform } from '../../contract/platform.ts';
import type { Drift } from '../../drift/types.ts';
import type { Estate } from '../../estate/estate.ts';
import type { ObjectRef } from '../../estate/form.ts';
import { findingId } from '../../findings/identity.ts';
import type { Finding } from '../../findings/schema.ts';
import { findingSchema } from '../../findings/schema.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import type { FirewallModel, Part } from '../../firewall/model.ts';
import { isRecord } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';

const refSchema = z.object({ type: z.string(), key: z.string() });

export const partSchema = z.custom<Part>(
  (part) => isRecord(part) && [part.part, part.id].every((key) => typeof key === 'string'),
);

const heldSchema = z.object({
  /** Set once the drift has left the comparison without being cured, and `reported` once a report has said so. */
  held: z.enum(['noticed', 'reported']).optional(),
  ref: refSchema,
});

const rememberedDriftSchema = heldSchema.extend({
  finding: findingSchema,
  name: z.string(),
  parent: refSchema.optional(),
  /** One for each change: a hash of the live value, of the sibling before, or of whether the object is there. */
  marks: z.array(
    z.object({
      of: z.enum(['field', 'order', 'presence']),
      field: z.string().optional(),
      attribute: z.string().optional(),
      hash: z.string(),
    }),
  ),
});

const rememberedDenySchema = heldSchema.extend({
  finding: findingSchema.pick({ id: true, state: true, address: true, object: true, place: true }),
  rules: z.array(partSchema),
});

export const memorySchema = z.object({
  drifts: z.array(rememberedDriftSchema),
  denies: z.array(rememberedDenySchema),
  /** The policies, groups and services that the denies name, in case they are deleted too. */
  parts: z.array(partSchema),
});

export type Memory = z.output<typeof memorySchema>;

export type RememberedDrift = z.output<typeof rememberedDriftSchema>;

export type RememberedDeny = z.output<typeof rememberedDenySchema>;

/** Ends the fix of every finding that is held from memory. */
export const HOW_TO_ACCEPT =
  'If this was meant, waive this finding for one run. That accepts it for good, and the waiver can then be deleted.';

/** A deleted deny has an id of its own, so that a waiver for the rule does not hide its loss. */
export function deletedDenyId(target: string, { finding }: RememberedDeny): string {
  return findingId(target, 'missing', undefined, 'hand-made deny', finding.id);
}

/** What a run found on one target. */
export interface Seen {
  judged: readonly { finding: Finding; drift: Drift }[];
  estate: Estate;
  platform: Platform;
  /** False when a failed read leaves the object, or its absence, unknown. */
  isRead(ref: ObjectRef): boolean;
  instances: readonly ResourceInstance[];
  /** False when a state could not be read, so that a resource's absence from `instances` proves nothing. */
  hasAllStates: boolean;
  model?: FirewallModel;
  firewall?: FirewallEngine;
}
