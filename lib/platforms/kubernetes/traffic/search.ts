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
}

/** The points that meet every constraint. */
export type Box = readonly Constraint[];

export type Point = ReadonlyMap<string, Coordinate>;

/** The samples that remain in each dimension that has been narrowed. */
type Region = ReadonlyMap<string, readonly Coordinate[]>;

/** The question is NP-hard in theory. Real policies take about one step for each box. */
const MOST_STEPS = 200_000;

/** A point that lies in one of `boxes` and in none of `others`. */
export function findPoint(boxes: readonly Box[], others: readonly Box[]): Point | 'undecided' | undefined {
  const samples = new Map<string, Set<Coordinate>>();
  for (const { dimension, samples: values } of [...boxes, ...others].flat()) {
    const known = samples.get(dimension) ?? new Set();
    for (const value of values) known.add(value);
    samples.set(dimension, known);
  }

  const narrow = (
    region: Region | undefined,
    { dimension, accepts }: Constraint,
    wanted = true,
  ): Region | undefined => {
    const values = region && (region.get(dimension) ?? [...(samples.get(dimension) ?? [])]);
    const kept = values?.filter((value) => accepts(value) === wanted);
    return kept?.length ? new Map(region).set(dimension, kept) : undefined;
  };
  const within = (region: Region, box: Box): Region | undefined =>
    box.reduce<Region | undefined>((rest, constraint) => narrow(rest, constraint), region);

  const pending = boxes.toReversed().map((box) => ({ region: within(new Map(), box), next: 0 }));
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const task = pending.pop();
    if (!task) return undefined;
    const { region, next } = task;
    if (!region) continue;
    const other = others[next];
    if (!other) return new Map([...region].map(([dimension, [first = null]]) => [dimension, first]));
    // What is left of the region outside `other`: one piece for each constraint that a point can break first.
    const pieces = within(region, other)
      ? other.map((broken, index) => narrow(within(region, other.slice(0, index)), broken, false))
      : [region];
    pending.push(...pieces.reverse().map((piece) => ({ region: piece, next: next + 1 })));
  }
  return 'undecided';
}
