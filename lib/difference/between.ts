import { groupBy } from '../collections.ts';
import type { Estate } from '../estate/estate.ts';
import { type Form, type LiveObject, refId } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { changesBetween } from './changes.ts';
import { moveOf, positionsAround, stayedInOrder } from './order.ts';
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

const GONE_FIRST = Number.MIN_SAFE_INTEGER;

interface Place {
  /** Where it would go among its later siblings to be in its earlier order. */
  position?: number;
  move?: Change;
}

function placesOf(earlier: readonly LiveObject[], after: Estate): Map<LiveObject, Place> {
  const places = new Map<LiveObject, Place>();
  const ordered = earlier.filter(({ position }) => position !== undefined);
  for (const family of groupBy(ordered, ({ parent }) => parent && refId(parent)).values()) {
    const numbered = family.map((old) => ({ old, was: old.position ?? 0, is: after.at(old)?.position }));
    if (numbered.every(({ was, is }) => was === is)) continue;
    const siblings = numbered.sort((a, b) => a.was - b.was || (a.is ?? GONE_FIRST) - (b.is ?? GONE_FIRST));
    const present = siblings.filter(({ is }) => is !== undefined);
    const stayed = stayedInOrder(present);
    const positions = positionsAround(siblings, stayed);
    const later = present.toSorted((a, b) => (a.is ?? 0) - (b.is ?? 0));
    const neighbours = new Map(later.map((sibling, index) => [sibling, later[index - 1]?.old]));
    for (const [index, sibling] of siblings.entries()) {
      const hasMoved = neighbours.has(sibling) && !stayed.has(sibling);
      const move = hasMoved ? moveOf('order', siblings[index - 1]?.old, neighbours.get(sibling)) : undefined;
      places.set(sibling.old, { position: positions[index], move });
    }
  }
  return places;
}
