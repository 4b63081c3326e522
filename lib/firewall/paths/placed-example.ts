import type { Flow } from '../../findings/schema.ts';
import { type Box, box, boxOf, within } from '../box.ts';
import type { Example } from '../example.ts';
import { has } from '../ranges.ts';
import { decidedBy, type Goal, type Search } from '../search.ts';
import { isSurelyDelivered, passageOn } from './delivery.ts';
import { bestOf } from './journeys.ts';
import { flowAlong, type Journey } from './path-flow.ts';
import { sendersIn } from './senders.ts';
import { type Check, checksOf, hasRoute, passing } from './way.ts';
import { type WayFilter, waysThrough } from './ways.ts';
import type { World } from './world.ts';

/**
 * Follows a packet that one firewall allows along its path. If it comes from outside and is stopped on the way, another
 * that the same rule allows and that gets all the way in is shown in its place. Nothing if no path takes it through
 * that firewall, or its ends do not exist yet.
 */
export function placedExample(world: World, example: Example, search: Search): Flow | undefined {
  const { packet, firewall, decider, isCertain } = example;
  const stage = firewall && world.stagesOf(firewall.id)?.stages[0];
  if (!stage) return undefined;
  const entering = { firewall, stage, at: 0 };
  const isOpen = ({ way, trip }: Journey): boolean => passageOn(way, trip) !== undefined;

  function* journeys(
    seen: Box,
    traffic: readonly Box[],
    own: readonly Goal[],
    filter: WayFilter,
  ): Generator<Journey & { check: Check }> {
    for (const [way, check] of waysThrough(world, entering, seen, traffic, filter)) {
      const goals = [...own.map((goal) => ({ ...goal, leg: check.leg })), ...passing(checksOf(way))];
      const trip = search.findBest([way.region], goals) ?? (own.length > 0 ? undefined : search.sample(way.region));
      if (trip && (own.length === 0 || hasRoute(way))) yield { way, trip, isCertain, check };
    }
  }
  function* othersGettingIn(): ReturnType<typeof journeys> {
    const clause = decider && stage?.clause(decider.key);
    if (!stage || !clause || !has(world.catalog.line.outside, packet.from)) return;
    const { traffic, isSource } = sendersIn(world, 'outside');
    for (const seen of clause.maybe)
      yield* journeys(seen, traffic, [decidedBy(stage, clause)], { isSource, skipsVacant: true });
  }

  const itself = [
    ...journeys(boxOf(packet), within(world.spots.traffic.anyone, [box({ from: boxOf(packet).from })]), [], {}),
  ];
  const best = itself.find(isOpen) ?? bestOf(othersGettingIn(), isOpen) ?? bestOf(itself, ({ way }) => hasRoute(way));
  if (!best) return undefined;
  const journey = { ...best, isCertain: isCertain && (!isOpen(best) || isSurelyDelivered(world, best.way, best.trip)) };
  return {
    ...flowAlong(world.catalog, 'allowed', journey, decider && { check: best.check, clause: decider }),
    ...(firewall.kind === 'gateway' && { gateway: firewall.name }),
  };
}
