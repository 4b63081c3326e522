import { groupBy } from '../collections.ts';
import { type Estate, LiveEstate } from '../estate/estate.ts';
import { type Form, type LiveObject, refId } from '../estate/form.ts';
import { isDerived, type ObjectType } from '../estate/object-type.ts';
import { changesBetween } from './changes.ts';
import { moveOf, positionsAround, stayedAround } from './order.ts';
import type { Change, Difference } from './types.ts';

/**
 * Which objects differ between two estates. Renumbering that keeps the order is no difference. `wasApplied` says that
 * Terraform wrote an object in between, which makes it the likelier of two to have moved.
 */
export function differencesBetween(
  before: Estate,
  after: Estate,
  types: readonly ObjectType[],
  wasApplied: (object: LiveObject) => boolean = () => false,
): Difference[] {
  const typesByName = new Map(types.map((type) => [type.name, type]));
  const isUntouched = (old: LiveObject, now: LiveObject): boolean =>
    old.position === now.position || !(wasApplied(now) || wasSaved(old, now, typesByName.get(old.type)));
  return types.flatMap((type) => {
    const places = placesOf(familiesOf(type, before), new LiveEstate(familiesOf(type, after).flat()), isUntouched);
    const changed = before.all(type).flatMap((old): Difference[] => {
      const now = after.at(old);
      const { position = old.position, move } = places.get(old) ?? {};
      const changes = now ? [...fieldChanges(old.form, now.form), ...(move ? [move] : [])] : [];
      if (now && changes.length === 0) return [];
      return [{ type, before: old, after: now, changes, undo: [{ ref: old, object: { ...old, position } }] }];
    });
    const added = after.all(type).filter((now) => !before.at(now));
    return [...changed, ...added.map((now) => ({ type, after: now, changes: [], undo: [{ ref: now }] }))];
  });
}

function fieldChanges(before: Form, after: Form): Change[] {
  return before === after ? [] : changesBetween(before, after, '');
}

function wasSaved(old: LiveObject, now: LiveObject, type: ObjectType | undefined): boolean {
  if (old.changedBy?.at !== now.changedBy?.at || old.changedBy?.user !== now.changedBy?.user) return true;
  return !!type && fieldChanges(old.form, now.form).some(({ field = '' }) => !isDerived(type, field));
}

function familiesOf(type: ObjectType, estate: Estate): LiveObject[][] {
  const ordered = estate.all(type).filter(({ position }) => position !== undefined);
  return type.numberedIn?.(ordered, estate) ?? [...groupBy(ordered, ({ parent }) => parent && refId(parent)).values()];
}

const GONE_FIRST = Number.MIN_SAFE_INTEGER;

interface Place {
  /** Where it would go among its later siblings to be in its earlier order. */
  position?: number;
  move?: Change;
}

function placesOf(
  families: readonly LiveObject[][],
  after: Estate,
  isUntouched: (old: LiveObject, now: LiveObject) => boolean,
): Map<LiveObject, Place> {
  const places = new Map<LiveObject, Place>();
  for (const family of families) {
    const numbered = family.map((old) => ({ old, was: old.position ?? 0, is: after.at(old)?.position }));
    if (numbered.every(({ was, is }) => was === is)) continue;
    const siblings = numbered.sort((a, b) => a.was - b.was || (a.is ?? GONE_FIRST) - (b.is ?? GONE_FIRST));
    const present = siblings.filter(({ is }) => is !== undefined);
    const stayed = stayedAround(present, ({ old }) => isUntouched(old, after.at(old) ?? old));
    const positions = positionsAround(siblings, stayed);
    const reordered = present.toSorted((a, b) => (a.is ?? 0) - (b.is ?? 0));
    const neighbours = new Map(reordered.map((sibling, index) => [sibling, reordered[index - 1]?.old]));
    for (const [index, sibling] of siblings.entries()) {
      const hasMoved = neighbours.has(sibling) && !stayed.has(sibling);
      const move = hasMoved ? moveOf('order', siblings[index - 1]?.old, neighbours.get(sibling)) : undefined;
      places.set(sibling.old, { position: positions[index], move });
    }
  }
  return places;
}
