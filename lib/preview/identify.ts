import { kindOfResource, type PlatformKind } from '../config/kinds.ts';
import type { Platform } from '../contract/platform.ts';
import type { Attributes } from '../estate/object-type.ts';
import { textAt } from '../json.ts';
import type { Plan, PlannedChange } from '../state/plan-changes.ts';
import { isHole, pathsTo, pathText, withValuesAt } from '../state/plan-values.ts';

/** Those of which a plan changes resources. */
export type Platforms = ReadonlyMap<PlatformKind | undefined, Platform>;

/** An attribute that holds one object's identity, and so cannot hold anything beside it. */
const SINGLE_REFERENCE = /(?:_path|_id|^member|^namespace)$/;

export function isMade({ action }: PlannedChange): boolean {
  return action === 'create' || action === 'replace';
}

/** A replacement keeps the old id: rules that are moved over to the new object then show no change. */
export function standInId({ before }: PlannedChange, index: number): string {
  return textAt(before, 'id') || `planned-${index + 1}`;
}

/** Gives each new object an identity, and fills in each unknown attribute that can only be one of those. */
export function identified(plan: Plan, platforms: Platforms, idOf = standInId): Plan {
  let { changes } = plan;
  // A rule's path needs its policy's, so each round settles one more level.
  for (let isSettled = false; !isSettled; ) {
    const made = new Map(changes.filter(isMade).map(({ address, after }) => [address, after]));
    const next = changes.map((change, index) => {
      const identity = isMade(change) ? identityOf(change, idOf(change, index), platforms) : {};
      return withReferences(filled(change, identity), made);
    });
    isSettled = next.every((change, index) => change === changes[index]);
    changes = next;
  }
  return { ...plan, changes };
}

function identityOf({ type, after = {} }: PlannedChange, id: string, platforms: Platforms): Attributes {
  return platforms.get(kindOfResource(type))?.planning?.identify?.(type, after, id) ?? { id };
}

function filled(change: PlannedChange, values: Attributes): PlannedChange {
  const known = Object.entries(values).filter(([name, value]) => isHole(change.after?.[name]) && !isHole(value));
  return known.length > 0 ? { ...change, after: { ...change.after, ...Object.fromEntries(known) } } : change;
}

/** A set is never settled this way: `[group.path]` and `[group.path, "0.0.0.0/0"]` give the same plan. */
function withReferences(change: PlannedChange, made: ReadonlyMap<string, Attributes | undefined>): PlannedChange {
  const referenceAt = (path: Parameters<typeof pathText>[0]): string | undefined => {
    const [only = '', ...others] = change.mentions[pathText(path)] ?? [];
    const [, address = '', attribute = ''] = /^(.*)\.(id|path)$/.exec(only) ?? [];
    const value = textAt(made.get(address), attribute);
    return others.length === 0 && SINGLE_REFERENCE.test(`${path.at(-1)}`) && !isHole(value) ? value : undefined;
  };
  const paths = pathsTo(change.after, isHole).filter(referenceAt);
  return paths.length > 0 ? { ...change, after: withValuesAt(change.after, paths, referenceAt) } : change;
}
