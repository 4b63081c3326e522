import { boxOf } from '../box.ts';
import type { Trip } from '../legs.ts';
import type { Search } from '../search.ts';
import { passageOn } from './delivery.ts';
import { decidersAt, type Journey } from './path-flow.ts';
import { checksOf, hasRoute, type Way } from './way.ts';
import { waysOf } from './ways.ts';
import type { World } from './world.ts';

/** Once a search has an example, it looks at this many more for a better one. */
const MOST_RUNNERS_UP = 20;

/** The first that is good, or else the first. */
export function bestOf<T>(candidates: Iterable<T>, isGood: (candidate: T) => boolean): T | undefined {
  let first: T | undefined;
  let tried = 0;
  for (const candidate of candidates) {
    if (isGood(candidate)) return candidate;
    first ??= candidate;
    if (++tried > MOST_RUNNERS_UP) break;
  }
  return first;
}

/** How far a trip is from getting through. A missing route counts for most, since no rule could cure it. */
function obstaclesOn({ way, trip }: Journey): number {
  const denials = checksOf(way).filter((check) => decidersAt(check, trip).every(({ action }) => action === 'deny'));
  return denials.length + (hasRoute(way) ? 0 : 100);
}

/** Of the ways of one packet that does not surely get through, the one that best shows why. */
export function whyStopped(ways: Iterable<Way>, search: Search): Journey | undefined {
  const journeys = [...ways].flatMap((way) => {
    const trip = search.sample(way.region);
    return trip ? { way, trip, isCertain: true } : [];
  });
  const stopped = journeys.filter(({ way, trip }) => !passageOn(way, trip)?.isSure);
  const [nearest] = (stopped.length > 0 ? stopped : journeys).sort((a, b) => obstaclesOn(a) - obstaclesOn(b));
  return nearest && { ...nearest, isCertain: journeys.every(({ way, trip }) => !passageOn(way, trip)) };
}

/** What becomes in `world` of the packet that a trip of another world sends, if it is stopped there. */
export function stoppedIn(world: World, trip: Trip, search: Search): Journey | null {
  const journey = whyStopped(waysOf(world, boxOf(trip)), search);
  return journey && !passageOn(journey.way, journey.trip)?.isSure ? journey : null;
}
