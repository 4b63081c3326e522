import * as z from 'zod';
import type { Form, LiveObject } from '../../estate/form.ts';
import { findingSchema } from '../../findings/schema.ts';
import type { Part } from '../../firewall/model.ts';
import { isRecord } from '../../json.ts';

// What one run leaves for the next about one target. It is stored in the history, so later releases must read it.

const refSchema = z.object({ type: z.string(), key: z.string() });

export const partSchema = z.custom<Part>(
  (part) => isRecord(part) && [part.part, part.id].every((key) => typeof key === 'string'),
);

export const objectSchema: z.ZodType<LiveObject> = z.looseObject({
  ...refSchema.shape,
  id: z.string(),
  name: z.string(),
  form: z.custom<Form>(isRecord),
  parent: refSchema.optional(),
  position: z.number().optional(),
});

const undoSchema = z.array(z.object({ ref: refSchema, object: objectSchema.optional() }));

const heldSchema = z.object({
  /** Set while only this memory keeps a finding alive, and `reported` once a report has shown that unwaived. */
  held: z.enum(['noticed', 'reported']).optional(),
  ref: refSchema,
});

/** A drift of a managed object, kept in case state changes so as to hide it. */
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
  /** For a drift that opened traffic: what would undo it, the fields that it changed, and the object as it was found. */
  opened: z.object({ undo: undoSchema, fields: z.array(z.string()), drifted: objectSchema.optional() }).optional(),
});

/** The finding that a hand-made object has by being there, and the resource whose list it was slipped into. */
export const ownFindingSchema = findingSchema.pick({ id: true, state: true, address: true });

/** A change by hand that no state shows, kept for as long as the traffic that it opened is open. */
const heldEditSchema = heldSchema.extend({
  own: ownFindingSchema,
  /** Its own object as it was, then whatever that named and has been deleted since. */
  undo: undoSchema,
});

const format1DenySchema = heldSchema.extend({
  finding: findingSchema.pick({ id: true, state: true, address: true, object: true, place: true }),
  rules: z.array(partSchema),
});

/** A finding with `digest` goes on showing `shown`. For one that lists VMs, `vms` are those that were waived. */
const keptDigestSchema = z.object({
  id: z.string(),
  digest: z.string(),
  shown: z.string(),
  vms: z.array(z.string()).optional(),
});

/** `since` is when the count last changed, or the rule did. */
const hitRecordSchema = z.object({
  ref: refSchema,
  digest: z.string(),
  count: z.number(),
  since: z.string(),
  lastHitBy: z.string().optional(),
});

export const memorySchema = z.object({
  /** The last run that read the whole target. Its stored estate is what the next run compares with. */
  lastRun: z.string().optional(),
  drifts: z.array(rememberedDriftSchema),
  edits: z.array(heldEditSchema).default([]),
  digests: z.array(keptDigestSchema).default([]),
  hits: z.array(hitRecordSchema).default([]),
  /** Format 1 kept no estate, but its hand-made denies, and the policies, groups and services that they name. */
  denies: z.array(format1DenySchema).default([]),
  parts: z.array(partSchema).default([]),
});

export type Memory = z.output<typeof memorySchema>;
export type RememberedDrift = z.output<typeof rememberedDriftSchema>;
export type OwnFinding = z.output<typeof ownFindingSchema>;
export type HeldEdit = z.output<typeof heldEditSchema>;
export type Format1Deny = z.output<typeof format1DenySchema>;
export type KeptDigest = z.output<typeof keptDigestSchema>;
export type HitRecord = z.output<typeof hitRecordSchema>;

export const NO_MEMORY: Memory = { drifts: [], edits: [], digests: [], hits: [], denies: [], parts: [] };

/** An estate as it is stored. Equal objects give equal lines, so only the lines that differ need to be parsed. */
export interface EstateRecord {
  /** The object types that were read whole. */
  types: string[];
  /** The nouns of those whose failed read made the run incomplete. */
  unread: string[];
  /** One line of JSON for each object. */
  lines: string[];
}

/** What earlier runs know of a target. */
export interface Past {
  memory: Memory;
  /** That of `memory.lastRun`. Absent on the first run, or when it is no longer kept. */
  estate?: EstateRecord;
  /** Why it could not be read. */
  problem?: string;
  /** The open findings, by id, as they were last seen. */
  findings: ReadonlyMap<string, { digest: string; waived?: boolean; isFromFormat1?: boolean }>;
}

/** Ends the fix of every finding that is held from memory. */
export const HOW_TO_ACCEPT =
  'If this was meant, waive this finding for one run. That accepts it for good, and the waiver can then be deleted.';
