/** A set of points on a line, as ascending boundaries: `[2n, 5n, 9n, 10n]` holds 2, 3, 4 and 9. */
export type Ranges = readonly bigint[];

const END = 1n << 131n;

export const NOTHING: Ranges = [];
export const EVERYTHING: Ranges = [0n, END];

/** Both ends are included. */
export function span(first: bigint | number, last: bigint | number = first): Ranges {
  return first <= last ? [BigInt(first), BigInt(last) + 1n] : NOTHING;
}

/** How many of `sorted` are at or below `point`, given that the first `from` are. */
export function rank(sorted: readonly bigint[], point: bigint, from = 0): number {
  let low = from;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] as bigint) <= point) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** As `rank`, for a point that is likely to be near: so it is when two sets of like size are walked together. */
export function advance(sorted: readonly bigint[], point: bigint, from: number): number {
  for (let at = from; at < from + 3; at++) if (at === sorted.length || (sorted[at] as bigint) > point) return at;
  return rank(sorted, point, from + 3);
}

export function has(set: Ranges, point: bigint): boolean {
  return set === EVERYTHING || rank(set, point) % 2 === 1;
}

/** A point is inside a set when an odd number of its boundaries lie at or below the point. */
const INSIDE = 1;
const OUTSIDE = 0;

function clip(set: Ranges, other: Ranges, side: number): Ranges {
  const kept: bigint[] = [];
  for (let at = 0, passed = 0; at < set.length; at += 2) {
    const start = set[at] as bigint;
    const end = set[at + 1] as bigint;
    passed = advance(other, start, passed);
    if (passed % 2 === side) kept.push(start);
    while (passed < other.length && (other[passed] as bigint) < end) kept.push(other[passed++] as bigint);
    if (passed % 2 === side) kept.push(end);
  }
  // The copy drops the array's spare capacity. It also stops V8 from learning that arrays made here live long, as
  // rules' sets do, and then putting each search's short-lived sets where they are slow to collect.
  return kept.slice();
}

/** Whether `clip` would keep anything. */
function reaches(set: Ranges, other: Ranges, side: number): boolean {
  for (let at = 0, passed = 0; at < set.length; at += 2) {
    passed = advance(other, set[at] as bigint, passed);
    if (passed % 2 === side || (passed < other.length && (other[passed] as bigint) < (set[at + 1] as bigint)))
      return true;
  }
  return false;
}

/** A quick test that spares copying a large set. */
function liesInOneRun(set: Ranges, other: Ranges): boolean {
  const passed = other.length > 0 ? rank(other, set[0] as bigint) : 0;
  return passed % 2 === INSIDE && (set.at(-1) as bigint) <= (other[passed] as bigint);
}

export function intersect(a: Ranges, b: Ranges): Ranges {
  if (a === b || b === EVERYTHING) return a;
  if (a === EVERYTHING) return b;
  const [small, large] = a.length < b.length ? [a, b] : [b, a];
  return liesInOneRun(large, small) ? large : clip(small, large, INSIDE);
}

export function subtract(a: Ranges, b: Ranges): Ranges {
  if (a === b || b === EVERYTHING) return NOTHING;
  return b.length === 0 ? a : clip(a, b, OUTSIDE);
}

export function complement(set: Ranges): Ranges {
  return subtract(EVERYTHING, set);
}

function merge(a: Ranges, b: Ranges): Ranges {
  const merged: bigint[] = [];
  for (let inA = 0, inB = 0; inA < a.length || inB < b.length; ) {
    const isNextInA = inB === b.length || (inA < a.length && (a[inA] as bigint) < (b[inB] as bigint));
    const start = (isNextInA ? a[inA++] : b[inB++]) as bigint;
    const end = (isNextInA ? a[inA++] : b[inB++]) as bigint;
    const reached = merged.at(-1);
    if (reached === undefined || reached < start) merged.push(start, end);
    else if (reached < end) merged[merged.length - 1] = end;
  }
  return merged.slice();
}

export function union(sets: readonly Ranges[]): Ranges {
  if (sets.length <= 1) return sets[0] ?? NOTHING;
  const half = sets.length >>> 1;
  const [a, b] = [union(sets.slice(0, half)), union(sets.slice(half))];
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  return merge(a, b);
}

export function overlaps(a: Ranges, b: Ranges): boolean {
  if (a === EVERYTHING || b === EVERYTHING) return a.length > 0 && b.length > 0;
  return a.length < b.length ? reaches(a, b, INSIDE) : reaches(b, a, INSIDE);
}

export function contains(outer: Ranges, inner: Ranges): boolean {
  return outer === inner || outer === EVERYTHING || !reaches(inner, outer, OUTSIDE);
}

/** Each run of points, as its first point and the one after its last. */
export function* runsOf(set: Ranges): Generator<[start: bigint, end: bigint]> {
  for (let at = 0; at < set.length; at += 2) yield [set[at] as bigint, set[at + 1] as bigint];
}

/** For sets that are known to be small. */
export function* pointsIn(set: Ranges): Generator<bigint> {
  for (const [start, end] of runsOf(set)) for (let point = start; point < end; point++) yield point;
}

/** Roughly how many points the set holds. */
export function sizeOf(set: Ranges): number {
  let size = 0;
  for (let at = 0; at < set.length; at += 2) size += Number((set[at + 1] as bigint) - (set[at] as bigint));
  return size;
}

/** What `set` shares with the first of `preferred` that it meets, or else all of it. */
export function prefer(set: Ranges, preferred: readonly Ranges[]): Ranges {
  return intersect(set, preferred.find((candidate) => overlaps(set, candidate)) ?? EVERYTHING);
}

/** What something matches, as far as can be known: all of `sure`, and nothing beyond `maybe`. */
export interface Bounds<T> {
  sure: T;
  maybe: T;
  /** Names the unknowns that lie between the two. Empty when they are equal. */
  doubt: string;
}
