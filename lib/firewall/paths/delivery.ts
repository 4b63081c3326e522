import { type Box, box, boxOf, clearOf, common, holds, type Packet } from '../box.ts';
import { precedes } from '../clause.ts';
import { boxAt, narrowedAt, packetAt, type Region, type Trip, withBoxAt } from '../legs.ts';
import { contains, has, span } from '../ranges.ts';
import { pickService } from '../service-line.ts';
import type { Hit, Stage } from '../stage.ts';
import { arriving, type Check, checksOf, hasRoute, type Remark, remarksOf, translationsOf, type Way } from './way.ts';
import { waysOf } from './ways.ts';
import type { World } from './world.ts';

// Whether one trip gets through, and which other trips of its way fare the same. Searches cut those away together.

export interface Passage<Set> {
  /** None of these is surely stopped. */
  around: Set;
  /** All of them surely get through. */
  isSure: boolean;
}

/** Nothing if the stage surely denies the packet. */
function passageAt(stage: Stage, seen: Box, packet: Packet): Passage<Box> | undefined {
  const { firsts } = stage.read(packet);
  if (!firsts.some(({ clause }) => clause.action === 'allow')) return undefined;
  const stops = firsts.filter(({ isSure }) => isSure).map(({ clause }) => clause);
  const lastCategory = (firsts.at(-1) as Hit).clause.order[0];
  const matched = firsts.reduce((shared, hit) => common(shared, hit.box), seen);
  const threats = stage.meeting(
    matched,
    (other) =>
      other.action !== 'allow' &&
      other.order[0] <= lastCategory &&
      !stops.some((stop) => stop.order[0] === other.order[0] && precedes(stop, other)),
  );
  // A clause that only may match this packet can surely match its neighbours.
  const holes = threats.flatMap((match) => (holds(match.box, packet) ? match.clause.sure : [match.box]));
  const around = holes.reduce((left, hole) => clearOf(left, hole, packet), matched);
  return { around, isSure: firsts.every(({ clause }) => clause.action !== 'deny') };
}

/** Steps that need not be proved, since they are known to turn out well. */
export type Excuse = (step: Check | Remark, way: Way, trip: Trip) => boolean;

/** Nothing if the trip is surely stopped on this way. */
export function passageOn(way: Way, trip: Trip, isExcused: Excuse = () => false): Passage<Region> | undefined {
  if (!hasRoute(way)) return undefined;
  let around = way.region;
  let isSure = remarksOf(way, 'may').every((remark) => isExcused(remark, way, trip));
  for (const check of checksOf(way)) {
    if (isExcused(check, way, trip)) continue;
    const seen = boxAt(around, check.leg);
    const passage = passageAt(check.stage, seen, packetAt(trip, check.leg));
    if (!passage) return undefined;
    around = withBoxAt(around, check.leg, passage.around);
    // The gateway picks a translated source from its pool, so each address in that must pass.
    isSure &&= passage.isSure && (check.leg.from === undefined || contains(passage.around.from, seen.from));
  }
  return { around, isSure };
}

/** The trip on `way` of a packet that is sent as `sent`, and ends up where `arrival` does. */
export function tripOn({ catalog }: World, way: Way, sent: Packet, arrival: Packet): Trip | undefined {
  const end = arriving(way);
  const isKept = (side: 'to' | 'service'): boolean =>
    way.leg[side] === undefined ? sent[side] === arrival[side] : has(end[side], arrival[side]);
  if (!holds(way.region, sent) || !isKept('to') || !isKept('service')) return undefined;
  const rewritten = way.region.rewritten?.map(({ side, set }, at) => {
    if (way.leg[side] === at && has(set, arrival[side])) return arrival[side];
    return side === 'service' ? pickService(set) : (catalog.line.pick(set) as bigint);
  });
  return { from: sent.from, to: sent.to, service: sent.service, sourcePort: sent.sourcePort, rewritten };
}

/** `region` of `way`, narrowed to the trips that start and end as those of `other` do. */
export function sharedWith(region: Region, way: Way, other: Way): Region {
  const { to, service } = arriving(other);
  return narrowedAt(narrowedAt(region, {}, boxAt(other.region, {})), way.leg, box({ to, service }));
}

function balancingOf(way: Way): ReturnType<typeof translationsOf>[number]['rewrite'] | undefined {
  return translationsOf(way).find(({ rewrite }) => rewrite.list === 'balanced')?.rewrite;
}

/**
 * The trips around this one that reach their end in `world`, whichever way they turn out to take. Nothing if this one
 * may not. A balancer may pick any member, so the ways to its other members do not count.
 */
export function surelyDelivered(world: World, way: Way, trip: Trip, isExcused?: Excuse): Region | undefined {
  const arrival = packetAt(trip, way.leg);
  const balancing = balancingOf(way);
  let around = way.region;
  let isReached = false;
  for (const rival of waysOf(world, boxAt(way.region, {}))) {
    if (!holds(rival.region, trip)) {
      around = withBoxAt(around, {}, clearOf(boxAt(around, {}), rival.region, trip));
      continue;
    }
    const rivalTrip = tripOn(world, rival, trip, arrival);
    const other = balancingOf(rival);
    const isOtherPool = other?.part === balancing?.part && other !== balancing;
    if (other && (!rivalTrip || isOtherPool) && other.part.id === balancing?.part.id) continue;
    const passage = rivalTrip && passageOn(rival, rivalTrip, isExcused);
    if (!passage?.isSure) return undefined;
    around = sharedWith(around, way, { ...rival, region: passage.around });
    isReached = true;
  }
  return isReached ? around : undefined;
}

/** A way narrowed to the packet that one of its trips sends, and the end that it reaches. */
export function pinned(way: Way, trip: Trip): Way {
  const { to, service } = packetAt(trip, way.leg);
  const end = box({ to: span(to), service: span(service) });
  return { ...way, region: narrowedAt(narrowedAt(way.region, {}, boxOf(trip)), way.leg, end) };
}

export function isSurelyDelivered(world: World, way: Way, trip: Trip): boolean {
  return surelyDelivered(world, pinned(way, trip), trip) !== undefined;
}

/** Whether, in `world`, the packet that a trip sends may end up where that trip does. */
export function mayBeDelivered(world: World, way: Way, trip: Trip): boolean {
  const arrival = packetAt(trip, way.leg);
  return [...waysOf(world, boxOf(trip))].some((rival) => {
    const rivalTrip = tripOn(world, rival, trip, arrival);
    return rivalTrip && passageOn(rival, rivalTrip);
  });
}
