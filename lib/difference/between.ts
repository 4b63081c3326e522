import { groupBy } from '../collections.ts';
import type { Estate } from '../estate/estate.ts';
import { type Form, type LiveObject, refId } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { changesBetween } from './changes.ts';
import { byPosition, fillPositions, keptInOrder, moveOf } from './order.ts';
import type { Change, Difference } from './types.ts';

/** Which objects differ between two estates. Renumbering that keeps the order is no difference. */
export function differencesBetween(before: Estate, after: Estate, types: readonly ObjectType[]): Difference[] {
  return types.flatMap((type) => {
    const places = placesOf(before.all(type), after);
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

interface Place {
  /** Where it would go among its later siblings to be in its earlier order. */
  position?: number;
  move?: Change;
}

function placesOf(earlier: readonly LiveObject[], after: Estate): Map<LiveObject, Place> {
  const places = new Map<LiveObject, Place>();
  const ordered = earlier.filter(({ position }) => position !== undefined);
  for (const family of groupBy(ordered, ({ parent }) => parent && refId(parent)).values()) {
    if (family.every((old) => after.at(old)?.position === old.position)) continue;
    const siblings = family.sort(byPosition);
    const present = siblings.flatMap((old) => after.at(old) ?? []);
    const kept = keptInOrder(present.map(({ position = 0 }) => position));
    const stayed = new Map(present.flatMap((now, index) => (kept.has(index) ? [[now.key, now.position]] : [])));
    const positions = fillPositions(siblings.map(({ key }) => stayed.get(key)));
    const later = present.toSorted(byPosition);
    const neighbours = new Map(later.map(({ key }, index) => [key, later[index - 1]]));
    for (const [index, old] of siblings.entries()) {
      const hasMoved = neighbours.has(old.key) && !stayed.has(old.key);
      const move = hasMoved ? moveOf('order', siblings[index - 1], neighbours.get(old.key)) : undefined;
      places.set(old, { position: positions[index], move });
    }
  }
  return places;
}
