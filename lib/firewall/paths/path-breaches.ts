import { unique } from '../../collections.ts';
import { boxOf, common, holds } from '../box.ts';
import { compareClauses, isOpenDefault } from '../clause.ts';
import { packetAt } from '../legs.ts';
import { decidedBy, type Search } from '../search.ts';
import { type Breaches, type Culprit, Tally } from '../tally.ts';
import { allowersOn } from './allowers.ts';
import { isSurelyDelivered } from './delivery.ts';
import { type Decider, deciderOf, flowAlong, type Journey } from './path-flow.ts';
import type { Ask, PathQuestion } from './path-question.ts';
import { carriersOf, hasRoute, type Remark, remarksOf, translationsOf, type Way } from './way.ts';

/** Once a flow is known to be broken, this many more ways are searched for other rules that break it. */
const MOST_WAYS_ONCE_BROKEN = 10_000;

function onRoute(part: Remark['part'], note: string): Culprit {
  return { key: `route ${part.id}`, kind: 'route', part, note };
}

/** A NAT rule that bypasses a firewall is more to blame than a default that allows. */
function allowerOf(way: Way, decider: Decider | undefined): Culprit {
  const bypass = translationsOf(way).find(({ bypasses }) => bypasses);
  if (bypass && (!decider || isOpenDefault(decider.clause))) {
    return onRoute(
      bypass.rewrite.part,
      `NAT rule ${bypass.rewrite.part.name} takes it past the firewall of ${bypass.bypasses}`,
    );
  }
  if (decider) return decider.clause;
  const [carrier] = carriersOf(way);
  return onRoute(carrier ?? { part: 'network', id: 'unguarded', name: 'its path' }, 'no firewall is on its path');
}

/** One packet for each rule that lets some of the traffic all the way through. None, unless `undecided`, is proof. */
export function allowedOnPaths(question: PathQuestion, newSearch: () => Search): Breaches {
  const { world } = question;
  const tally = new Tally();
  const routing = newSearch();
  let [undecided, spare] = [false, MOST_WAYS_ONCE_BROKEN];
  for (const ask of question.asks) {
    for (const way of question.openWays(ask, routing)) {
      if (tally.isEmpty ? !routing.step() : spare-- <= 0) break;
      for (const { decider, regions, goals } of allowersOn(way)) {
        const culprit = allowerOf(way, decider);
        if (tally.isSettled(culprit)) continue;
        const search = newSearch();
        const trip = search.findBest(regions, goals);
        undecided ||= search.undecided;
        if (!trip) continue;
        const isCertain = ask.isSure && isSurelyDelivered(world, way, trip);
        tally.add(culprit, flowAlong(world.catalog, 'allowed', { way, trip, isCertain }, decider));
      }
    }
  }
  return { breaches: tally.breaches, undecided: undecided || routing.undecided };
}

function stopperOf(journey: Journey): { culprit: Culprit; decider?: Decider } {
  const { way } = journey;
  const decider = hasRoute(way) ? deciderOf(journey, 'deny') : undefined;
  if (decider) return { culprit: decider.clause, decider };
  const [remark] = (['deny', 'may', 'assumed'] as const).flatMap((verdict) => remarksOf(way, verdict));
  if (!remark)
    return {
      culprit: onRoute({ part: 'network', id: 'ambiguous', name: 'its path' }, 'several networks have its address'),
    };
  return {
    culprit: onRoute(remark.part, remark.verdict === 'assumed' ? `it gets through only ${remark.note}` : remark.note),
  };
}

/** One packet for each rule or route that keeps some of the traffic from getting through by any way. */
export function deniedOnPaths(question: PathQuestion, newSearch: () => Search): Breaches {
  const { world } = question;
  const tally = new Tally();
  let undecided = false;
  const ask = (find: (search: Search) => unknown): void => {
    const search = newSearch();
    find(search);
    undecided ||= search.undecided;
  };

  /** Each of the distributed firewall's denies is asked about by itself, so that none hides behind another. */
  const findInRules = (one: Ask): void => {
    const region = question.regionOf(one);
    for (const check of (['in', 'out'] as const).flatMap((point) => world.workloadChecks(point, {}))) {
      const denies = check.stage.meeting(region, ({ action }) => action === 'deny').map(({ clause }) => clause);
      for (const clause of unique(denies).sort(compareClauses)) {
        if (tally.isSettled(clause)) continue;
        ask((search) => {
          const goal = { ...decidedBy(check.stage, clause), limits: clause.maybe };
          const packet = search.findBest([region], [goal], question.delivered(one, 'surely', search));
          const journey = packet && question.whyStopped(one, packet, search);
          if (journey) tally.add(clause, flowAlong(world.catalog, 'denied', journey, { check, clause }));
        });
      }
    }
  };
  const findTheRest = (one: Ask, search: Search): unknown => {
    const delivered = question.delivered(one, 'surely', search);
    return search.find([question.regionOf(one)], [], (packet, region) => {
      const known = delivered(packet, region);
      const journey = known ? undefined : question.whyStopped(one, packet, search);
      if (!journey) return known ?? boxOf(packet);
      const { culprit, decider } = stopperOf(journey);
      tally.add(culprit, flowAlong(world.catalog, 'denied', journey, decider));
      // The rest of the traffic that this culprit matches would only name it again.
      const { source, target } = question.spotsOf(one, packet);
      const near = { ...region, from: source?.points ?? region.from, to: target?.points ?? region.to };
      const seen = decider && packetAt(journey.trip, decider.check.leg);
      const matched = seen && decider.clause.maybe.find((box) => holds(box, seen) && holds(box, packet));
      return matched ? common(near, matched) : near;
    });
  };
  for (const one of question.asks) {
    if (!one.isSent) findInRules(one);
    ask((search) => findTheRest(one, search));
  }
  return { breaches: tally.breaches, undecided };
}
