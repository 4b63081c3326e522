import { unique } from '../../../collections.ts';

/**
 * Network policies have no order and no deny rule, and select pods that may not exist yet. So their traffic is a union
 * of boxes, and every question is whether one box holds a point that lies in none of some others.
 */

export type Coordinate = string | bigint | null;

export interface Constraint {
  dimension: string;
  /** A value from each stretch of the dimension that it tells apart, best example first. */
  samples: readonly Coordinate[];
  accepts(value: Coordinate): boolean;
  filing?: Filing;
}

/** Every value that a constraint accepts has one of `keys`. Constraints of one `scheme` have the same `keyOf`. */
export interface Filing {
  scheme: string;
  keyOf(value: Coordinate): Coordinate;
  keys: readonly Coordinate[];
}

/** The points that meet every constraint. */
export type Box = readonly Constraint[];

/** A dimension that it leaves out is `null`: a label that is absent. */
export type Point = ReadonlyMap<string, Coordinate>;

/** For each dimension that has been narrowed: the constraints so far, and those of their samples that meet them all. */
type Region = ReadonlyMap<string, { constraints: Box; values: readonly Coordinate[] }>;

/** The question is NP-hard in theory. Real policies take about one step for each box. */
const MOST_STEPS = 50_000;

/**
 * A point that lies in one of `boxes`, and for which `otherHolding` has no box. It tries a box's first point. If another
 * box holds that, it cuts that one out and tries what is left, so the boxes that it never hits cost nothing.
 */
export function findPoint(
  boxes: readonly Box[],
  otherHolding: (point: Point) => Box | undefined = () => undefined,
): Point | 'undecided' | undefined {
  let steps = -boxes.length;
  for (const box of boxes) {
    const pending = [within(new Map(), box)];
    while (pending.length > 0) {
      const region = pending.pop();
      if (!region) continue;
      if (++steps > MOST_STEPS) return 'undecided';
      const point = new Map([...region].map(([dimension, { values }]) => [dimension, values[0] ?? null]));
      const other = otherHolding(point);
      if (!other) return point;
      // What is left of the region: one piece for each constraint that a point can break first.
      const pieces = other.map((broken, index) => within(region, [...other.slice(0, index), opposite(broken)]));
      pending.push(...pieces.reverse());
    }
  }
  return undefined;
}

function opposite(constraint: Constraint): Constraint {
  return { ...constraint, accepts: (value) => !constraint.accepts(value) };
}

/** The part of the region that lies in the box, if there is any. */
function within(region: Region, box: Box): Region | undefined {
  const narrowed = new Map(region);
  for (const constraint of box) {
    const { constraints = [], values = [] } = narrowed.get(constraint.dimension) ?? {};
    const added = constraint.samples.filter((value) => constraints.every(({ accepts }) => accepts(value)));
    const kept = unique([...values, ...added]).filter(constraint.accepts);
    narrowed.set(constraint.dimension, { constraints: [...constraints, constraint], values: kept });
  }
  // A later constraint may bring the only sample that fits, so a dimension is empty only at the end.
  return box.every(({ dimension }) => narrowed.get(dimension)?.values.length) ? narrowed : undefined;
}
