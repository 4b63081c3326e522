import * as z from 'zod';
import { groupBy, unique } from '../collections.ts';
import { kindOfResource } from '../config/kinds.ts';
import { digestOf } from '../findings/identity.ts';
import { isRecord, pick } from '../json.ts';
import { Configuration } from './plan-configuration.ts';
import { type PlanFile, type ResourceChange, UNCHANGED_PER_TYPE } from './plan-file.ts';
import { HOLES, markedPaths, pathText, withValuesAt } from './plan-values.ts';

const attributesSchema = z.record(z.string(), z.unknown()).optional();

const plannedChangeSchema = z.strictObject({
  address: z.string(),
  /** Its address in state, if it has moved. */
  formerAddress: z.string().optional(),
  type: z.string(),
  provider: z.string().optional(),
  /** `forget` takes it out of state, and leaves it live. `other` is deferred, or an action that is new to driftwall. */
  action: z.enum(['create', 'update', 'replace', 'delete', 'forget', 'other']),
  /** For a replacement: the old object goes before the new one is there. */
  leavesGap: z.boolean().optional(),
  /** As state had it, where the plan's refresh found something else. */
  recorded: attributesSchema,
  before: attributesSchema,
  /** With a word of `HOLES` for each value that is not known. */
  after: attributesSchema,
  /** The marked paths, each starting with `recorded`, `before` or `after`. */
  sensitive: z.array(z.array(z.union([z.string(), z.number()]))),
  /** For each unknown value, by its `pathText`, what its expression mentions. */
  mentions: z.record(z.string(), z.array(z.string())),
});

/** What a preview needs of a plan. It is plain JSON, so that it can travel to the stack. */
export const planSchema = z.strictObject({
  changes: z.array(plannedChangeSchema),
  /** A few resources that exist already, by which the plan's own state is known. An id may be a secret, so it is hashed. */
  existing: z.array(z.strictObject({ address: z.string(), idDigest: z.string() })),
  /** Why unknown values remain, and how to get an exact answer. */
  inexact: z.string().optional(),
});

export type PlannedChange = z.output<typeof plannedChangeSchema>;
export type Plan = z.output<typeof planSchema>;

const ACTIONS: Record<string, PlannedChange['action']> = {
  create: 'create',
  update: 'update',
  delete: 'delete',
  forget: 'forget',
  'delete,create': 'replace',
  'create,delete': 'replace',
  // The old object stays live, and a new one is made beside it.
  'create,forget': 'create',
  'forget,create': 'create',
};

/** The plan's changes to managed resources. Those of other providers keep only their address, type and action. */
export function planOf({ resource_changes, resource_drift, deferred_changes, configuration }: PlanFile): Plan {
  const written = new Configuration(configuration);
  const managed = (resource_changes ?? []).filter(({ mode }) => mode !== 'data');
  const drifts = new Map(resource_drift?.map(({ address, change }) => [address, change]));
  const changes = managed
    .filter(({ change }) => change.actions.join() !== 'no-op')
    .map((resource) => changeOf(resource, drifts.get(resource.address), written));
  const deferred = (deferred_changes ?? []).map(({ resource_change }) => bareChange(resource_change, 'other'));
  return { changes: [...changes, ...deferred], existing: existingAmong(managed) };
}

function bareChange({ address, type }: ResourceChange, action: PlannedChange['action']): PlannedChange {
  return { address, type, action, sensitive: [], mentions: {} };
}

function changeOf(
  resource: ResourceChange,
  drift: ResourceChange['change'] | undefined,
  written: Configuration,
): PlannedChange {
  const { address, change, deposed } = resource;
  const action = ACTIONS[change.actions.join()] ?? 'other';
  if (!kindOfResource(resource.type)) return bareChange(resource, action);

  const holes = markedPaths(change.after_unknown);
  const isChosen = (path: (typeof holes)[number]): boolean => written.leavesUnset(address, change.after, path);
  const marks = { recorded: drift?.before_sensitive, before: change.before_sensitive, after: change.after_sensitive };
  const mentions = holes.map((path) => [pathText(path), unique(written.mentionsOf(address, change.after, path))]);
  return {
    address: deposed ? `${address} (deposed object ${deposed})` : address,
    formerAddress: resource.previous_address,
    type: resource.type,
    provider: written.providerOf(address),
    action,
    leavesGap: change.actions.join() === 'delete,create' || undefined,
    recorded: isRecord(drift?.before) && !deposed ? drift.before : undefined,
    before: isRecord(change.before) && action !== 'create' ? change.before : undefined,
    after: isRecord(change.after)
      ? withValuesAt(change.after, holes, (path) => (isChosen(path) ? HOLES.chosen : HOLES.unknown))
      : undefined,
    sensitive: markedPaths(marks).map((path) => [...path]),
    mentions: Object.fromEntries(mentions.filter(([, mentioned]) => mentioned?.length)),
  };
}

function existingAmong(resources: readonly ResourceChange[]): Plan['existing'] {
  return [...groupBy(resources, ({ type }) => type)].flatMap(([type, all]) =>
    (kindOfResource(type) ? all : [])
      .filter(({ change }) => typeof pick(change.before, 'id') === 'string')
      .slice(0, UNCHANGED_PER_TYPE)
      .map(({ address, previous_address, change }) => ({
        address: previous_address ?? address,
        idDigest: digestOf(pick(change.before, 'id')),
      })),
  );
}
