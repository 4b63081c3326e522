import { type Box, box, boxAround, except, within } from '../box.ts';
import { boxAt, narrowedAt, type Trip } from '../legs.ts';
import type { Gateway } from '../model.ts';
import { contains, intersect, overlaps, type Ranges, union } from '../ranges.ts';
import type { Search } from '../search.ts';
import type { Match } from '../stage.ts';
import { passageOn, tripOn } from './delivery.ts';
import { followsFrom, sharedSteps } from './other-world.ts';
import type { Rewrite } from './rewrites.ts';
import { ascend } from './route.ts';
import { arriving, type Check, checksOf, hasRoute, passing, type Way, wayFrom, withSteps } from './way.ts';
import type { World } from './world.ts';

// A rule that translates sources matches traffic to anywhere. Following it to each of thousands of destinations, for
// each of hundreds of such rules, would list all pairs. This narrows the destinations first.

const MOST_BOXES = 200;

/** The ways of some packets as far as the gateway's uplink. */
function leaving(world: World, gateway: Gateway, packets: Box): Way[] {
  return world.spots.sources(packets.from).flatMap(({ points, advertised, gateway: own }) => {
    const start = withSteps(wayFrom({ ...packets, from: points }), ...world.workloadChecks('out', {}));
    return [...ascend(world, start, [gateway], own === gateway ? advertised : undefined)];
  });
}

/** Whether any packet may get out by `ways` that does not by `rivals`. */
function getsFurther(ways: readonly Way[], rivals: readonly Way[], other: World, search: Search): boolean {
  return ways.filter(hasRoute).some((way) => {
    const sieve = (trip: Trip): Way['region'] | undefined => {
      for (const rival of rivals.filter((one) => followsFrom(way, one))) {
        const rivalTrip = tripOn(other, rival, trip, trip);
        const passage = rivalTrip && passageOn(rival, rivalTrip, sharedSteps(way, trip));
        if (passage?.isSure) return narrowedAt(way.region, {}, boxAt(passage.around, {}));
      }
      return undefined;
    };
    return search.find([way.region], passing(checksOf(way)), sieve);
  });
}

/** What later rules match that can favour a packet from `own` over one from `rival`. */
function favouring(world: World, gateway: Gateway, own: Ranges, rival: Ranges, packets: Box): Box[] {
  const { layout } = world;
  const above = layout.chainOf(gateway);
  const either = { ...box({}), from: union([own, rival]) };
  const singlesOut = (from: Ranges, some: Ranges, others: Ranges): boolean =>
    overlaps(from, some) && !contains(from, others);
  const favours = ({ clause: { action, doubts }, box: { from } }: Match): boolean =>
    doubts.length > 0 ||
    (action !== 'deny' && singlesOut(from, own, rival)) ||
    (action !== 'allow' && singlesOut(from, rival, own));
  const inRulesOf = (checks: readonly Check[]): Box[] =>
    checks.flatMap(({ stage }) => stage.meeting(either, () => true).filter(favours)).map((match) => match.box);
  const singlingOut = (rows: readonly Rewrite[]): Box[] =>
    rows.map((row) => row.box).filter(({ from }) => !contains(from, either.from));
  const ofGateways = layout.gateways.flatMap((other) => {
    const at = (direction: 'in' | 'out'): Box[] => inRulesOf(world.gatewayChecks(other, direction, {}));
    const behind = (): Box[] => [box({ to: layout.behind(other) })];
    const toFiltered = layout.hasFilteredNetwork(other) ? within(at('out'), behind()) : [];
    if (other === gateway) return toFiltered;
    if (above.includes(other)) {
      const outbound = singlingOut(layout.rewrites.meeting(either, `outbound ${other.id}`));
      return [...toFiltered, ...except([...at('out'), ...outbound], behind())];
    }
    const entering = at('in');
    return [...toFiltered, ...(entering.length > 0 ? within(entering, behind()) : [])];
  });
  const all = [
    ...inRulesOf(world.workloadChecks('in', {})),
    ...ofGateways,
    ...singlingOut(layout.selective.meeting(either)),
  ];
  return all.map((one) => ({ ...one, from: packets.from }));
}

/** Of the packets that `rewrite` matches, those that may get through in `world` and not in `other`, as later steps see them. */
export function whereSourceMatters(world: World, other: World, rewrite: Rewrite, search: Search): Box[] {
  const [gateway, counterpart] = [world, other].map(({ layout }) => layout.gateway(rewrite.part.gateway));
  if (!gateway || !counterpart) return [rewrite.box];
  const packets = { ...rewrite.box, from: intersect(rewrite.box.from, world.spots.machines) };
  const [ways, rivals] = [leaving(world, gateway, packets), leaving(other, counterpart, packets)];
  if (getsFurther(ways, rivals, other, search)) return [rewrite.box];
  const [own, rival] = [ways, rivals].map((all) => union(all.map((way) => arriving(way).from))) as [Ranges, Ranges];
  const boxes = favouring(world, gateway, own, rival, packets);
  return boxes.length > MOST_BOXES ? [boxAround(boxes)] : boxes;
}
