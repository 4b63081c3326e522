import * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import { findingSchema, flowSchema, reportSchema, SCHEMA_VERSION } from '../findings/schema.ts';
import { isRecord } from '../json.ts';
import { memorySchema, partSchema } from '../judge/recall/memory.ts';
import { decodeText } from '../text.ts';

// Every later release must read what these schemas describe. test/history/fixtures holds a sample of each version.

export const HISTORY_VERSION = 2;
export const FIREWALL_VERSION = 2;
export const ESTATE_VERSION = 1;

const time = z.iso.datetime({ offset: true });
/** Runs are numbered in the order in which they reach the history. */
const runNumber = z.int().nonnegative();

const stampSchema = z.object({
  driftwallVersion: z.string(),
  policyHash: z.string(),
});

const entrySchema = findingSchema
  .pick({
    id: true,
    digest: true,
    kind: true,
    severity: true,
    target: true,
    title: true,
    state: true,
    teams: true,
    workloads: true,
  })
  .extend({
    flow: flowSchema.optional(),
    /** The address that a plan would create, for a finding that only a run with that plan can see. */
    planned: z.string().optional(),
    /** The id of its check, if that is a user's or a pack's. */
    chosenCheck: z.string().optional(),
    waived: z.literal(true).optional(),
    firstSeen: time,
    lastSeen: time,
    newIn: runNumber,
    alteredIn: runNumber.optional(),
    alteredFrom: findingSchema.shape.severity.optional(),
    /** It became worse with the same digest, as when another finding's waiver lapses or a check is made stricter. */
    raisedIn: runNumber.optional(),
    unwaivedIn: runNumber.optional(),
    /** A waiver accepted it for good. It will be gone although its traffic is open, so it is not resolved. */
    isAccepted: z.literal(true).optional(),
    /** No run has seen it since the upgrade. If one rates it otherwise, it is driftwall that changed. */
    isFromFormat1: z.literal(true).optional(),
  });

const channelSchema = z.object({
  name: z.string(),
  toldUpTo: runNumber,
  /** A short hash for each who has heard up to there: a topic's subscribers, or a webhook's URL. */
  listeners: z.array(z.string()).optional(),
  /** The ids of the open findings that they have all heard of. Absent, that is every one up to `toldUpTo`. */
  heardOf: z.array(z.string()).optional(),
  /** The ids of the last runs whose digest arrived. */
  received: z.array(z.string()),
  missed: z.array(z.object({ run: z.string(), at: time, problems: z.number(), report: z.string().optional() })),
});

/** What `driftwall runs` shows of a run. */
const runSummarySchema = z.object({
  at: time,
  status: reportSchema.shape.status,
  findings: reportSchema.shape.trend.element.shape.findings,
  problems: z.number(),
  narrowedTo: reportSchema.shape.run.shape.narrowedTo,
});

const waiverRecordSchema = z.object({
  key: z.string(),
  /** That of its finding when it was first waived. */
  severity: findingSchema.shape.severity.optional(),
  isSpent: z.boolean().optional(),
});

const historySchema = stampSchema.extend({
  formatVersion: z.literal(HISTORY_VERSION),
  /** The most recent runs, oldest first. */
  runs: z.array(z.object({ id: z.string(), number: runNumber, summary: runSummarySchema.optional() })),
  findings: z.array(entrySchema),
  resolved: z.array(entrySchema.extend({ resolvedIn: runNumber, resolvedAt: time })),
  /** The days on which waivers are about to expire. */
  expiries: z.array(z.object({ day: z.string(), noticedIn: runNumber })),
  trend: reportSchema.shape.trend,
  channels: z.array(channelSchema),
  waivers: z.array(waiverRecordSchema),
  memories: z.array(memorySchema.extend({ target: z.string(), at: time })),
});

const ofTargetSchema = stampSchema.extend({ run: z.string(), at: time, target: z.string() });

/** Format 2 only adds kinds of part, which a release that knows format 1 would pass over. */
const firewallSchema = ofTargetSchema.extend({
  formatVersion: z.literal([1, FIREWALL_VERSION]),
  model: z.array(partSchema),
});

const estateHeaderSchema = ofTargetSchema.extend({
  formatVersion: z.literal(ESTATE_VERSION),
  kind: z.string(),
  types: z.array(z.string()),
  unread: z.array(z.string()),
  objects: z.int(),
});

function fromFormat1(history: unknown): unknown {
  if (!isRecord(history) || history.formatVersion !== 1) return history;
  const marked = (entries: unknown): unknown =>
    Array.isArray(entries) ? entries.map((entry) => ({ ...entry, isFromFormat1: true })) : entries;
  const { findings, resolved } = history;
  return { ...history, formatVersion: 2, waivers: [], findings: marked(findings), resolved: marked(resolved) };
}

export type History = z.output<typeof historySchema>;
export type Entry = z.output<typeof entrySchema>;
export type ChannelRecord = z.output<typeof channelSchema>;
export type WaiverRecord = z.output<typeof waiverRecordSchema>;
export type RunSummary = z.output<typeof runSummarySchema>;
export type EstateHeader = z.output<typeof estateHeaderSchema>;
export type StoredFirewall = z.output<typeof firewallSchema>;

export const parseHistory = parser(z.preprocess(fromFormat1, historySchema), 'formatVersion', HISTORY_VERSION);
export const parseFirewall = parser(firewallSchema, 'formatVersion', FIREWALL_VERSION);
export const parseEstateHeader = parser(estateHeaderSchema, 'formatVersion', ESTATE_VERSION);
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
