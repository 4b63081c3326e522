import * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { isRecord } from '../estate/form.ts';
import type { Part } from '../firewall/model.ts';
import { findingSchema, flowSchema, reportSchema, SCHEMA_VERSION } from '../report/schema.ts';
import { decodeText } from '../text.ts';

// Every later release must read what these schemas describe. test/history/fixtures holds a sample of each version.

export const FORMAT_VERSION = 1;

const time = z.iso.datetime({ offset: true });
/** Runs are numbered in the order in which they reach the history. */
const runNumber = z.int().nonnegative();
const refSchema = z.object({ type: z.string(), key: z.string() });
const partSchema = z.custom<Part>(
  (part) => isRecord(part) && [part.part, part.id].every((key) => typeof key === 'string'),
);

const stampSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  driftwallVersion: z.string(),
  policyHash: z.string(),
});

const entrySchema = findingSchema
  .pick({ id: true, digest: true, kind: true, severity: true, target: true, title: true, state: true })
  .extend({
    flow: flowSchema.optional(),
    /** The address that a plan would create, for a finding that only a run with that plan can see. */
    planned: z.string().optional(),
    waived: z.literal(true).optional(),
    firstSeen: time,
    lastSeen: time,
    newIn: runNumber,
    alteredIn: runNumber.optional(),
    alteredFrom: findingSchema.shape.severity.optional(),
    /** It became worse with the same digest, as when another finding's waiver lapses or a check is made stricter. */
    raisedIn: runNumber.optional(),
    unwaivedIn: runNumber.optional(),
  });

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

const memorySchema = z.object({
  drifts: z.array(rememberedDriftSchema),
  denies: z.array(rememberedDenySchema),
  /** The policies, groups and services that the denies name, in case they are deleted too. */
  parts: z.array(partSchema),
});

const channelSchema = z.object({
  name: z.string(),
  toldUpTo: runNumber,
  /** The ids of the last runs whose digest arrived. */
  received: z.array(z.string()),
  missed: z.array(z.object({ run: z.string(), at: time, problems: z.number(), report: z.string().optional() })),
});

const historySchema = stampSchema.extend({
  /** The most recent runs, oldest first. */
  runs: z.array(z.object({ id: z.string(), number: runNumber })),
  findings: z.array(entrySchema),
  resolved: z.array(entrySchema.extend({ resolvedIn: runNumber, resolvedAt: time })),
  /** The days on which waivers are about to expire. */
  expiries: z.array(z.object({ day: z.string(), noticedIn: runNumber })),
  trend: reportSchema.shape.trend,
  channels: z.array(channelSchema),
  memories: z.array(memorySchema.extend({ target: z.string(), at: time })),
});

const firewallSchema = stampSchema.extend({
  run: z.string(),
  at: time,
  target: z.string(),
  model: z.array(partSchema),
});

export type History = z.output<typeof historySchema>;
export type Entry = z.output<typeof entrySchema>;
export type ChannelRecord = z.output<typeof channelSchema>;
export type Memory = z.output<typeof memorySchema>;
export type RememberedDrift = z.output<typeof rememberedDriftSchema>;
export type RememberedDeny = z.output<typeof rememberedDenySchema>;
export type StoredFirewall = z.output<typeof firewallSchema>;

export const parseHistory = parser(historySchema, 'formatVersion', FORMAT_VERSION);
export const parseFirewall = parser(firewallSchema, 'formatVersion', FORMAT_VERSION);
export const parseReport = parser(reportSchema, 'schemaVersion', SCHEMA_VERSION);

export function damaged(location: string, fault: string): DriftwallError {
  return new DriftwallError(
    `${location} is damaged (${fault}), and was left as it is. Restore an earlier copy, or move it away to start afresh.`,
  );
}

function parser<T>(
  schema: z.ZodType<T>,
  versionKey: string,
  known: number,
): (bytes: Uint8Array, location: string) => T {
  return (bytes, location) => {
    const data = parseJson(bytes, location);
    const version = isRecord(data) ? data[versionKey] : undefined;
    if (typeof version === 'number' && version > known) {
      throw new DriftwallError(
        `${location} has format ${version}, and was left as it is. Upgrade driftwall: this one reads up to format ${known}.`,
      );
    }
    const result = schema.safeParse(data);
    if (result.success) return result.data;
    throw damaged(location, `${result.error.issues[0]?.path.join('.') || 'its content'} is not as expected`);
  };
}

function parseJson(bytes: Uint8Array, location: string): unknown {
  try {
    return JSON.parse(decodeText(bytes));
  } catch {
    throw damaged(location, 'it is not whole JSON');
  }
}
