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
