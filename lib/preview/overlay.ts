import { isDeepStrictEqual } from 'node:util';
import { cached, groupBy } from '../collections.ts';
import { changesBetween } from '../difference/changes.ts';
import type { Difference } from '../difference/types.ts';
import type { ClaimContext } from '../drift/types.ts';
import { DriftwallError, describeError } from '../errors.ts';
import type { Edit, Estate } from '../estate/estate.ts';
import { type LiveObject, refId, UNKNOWN } from '../estate/form.ts';
import type { LiveTarget } from '../judge/reading.ts';
import type { PlannedChange } from '../state/plan-changes.ts';
import type { ResourceInstance } from '../state/types.ts';
import { withoutHoles } from './claims.ts';
import type { PlannedObject, Step } from './planned-object.ts';
import { instanceOf, PlannedResource, type Setting } from './resource.ts';
import { applySteps, destroySteps } from './resource-steps.ts';

/** How one object differs once the plan is applied. */
export interface PlannedDifference extends Difference, Pick<Step, 'isCollateral'> {
  after?: PlannedObject;
  change: PlannedChange;
  /** The edits that make it, in the live estate. */
  edits: readonly Edit[];
}

export interface Overlay {
  differences: PlannedDifference[];
  /** Why each of these changes is left out. */
  unjudged: Map<PlannedChange, string>;
  /** Where the platform is not as each of these changes takes it to be. */
  stale: Map<PlannedChange, string[]>;
  /** The attributes that each of these changes sets, and that no field table has. */
  uncompared: Map<PlannedChange, string[]>;
}

/** What the plan is laid over. `state` is the `uri` of the plan's own, if it has one yet. */
export interface Ground {
  live: LiveTarget;
  instances: readonly ResourceInstance[];
  state?: string;
}

/** Lays changes over the live estate, which has other teams' objects and the hand-made ones: destroys, then the rest. */
export function layOver(changes: readonly PlannedChange[], ground: Ground): Overlay {
  const { estate, platform } = ground.live;
  const types = new Map(platform.resourceTypes.flatMap((type) => type.names.map((name) => [name, type] as const)));
  const setting = settingOf(changes, ground);
  const overlay: Overlay = { differences: [], unjudged: new Map(), stale: new Map(), uncompared: new Map() };
  const resources = new Map<PlannedChange, PlannedResource>();
  const phase = (actions: readonly string[], stepsOf: (resource: PlannedResource) => Step[]): Made[] =>
    changes.flatMap((change) => {
      if (!actions.includes(change.action) || overlay.unjudged.has(change)) return [];
      try {
        const type = types.get(change.type);
        if (!type) throw new DriftwallError('driftwall has no field table for its type.');
        if (change.action === 'other') throw new DriftwallError('It is deferred, or its action is not known.');
        const resource = cached(resources, change, () => new PlannedResource(change, type, setting));
        return stepsOf(resource).map((step) => ({ ...step, change }));
      } catch (error) {
        overlay.unjudged.set(change, describeError(error));
        return [];
      }
    });

  const destroyed = phase(['delete', 'replace', 'other'], destroySteps);
  const cleared = estate.edited(lastForEach(destroyed).map(editOf));
  const applied = phase(['create', 'update', 'replace'], (resource) => {
    const { type, before, after = {} } = resource.change;
    return applySteps(resource, platform.planning?.applied?.({ type, before, after }, cleared) ?? after, cleared);
  });
  const steps = lastForEach([...destroyed, ...applied].filter(({ change }) => !overlay.unjudged.has(change)));
  for (const [change, own] of groupBy(steps, (step) => step.change)) {
    const resource = resources.get(change) as PlannedResource;
    const differences = own.map((step) => differenceOf(step, ground.live));
    const [stale, uncompared] = [resource.staleness(), resource.uncompared()];
    // A change that alters nothing is still told, once, unless all that it alters is beyond the tables.
    const told = differences.filter(altersAnything);
    overlay.differences.push(...(told.length > 0 || uncompared.length > 0 ? told : differences.slice(0, 1)));
    if (stale.length > 0) overlay.stale.set(change, stale);
    if (uncompared.length > 0) overlay.uncompared.set(change, uncompared);
  }
  for (const [change, resource] of resources) {
    const isGoneAlready = change.action === 'delete' && !overlay.unjudged.has(change) && resource.isAbsent;
    if (isGoneAlready) overlay.stale.set(change, resource.staleness());
  }
  return overlay;
}

type Made = Step & { change: PlannedChange };

function editOf({ before, after }: Step): Edit {
  const { type, key } = (after ?? before) as LiveObject;
  return { ref: { type, key }, object: after };
}

/** An object that goes with its parent, and that a change of its own destroys too, belongs to that change. */
function lastForEach(steps: readonly Made[]): Made[] {
  const collateralFirst = steps.toSorted((a, b) => Number(!!b.isCollateral) - Number(!!a.isCollateral));
  return [...new Map(collateralFirst.map((step) => [refId(editOf(step).ref), step])).values()];
}

function differenceOf(step: Made, { estate, platform }: LiveTarget): PlannedDifference {
  const { type, before, after, move, change, isCollateral } = step;
  const unknown = Object.fromEntries(after?.unsettled?.map((field) => [field, UNKNOWN]) ?? []);
  const changes = before && after ? changesBetween(before.form, { ...after.form, ...unknown }, '') : [];
  const isAsBefore = before && after && isDeepStrictEqual(before.form, after.form) && !after.unsettled?.length;
  const edits = [editOf(step), ...((!isAsBefore && platform.planning?.follows?.(before, after, estate)) || [])];
  const undo = edits.map(({ ref }) => ({ ref, object: estate.at(ref) }));
  return { type, before, after, changes: move ? [...changes, move] : changes, undo, edits, change, isCollateral };
}

function altersAnything({ before, after, changes }: Difference): boolean {
  return !before || !after || changes.length > 0 || (before.position ?? after.position) !== after.position;
}

function settingOf(changes: readonly PlannedChange[], { live, instances, state }: Ground): Setting {
  const current = instances.filter(({ deposed }) => !deposed);
  const changed = new Set(changes.map(({ address, formerAddress = address }) => formerAddress));
  const contextOf = (all: readonly ResourceInstance[]): ((estate: Estate) => ClaimContext) => {
    const byType = groupBy(all, ({ mode, type }) => `${mode} ${type}`);
    const contexts = new Map<Estate, ClaimContext>();
    return (estate) =>
      cached(contexts, estate, () => ({
        estate,
        instancesOf: (type) => byType.get(`managed ${type}`) ?? [],
        dataSourcesOf: (type) => byType.get(`data ${type}`) ?? [],
      }));
  };
  let newIds = 0;
  return {
    live,
    state,
    before: contextOf(current)(live.estate),
    afterOn: contextOf([
      ...current.filter((instance) => instance.state !== state || !changed.has(instance.address)),
      ...changes.flatMap((change) => (change.after ? instanceOf(change, withoutHoles(change.after), state) : [])),
    ]),
    newId: () => `planned-rule-${++newIds}`,
  };
}
