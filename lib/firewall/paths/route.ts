import { box } from '../box.ts';
import type { Gateway } from '../model.ts';
import { intersect, subtract, union } from '../ranges.ts';
import { balance, type Crossed, cross, hairpin } from './crossing.ts';
import type { Spot } from './spots.ts';
import { arriving, narrowedWay, remarked, type Way, withSteps } from './way.ts';
import type { World } from './world.ts';

// Takes packets from one spot to another: up through the source's gateways, and down through the target's.

const DIRECT: Spot = { kind: 'beyond', points: [] };

function delivered(world: World, way: Way): Way {
  return withSteps(way, ...world.workloadChecks('in', way.leg));
}

function isolated(way: Way, { network }: Spot): Way | undefined {
  if (network?.link !== 'nothing') return undefined;
  return remarked(way, 'deny', network, `no route, as ${network.name} is connected to no gateway`);
}

/** The ways from `source` to `target`, given one that has left its source workload. */
export function* route(world: World, way: Way, source: Spot, target: Spot): Generator<Way> {
  const isOneNetwork = source.network && source.network === target.network;
  const cutOff = isolated(way, source) ?? isolated(way, target);
  if (source.kind === 'link-local' || target.kind === 'link-local') {
    if (source.kind === target.kind) yield delivered(world, way);
  } else if (source.kind === 'unknown' || target.kind === 'unknown') yield* wherever(world, way, source, target);
  else if (isOneNetwork) yield delivered(world, way);
  else if (cutOff && target.kind !== 'published') yield delivered(world, cutOff);
  else {
    const start = cutOff ?? way;
    const left = source.gateway && source.network?.filtered ? world.gatewayChecks(source.gateway, 'in', way.leg) : [];
    const [up, down] = [world.layout.chainOf(source.gateway), world.layout.chainOf(target.gateway)];
    const entered = down.filter((one) => !up.includes(one)).reverse();
    for (const next of ascend(
      world,
      withSteps(start, ...left),
      up.filter((one) => !down.includes(one)),
      source.advertised,
    )) {
      if (entered.length > 0 || target.kind !== 'published') yield* descend(world, next, entered, target);
      else
        yield* onwards(world, hairpin(world, next, target.gateway as Gateway), target.gateway as Gateway, [], target);
    }
  }
}

/** A workload on no known network may be beside the other end, beyond the gateways, or behind one that faces outside. */
function* wherever(world: World, way: Way, source: Spot, target: Spot): Generator<Way> {
  const other = source.kind === 'unknown' ? target : source;
  if (other.kind === 'unknown') return yield delivered(world, way);
  const beside: Spot = { ...other, kind: 'network' };
  const places: Spot[] =
    (other.gateway ?? other.network)
      ? [beside, DIRECT]
      : [DIRECT, ...world.layout.roots.map((gateway) => ({ ...beside, gateway, advertised: undefined }))];
  for (const place of places) {
    const where = place.gateway ?? place.network;
    const note = `if it is ${where ? `${where.part === 'gateway' ? 'behind' : 'on'} ${where.name}` : 'behind no gateway'}`;
    const next = remarked(
      way,
      'assumed',
      { part: 'network', id: 'unknown', name: 'a workload on no known network' },
      note,
    );
    yield* source.kind === 'unknown' ? route(world, next, place, target) : route(world, next, source, place);
  }
}

/** Leaves each gateway in turn. `advertised` says whether replies find their way back to the packet's source. */
export function* ascend(
  world: World,
  way: Way,
  [gateway, ...above]: readonly Gateway[],
  advertised: Spot['advertised'],
): Generator<Way> {
  if (!gateway) return yield way;
  for (const { way: next, rewrite } of cross(world, way, gateway, 'out')) {
    const note = `replies may have no route, as ${gateway.name} may not advertise the source`;
    const isLost = rewrite?.gives.from ? rewrite.part.advertised : advertised;
    yield* ascend(world, isLost ? remarked(next, 'may', gateway, note) : next, above, undefined);
  }
}

/** Enters each gateway in turn, and then reaches the target, unless NAT sends the packet elsewhere. */
export function* descend(
  world: World,
  way: Way,
  [gateway, ...below]: readonly Gateway[],
  target: Spot,
): Generator<Way> {
  if (!gateway) return yield* arrive(world, way, target);
  const advertised = below.length === 0 ? target.advertised : undefined;
  const routed = !advertised
    ? way
    : advertised === 'no'
      ? remarked(way, 'deny', gateway, `no route, as ${gateway.name} does not advertise the address`)
      : remarked(way, 'may', gateway, `${gateway.name} may not advertise the address`);
  yield* onwards(world, cross(world, routed, gateway, 'in'), gateway, below, target);
}

function* onwards(
  world: World,
  crossed: Iterable<Crossed>,
  gateway: Gateway,
  below: readonly Gateway[],
  target: Spot,
): Generator<Way> {
  for (const { way, rewrite } of crossed) {
    yield* rewrite?.gives.to
      ? forward(world, way, gateway, rewrite.list === 'inbound')
      : descend(world, way, below, target);
  }
}

function* arrive(world: World, way: Way, { kind, gateway, network }: Spot): Generator<Way> {
  if (kind !== 'published' || !gateway) {
    const checks = gateway && network?.filtered ? world.gatewayChecks(gateway, 'out', way.leg) : [];
    return yield delivered(world, withSteps(way, ...checks));
  }
  for (const { way: next, rewrite } of balance(world, way, gateway)) {
    if (rewrite) yield* forward(world, next, gateway, false);
    else {
      // A workload that has the address too is reached by a way of its own.
      const to = subtract(arriving(next).to, world.catalog.line.listed);
      const note = `no NAT rule or virtual server of ${gateway.name} takes it`;
      if (to.length > 0) yield remarked(narrowedWay(next, box({ to })), 'deny', gateway, note);
    }
  }
}

/** Goes on from a gateway that has just given the packet a new destination. After NAT, that may be its own balancer. */
function* forward(world: World, way: Way, gateway: Gateway, mayBalance: boolean): Generator<Way> {
  const { layout, spots } = world;
  const isBehind = (one: Gateway | undefined): boolean => layout.chainOf(one).includes(gateway);
  const to = intersect(arriving(way).to, spots.machines);
  // Tenants may use the same subnet. A gateway means its own, whether or not it advertises that.
  const ownRows = layout.networks.meeting(box({ to })).filter(({ part }) => isBehind(layout.gatewayAt(part.link)));
  const own = union(ownRows.map((row) => row.box.to));
  for (const target of spots.targetsFrom(to, gateway)) {
    const isHere = isBehind(target.gateway);
    const points = isHere ? target.points : subtract(target.points, own);
    if (points.length === 0 || target.kind === 'link-local') continue;
    const next = narrowedWay(way, box({ to: points }));
    const chain = layout.chainOf(target.gateway);
    if (isHere && (target.kind !== 'published' || target.gateway !== gateway || mayBalance)) {
      yield* descend(world, next, chain.slice(0, chain.indexOf(gateway)).reverse(), target);
    } else if (target.kind === 'unknown' || target.kind === 'beyond') yield delivered(world, next);
    else {
      const note = `it sends the packet on to an address that is not behind ${gateway.name}, by a way that is not followed`;
      yield delivered(world, isolated(next, target) ?? remarked(next, 'may', gateway, note));
    }
  }
}
