import { unique } from '../../collections.ts';
import { common, except, merged } from '../box.ts';
import type { Leg } from '../legs.ts';
import type { Gateway, Nat } from '../model.ts';
import type { Rewrite } from './rewrites.ts';
import { arriving, narrowedWay, remarked, translated, type Way, withSteps } from './way.ts';
import type { World } from './world.ts';

// What one gateway does to a packet: its NAT rules, its firewall and its balancers.

/** A way after a gateway's NAT, with the rule that matched, if one did. */
export interface Crossed {
  way: Way;
  rewrite?: Rewrite;
}

function natOf({ part }: Rewrite): Nat {
  return part as Nat;
}

function compareRank(a: Rewrite, b: Rewrite): number {
  const [one, other] = [natOf(a).order, natOf(b).order];
  return one[0] - other[0] || one[1] - other[1];
}

function assuming(way: Way, holds: 'if' | 'unless', { part, conditions }: Rewrite): Way {
  return remarked(way, 'assumed', part, `${holds} it meets ${conditions.join(' and ')}`);
}

/** Splits a way by the NAT rule that is first to match. The packets that none matches come last. */
function* byFirstMatch(
  { layout }: World,
  way: Way,
  gateway: Gateway,
  list: 'inbound' | 'outbound',
): Generator<Crossed> {
  const packets = arriving(way);
  const matches = layout.rewrites.meeting(packets, `${list} ${gateway.id}`);
  const isSure = ({ conditions }: Rewrite): boolean => conditions.length === 0;
  function* besides(region: typeof packets, earlier: readonly Rewrite[]): Generator<Way> {
    const holes = merged(earlier.filter(isSure).map(({ box }) => box));
    const doubtful = earlier.filter((one) => !isSure(one));
    for (const piece of except([region], holes)) {
      yield doubtful.reduce((next, one) => assuming(next, 'unless', one), narrowedWay(way, piece));
    }
  }

  for (const rewrite of matches) {
    const region = common(packets, rewrite.box);
    const nearby = matches.length > 1 ? layout.rewrites.meeting(region, `${list} ${gateway.id}`) : [];
    const rivals = nearby.filter(({ part }) => part !== rewrite.part);
    const tied = unique(rivals.filter((rival) => compareRank(rival, rewrite) === 0).map(({ part }) => part.name));
    for (let next of besides(
      region,
      rivals.filter((rival) => compareRank(rival, rewrite) < 0),
    )) {
      if (!isSure(rewrite)) next = assuming(next, 'if', rewrite);
      for (const name of tied)
        next = remarked(next, 'assumed', rewrite.part, `if it comes before ${name}, which has the same priority`);
      yield { way: next, rewrite };
    }
  }
  for (const rest of besides(packets, matches)) yield { way: rest };
}

/** The legs that a gateway's firewall may judge, given the rule that matched. `undefined` is a bypass. */
function legsJudged(rewrite: Rewrite, before: Leg, after: Leg): [note: string, leg: Leg | undefined][] {
  const [external, internal] = rewrite.list === 'inbound' ? [before, after] : [after, before];
  const legsOf = (name: string, own: Leg, other: Leg): [string, Leg][] => {
    const plain: [string, Leg] = [`the firewall judges the ${name} address`, own];
    if (own.service === other.service) return [plain];
    // No source says whether the port goes with the address.
    return [plain, [`${plain[0]} with the other side's port`, { ...own, service: other.service }]];
  };
  const legs = {
    nothing: [['it bypasses the firewall', undefined]] as [string, undefined][],
    internal: legsOf('internal', internal, external),
    external: legsOf('external', external, internal),
  };
  const { firewallSees } = natOf(rewrite);
  if (firewallSees !== 'unknown') return legs[firewallSees];
  return [...legs.internal, ...((rewrite.gives.from ?? rewrite.gives.to) ? legs.external : []), ...legs.nothing];
}

/** Takes a way across a gateway's uplink, through its NAT and its firewall. */
export function* cross(world: World, start: Way, gateway: Gateway, direction: 'in' | 'out'): Generator<Crossed> {
  const own = world.stagesOf(gateway.id)?.firewall;
  const firewall = own?.absent ? undefined : own;
  const linked =
    gateway.uplink === 'nothing'
      ? remarked(start, 'deny', gateway, `no route, as ${gateway.name} has no uplink`)
      : start;
  const checked = (way: Way, leg: Leg): Way => withSteps(way, ...world.gatewayChecks(gateway, direction, leg));
  for (const { way, rewrite } of byFirstMatch(world, linked, gateway, direction === 'in' ? 'inbound' : 'outbound')) {
    if (!rewrite) {
      yield { way: checked(way, way.leg) };
      continue;
    }
    const after = translated(way, rewrite);
    const legs = legsJudged(rewrite, way.leg, after.leg);
    const mayFail = firewall?.enabled === false && (rewrite.gives.from ?? rewrite.gives.to);
    for (const [note, leg] of legs) {
      let next = leg ? checked(after, leg) : translated(way, rewrite, firewall && gateway.name);
      if (mayFail) next = remarked(next, 'may', gateway, 'NAT may not work while its firewall is off');
      yield { way: legs.length > 1 ? remarked(next, 'assumed', rewrite.part, `if ${note}`) : next, rewrite };
    }
  }
}

/** Applies a gateway's inbound NAT to a packet from behind that same gateway, which its firewall does not see. */
export function* hairpin(world: World, start: Way, gateway: Gateway): Generator<Crossed> {
  for (const { way, rewrite } of byFirstMatch(world, start, gateway, 'inbound')) {
    const note = 'the packet comes from behind the same gateway, which not every NAT rule supports';
    yield rewrite?.gives.to ? { way: remarked(translated(way, rewrite), 'may', rewrite.part, note), rewrite } : { way };
  }
}

/** A way for each pool that may take the packet, then those for the packets that no balancer takes. */
export function* balance({ layout }: World, way: Way, gateway: Gateway): Generator<Crossed> {
  const matches = layout.rewrites.meeting(arriving(way), `balanced ${gateway.id}`);
  for (const rewrite of matches) {
    const { part, box, conditions } = rewrite;
    const next = translated(narrowedWay(way, box), rewrite);
    yield {
      way: conditions.length > 0 ? remarked(next, 'may', part, `it depends on ${conditions.join(' and ')}`) : next,
      rewrite,
    };
  }
  for (const rest of except([arriving(way)], merged(matches.map(({ box }) => box))))
    yield { way: narrowedWay(way, rest) };
}
