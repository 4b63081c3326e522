import { type Box, common, meets, type Packet, without } from './box.ts';
import { intersect, overlaps, type Ranges, subtract } from './ranges.ts';

// NAT and load balancers rewrite a packet on its trip, so that firewalls on different legs see different packets:
//
//     sent                  203.0.113.7 → 198.51.100.25 on tcp/2222     leg {}
//     rewritten             [db-01, tcp/22]
//     as db-01 sees it      203.0.113.7 → db-01 on tcp/22               leg { to: 0, service: 1 }

export const REWRITABLE = ['from', 'to', 'service'] as const;
export type RewritableSide = (typeof REWRITABLE)[number];

/** For each side that has been rewritten so far, where its present value is in `rewritten`. */
export type Leg = { readonly [Side in RewritableSide]?: number };

/** A packet as it was sent, and each value that it was given on its way. */
export interface Trip extends Packet {
  rewritten?: readonly bigint[];
}

/** A set of trips: every combination of a packet in the box with one value from each rewritten set. */
export type Region = Box & { readonly rewritten?: readonly { side: RewritableSide; set: Ranges }[] };

export function packetAt(trip: Trip, leg: Leg | undefined): Packet {
  if (!leg || !trip.rewritten) return trip;
  const at = (side: RewritableSide): bigint => trip.rewritten?.[leg[side] ?? -1] ?? trip[side];
  return { from: at('from'), to: at('to'), service: at('service'), sourcePort: trip.sourcePort };
}

export function boxAt(region: Region, leg: Leg | undefined): Box {
  if (!region.rewritten) return region;
  const at = (side: RewritableSide): Ranges => region.rewritten?.[leg?.[side] ?? -1]?.set ?? region[side];
  return { from: at('from'), to: at('to'), service: at('service'), sourcePort: region.sourcePort };
}

/** `region`, with `seen` in place of the packets on one leg. */
export function withBoxAt(region: Region, leg: Leg | undefined, seen: Box): Region {
  if (!region.rewritten) return seen;
  const sent = (side: RewritableSide): Ranges => (leg?.[side] === undefined ? seen : region)[side];
  const rewritten = region.rewritten.map((one, at) => (leg?.[one.side] === at ? { ...one, set: seen[one.side] } : one));
  return { from: sent('from'), to: sent('to'), service: sent('service'), sourcePort: seen.sourcePort, rewritten };
}

export function narrowedAt(region: Region, leg: Leg | undefined, limit: Box): Region {
  return withBoxAt(region, leg, common(boxAt(region, leg), limit));
}

/** The trips whose packet on one leg is within `limits`. */
export function withinAt(regions: readonly Region[], leg: Leg | undefined, limits: readonly Box[]): Region[] {
  return regions.flatMap((region) =>
    limits.filter((limit) => meets(boxAt(region, leg), limit)).map((limit) => narrowedAt(region, leg, limit)),
  );
}

/** What is left of `whole`. Both must be regions of one way, so that their rewritten sets correspond. */
export function withoutRegion(whole: Region, hole: Region): Region[] {
  if (!whole.rewritten) return without(whole, hole);
  const holeAt = (at: number): Ranges => hole.rewritten?.[at]?.set as Ranges;
  if (!meets(whole, hole) || !whole.rewritten.every(({ set }, at) => overlaps(set, holeAt(at)))) return [whole];
  const pieces: Region[] = without(whole, hole);
  const sent = common(whole, hole);
  let core = whole.rewritten;
  for (const [at, { side, set }] of whole.rewritten.entries()) {
    const rest = subtract(set, holeAt(at));
    if (rest.length > 0) pieces.push({ ...sent, rewritten: core.with(at, { side, set: rest }) });
    core = core.with(at, { side, set: intersect(set, holeAt(at)) });
  }
  return pieces;
}
