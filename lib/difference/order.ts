import type { LiveObject } from '../estate/form.ts';
import type { Change } from './types.ts';
/** The indexes of a longest run of `values` that never falls: the items that kept their order. */
export function keptInOrder(values: readonly number[]): Set<number> {
  // ends[n] is the index of the smallest value that ends a run of n + 1 items.
  const ends: number[] = [];
  const previous = values.map((value, index) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((values[ends[middle] as number] as number) <= value) low = middle + 1;
      else high = middle;
    }
    ends[low] = index;
    return ends[low - 1];
  });
  const kept = new Set<number>();
  for (let index = ends.at(-1); index !== undefined; index = previous[index]) kept.add(index);
  return kept;
}

/** Small enough to fit 16,000 items between two whole positions, and exact in floating point. */
const STEP = 2 ** -14;

/** Fills each hole with a position that puts it back beside the neighbours that stayed. */
export function fillPositions(positions: readonly (number | undefined)[]): number[] {
  const first = positions.findIndex((position) => position !== undefined);
  if (first < 0) return positions.map((_, index) => index);
  let last = (positions[first] as number) - (first + 1) * STEP;
  return positions.map((position) => {
    last = position ?? last + STEP;
    return last;
  });
}

export function byPosition(a: LiveObject, b: LiveObject): number {
  return (a.position ?? 0) - (b.position ?? 0);
}

/** A move is told by the neighbour above, so that renumbering does not alter it. */
export function moveOf(attribute: string, wasAfter?: { name: string }, isAfter?: { name: string }): Change {
  const place = (neighbour?: { name: string }): string => (neighbour ? `after ${neighbour.name}` : 'first');
  return { attribute, expected: place(wasAfter), actual: place(isAfter) };
}

/** A sibling's number before and after. `is` is absent when the sibling is gone. */
export interface Renumbered {
  was: number;
  is?: number;
}

/**
 * The most siblings that kept their order, given in their earlier order. Two that now share a number have lost it.
 * Where that leaves a choice, those whose numbers are unchanged are the ones that stayed.
 */
export function stayedInOrder<T extends Renumbered>(present: readonly T[]): Set<T> {
  const later = present.toSorted((a, b) => (a.is ?? 0) - (b.is ?? 0) || b.was - a.was);
  const ranks = new Map(later.map((sibling, rank) => [sibling, rank]));
  const kept = keptInOrder(present.map((sibling) => ranks.get(sibling) ?? 0));
  const unchanged = present.filter(({ was, is }) => was === is);
  return new Set(unchanged.length >= kept.size ? unchanged : present.filter((_, index) => kept.has(index)));
}

/**
 * When A and B swap places, the numbers cannot say which of them was moved. So the siblings that nobody touched are taken
 * to have stayed, and with them those of the rest that are still between the same two of them.
 */
export function stayedAround<T extends Renumbered>(
  present: readonly T[],
  isUntouched: (sibling: T) => boolean,
): Set<T> {
  const anchors = [...stayedInOrder(present.filter(isUntouched))];
  let passed = 0;
  const fitting = present.filter((sibling) => {
    const [above, below] = [anchors[passed - 1], anchors[passed]];
    if (sibling === below) return ++passed;
    return (!above || isInOrder(above, sibling)) && (!below || isInOrder(sibling, below));
  });
  return stayedInOrder(fitting);
}

/** Two that shared a number had no order to lose. */
function isInOrder(first: Renumbered, second: Renumbered): boolean {
  return (first.is ?? 0) < (second.is ?? 0) || (first.was === second.was && first.is === second.is);
}

/** For each sibling, a position that puts it in its earlier order among those that stayed. */
export function positionsAround<T extends Renumbered>(siblings: readonly T[], stayed: ReadonlySet<T>): number[] {
  const kept = siblings.filter((sibling) => stayed.has(sibling));
  let [passed, last] = [0, Number.NEGATIVE_INFINITY];
  const positions = siblings.map(({ was, is }, index) => {
    const [above, below] = [kept[passed - 1], kept[passed]];
    if (below === siblings[index]) {
      passed++;
      last = is as number;
      return last;
    }
    // Objects of another type may share these numbers, so it keeps its distance from the sibling above where it can.
    // One that is gone goes just before whatever may since have taken its number.
    const shift = above ? (above.is as number) - above.was : 0;
    const wanted = was + shift - (is === undefined && Number.isInteger(was) ? STEP : 0);
    const fits = wanted > last && wanted < (below?.is ?? Number.POSITIVE_INFINITY);
    if (!fits && last === Number.NEGATIVE_INFINITY) return undefined;
    last = fits ? wanted : last + STEP ** 2;
    return last;
  });
  return fillPositions(positions);
}
