import type { Flow } from '../../findings/schema.ts';
import { within } from '../box.ts';
import type { Nat } from '../model.ts';
import { contains } from '../ranges.ts';
import type { Goal, Search } from '../search.ts';
import { EVERY_TCP_PORT } from '../service-line.ts';
import { isSurelyDelivered } from './delivery.ts';
import { bestOf } from './journeys.ts';
import { deciderOf, flowAlong, type Journey } from './path-flow.ts';
import { rewritesOf } from './rewrites.ts';
import { sendersIn } from './senders.ts';
import { checksOf, hasRoute, passing, translationsOf } from './way.ts';
import { sentAs, waysOf } from './ways.ts';
import type { World } from './world.ts';

export interface Bypass {
  /** A packet that the gateway's rules would have denied. */
  flow: Flow;
  /** It comes from outside, and nothing else surely stops it. */
  getsIn: boolean;
}

/** Whether a NAT rule takes every port past its gateway's firewall, which would otherwise deny some of them. */
export function bypassBy(world: World, nat: Nat, search: Search): Bypass | undefined {
  if (nat.firewallSees !== 'nothing' || !world.stagesOf(nat.gateway)?.firewall.enabled) return undefined;
  const everyPort = rewritesOf(nat, world.catalog).filter(
    ({ list, gives, box }) => list === 'inbound' && gives.to && contains(box.service, EVERY_TCP_PORT),
  );
  const sent = everyPort.flatMap(({ box }) => sentAs(world, box));

  function* skipping(from: 'outside' | 'inside', isOpen: boolean): Generator<Journey> {
    const { traffic, isSource } = sendersIn(world, from);
    for (const way of within(traffic, sent).flatMap((one) => [...waysOf(world, one, { isSource })])) {
      const step = translationsOf(way).find(({ rewrite, bypasses }) => rewrite.part === nat && bypasses);
      if (!step || (isOpen && !hasRoute(way))) continue;
      const skipped = world.gatewayChecks({ id: nat.gateway }, 'in', step.leg);
      const denied = skipped.map(
        ({ stage, leg }): Goal => ({ stage, leg, accepts: ({ action, kind }) => action === 'deny' && kind === 'rule' }),
      );
      const trip = search.findBest([way.region], [...denied, ...(isOpen ? passing(checksOf(way)) : [])]);
      if (trip) yield { way, trip, isCertain: !isOpen || isSurelyDelivered(world, way, trip) };
    }
  }
  const open = bestOf(skipping('outside', true), ({ isCertain }) => isCertain);
  const isForOutside = within(world.spots.traffic.outside, sent).length > 0;
  const journey = open ?? bestOf(skipping(isForOutside ? 'outside' : 'inside', false), () => true);
  return (
    journey && {
      flow: flowAlong(world.catalog, 'allowed', journey, open && deciderOf(journey, 'allow')),
      getsIn: !!open,
    }
  );
}
