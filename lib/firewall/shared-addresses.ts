import { append, unique } from '../collections.ts';
import type { Box } from './box.ts';
import type { Host } from './hosts.ts';
import type { Bounds } from './ranges.ts';
import {
  contains,
  EVERYTHING,
  has,
  intersect,
  NOTHING,
  overlaps,
  type Ranges,
  runsOf,
  subtract,
  union,
} from './ranges.ts';

const VIEWS = ['byName', 'byAddress'] as const;
export type View = (typeof VIEWS)[number];

/** The same machines twice over: a point for each workload, and a point for each address. */
type Pool = Record<View, Ranges>;

const OTHER = { byName: 'byAddress', byAddress: 'byName' } as const;

/**
 * NSX-V says that a group holds web-01 and web-02, and 10.0.1.11 and 10.0.1.12, but not which VM has which address.
 * Such VMs form a pool. A point for every pairing would be too many, so the endpoint line has two views of each pool:
 *
 *     byName      web-01, web-02           which groups each is in is known
 *     byAddress   10.0.1.11, 10.0.1.12     which address rules each matches is known
 *
 * Both describe the same machines, so whatever is proved in either view is true.
 */
export class SharedAddresses {
  readonly byAddress: Ranges;
  readonly #all: Ranges;
  readonly #poolAt: (Pool | undefined)[] = [];

  /** `pointsAt` turns places in `hosts` into a set. */
  constructor(hosts: readonly Host[], pointsAt: (places: readonly number[]) => Ranges) {
    const placesOf = new Map<string, number[]>();
    for (const [place, { pool }] of hosts.entries()) if (pool) append(placesOf, pool, place);
    const pools = [...placesOf.values()].map((places) => {
      const all = pointsAt(places);
      const byName = pointsAt(places.filter((place) => hosts[place]?.key === undefined));
      const pool = { byName, byAddress: subtract(all, byName) };
      for (const place of places) this.#poolAt[place] = pool;
      return pool;
    });
    this.byAddress = union(pools.map(({ byAddress }) => byAddress));
    this.#all = union([this.byAddress, ...pools.map(({ byName }) => byName)]);
  }

  /** For web-01, the addresses that it may have; for an address, the VMs that may have it. None outside a pool. */
  aliasesOf(point: bigint): Ranges {
    const pool = point < this.#poolAt.length ? this.#poolAt[Number(point)] : undefined;
    if (!pool) return NOTHING;
    return has(pool.byName, point) ? pool.byAddress : pool.byName;
  }

  /** A set with all of a pool's VMs surely has all its addresses, and one with some of them may have any. So too in reverse. */
  inBothViews(bounds: Bounds<Ranges>): Bounds<Ranges> {
    const pools = this.#poolsIn(bounds.maybe);
    if (pools.length === 0) return bounds;
    const implied = (holds: (points: Ranges) => boolean): Ranges[] =>
      pools.flatMap((pool) => VIEWS.filter((view) => holds(pool[view])).map((view) => pool[OTHER[view]]));
    const sure = union([bounds.sure, ...implied((points) => contains(bounds.sure, points))]);
    const maybe = union([bounds.maybe, ...implied((points) => overlaps(bounds.maybe, points))]);
    if (contains(sure, maybe)) return { sure, maybe: sure, doubt: '' };
    const unsettled = union(this.#poolsIn(subtract(maybe, sure)).flatMap((pool) => VIEWS.map((view) => pool[view])));
    const named = [bounds.sure, bounds.maybe].map((set) => intersect(set, unsettled));
    return { sure, maybe, doubt: unsettled.length > 0 ? `${bounds.doubt} pooled ${named.join(' ')}` : bounds.doubt };
  }

  /** What two `maybe` sets share. A real machine shows in both views, so a pool that they share in only one is dropped. */
  overlapOf(a: Ranges, b: Ranges): Ranges {
    const both = intersect(a, b);
    if (a === EVERYTHING || b === EVERYTHING) return both;
    const halves = this.#poolsIn(both).filter((pool) => !VIEWS.every((view) => overlaps(pool[view], both)));
    return subtract(both, union(halves.flatMap(({ byName, byAddress }) => [byName, byAddress])));
  }

  /** The same traffic, with each pool in one view only. A pool that `regions` hold only in the other stays as it is. */
  inView(view: View, regions: readonly Box[]): Box[] {
    const [from, to] = (['from', 'to'] as const).map((side) => {
      const ends = union(regions.map((region) => region[side]));
      return union(this.#poolsIn(ends).flatMap((pool) => (overlaps(pool[view], ends) ? [pool[OTHER[view]]] : [])));
    }) as [Ranges, Ranges];
    return regions.map((region) => ({ ...region, from: subtract(region.from, from), to: subtract(region.to, to) }));
  }

  #poolsIn(set: Ranges): Pool[] {
    if (this.#all.length === 0) return [];
    const runs = [...runsOf(intersect(set, this.#all))];
    return unique(runs.flatMap(([start, end]) => this.#poolAt.slice(Number(start), Number(end)) as Pool[]));
  }
}
