import { unique } from '../collections.ts';
import { kindOfResource } from '../config/kinds.ts';
import type { Target } from '../config/schema.ts';
import type { ObjectRef } from '../estate/form.ts';
import { digestOf } from '../findings/identity.ts';
import { stringsIn } from '../json.ts';
import type { LiveTarget } from '../judge/reading.ts';
import type { Plan, PlannedChange } from '../state/plan-changes.ts';
import type { State } from '../state/types.ts';

/** The changes that may be meant for a target. A plan names a provider's alias, and not which of its instances. */
export function changesFor({ kind, provider: own }: Target, { changes }: Plan): PlannedChange[] {
  const alias = own?.replace(/\[.*/, '');
  return changes.filter(
    ({ type, provider }) => kindOfResource(type) === kind && (!provider || !alias || provider === alias),
  );
}

/** A plan does not say which state it was made from. That state holds the plan's resources under the same ids. */
export function stateOfPlan({ existing }: Plan, states: readonly State[]): string | undefined {
  const digests = new Map(existing.map(({ address, idDigest }) => [address, idDigest]));
  const shared = states.map(({ uri, instances }) => ({
    uri,
    count: instances.filter(
      ({ address, attributes }) => digests.has(address) && digests.get(address) === digestOf(attributes.id),
    ).length,
  }));
  return shared.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count)[0]?.uri;
}

/** For a platform that asks its manager to confirm some objects: those that the plan names matter most. */
export function objectsNamedBy(changes: readonly PlannedChange[], { platform, estate }: LiveTarget): ObjectRef[] {
  const keys = unique(changes.flatMap(({ before, after }) => stringsIn([after, before])));
  return platform.objectTypes.flatMap((type) => keys.flatMap((key) => estate.get(type, key) ?? []));
}
