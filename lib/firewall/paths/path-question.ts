import { type Box, box, boxOf, clearOf, holds, isFilled, type Packet, within } from '../box.ts';
import { boxAt, type Region, withoutRegion } from '../legs.ts';
import { has, intersect, overlaps, type Ranges, subtract, union } from '../ranges.ts';
import type { Search, Sieve } from '../search.ts';
import { isSurelyDelivered, passageOn, surelyDelivered } from './delivery.ts';
import { whyStopped } from './journeys.ts';
import type { Journey } from './path-flow.ts';
import type { Spot } from './spots.ts';
import { checksOf, hasRoute, passing, tripsMeant, type Way } from './way.ts';
import { type WayFilter, waysOf, waysTo } from './ways.ts';
import type { World } from './world.ts';

/** Some of the packets that a user asks about. */
export interface Ask {
  box: Box;
  /** `to` and `service` are what the packets are sent to. Otherwise they are where the packets end up. */
  isSent: boolean;
  /** If not, they are asked about only if something unknown turns out so. */
  isSure: boolean;
}

export interface Terms {
  sure: readonly Box[];
  doubtful: readonly Box[];
  /** The destinations that were named by address. Those that a gateway publishes mean traffic that is sent there. */
  addresses: Ranges;
  /** Those that name a destination. They are already left out of `sure` and `doubtful`. */
  exceptions: readonly Box[];
}

/** A user's question about traffic, put to a model that has paths. */
export class PathQuestion {
  readonly world: World;
  readonly asks: readonly Ask[];
  readonly #exceptions: readonly Box[];
  /** A subnet or `any` means the workloads there, where it has some. */
  readonly #skipsVacant: boolean;

  constructor(world: World, { sure, doubtful, addresses, exceptions }: Terms) {
    const { spots, catalog } = world;
    const asksOf = (boxes: readonly Box[], isSure: boolean): Ask[] =>
      within(spots.traffic.anyone, boxes).flatMap((one) => {
        const published = spots.publishedIn(one.to);
        return [
          { box: { ...one, to: subtract(one.to, published) }, isSent: false, isSure },
          { box: { ...one, to: intersect(published, addresses) }, isSent: true, isSure },
        ].filter((ask) => isFilled(ask.box));
      });
    this.world = world;
    this.asks = [...asksOf(sure, true), ...asksOf(doubtful, false)];
    this.#exceptions = exceptions;
    this.#skipsVacant = this.asks.some((ask) => overlaps(ask.box.to, catalog.line.listed));
  }

  /** Whether any of the traffic touches the platform. */
  get hasWays(): boolean {
    return this.asks.some((ask) => !this.ways(ask).next().done);
  }

  /** Whether neither end of any of the traffic is on a known network, or behind NAT. */
  get isUnplaced(): boolean {
    const { spots, layout } = this.world;
    return this.asks.every(
      ({ box: { from, to } }) =>
        [...spots.sources(from), ...spots.targets(to)].every(
          ({ kind }) => kind !== 'network' && kind !== 'published',
        ) && !layout.results.meeting(box({ to })).some(({ rewrite }) => rewrite.gives.to),
    );
  }

  *ways({ box: asked, isSent }: Pick<Ask, 'box' | 'isSent'>, mayPass?: WayFilter['mayPass']): Generator<Way> {
    const filter = { mayPass, skipsVacant: this.#skipsVacant };
    const { world } = this;
    const all = isSent ? waysOf(world, asked, filter) : waysTo(world, asked, world.spots.traffic.anyone, filter);
    for (const way of all) {
      if (way.leg.to === undefined) yield way;
      else for (const region of this.#besideExceptions(way, isSent)) yield { ...way, region };
    }
  }

  /** The ways on which some packet may get through. */
  *openWays(ask: Ask, search: Search): Generator<Way> {
    const mayPass = (way: Way): boolean =>
      hasRoute(way) && search.find([way.region], passing(checksOf(way))) !== undefined;
    for (const way of this.ways(ask, mayPass)) {
      if (search.undecided) return;
      if (hasRoute(way)) yield way;
    }
  }

  /** A trip that may get through, for each way that has one. */
  *allowed(search: Search): Generator<Journey> {
    for (const ask of this.asks) {
      for (const way of this.openWays(ask, search)) {
        const trip = search.findBest([way.region], passing(checksOf(way)));
        if (trip) yield { way, trip, isCertain: ask.isSure && isSurelyDelivered(this.world, way, trip) };
      }
    }
  }

  /** The packets of an ask that someone can send and receive. */
  regionOf({ box: asked, isSent }: Ask): Box {
    const { world } = this;
    const targets = world.spots
      .targets(asked.to)
      .map((spot) => (this.#skipsVacant && !isSent ? world.occupied(spot) : spot));
    const [from, to] = [world.spots.sources(asked.from), targets].map((all) => union(all.map(({ points }) => points)));
    return { ...asked, from: from as Ranges, to: to as Ranges };
  }

  spotsOf({ box: asked }: Ask, packet: Packet): { source?: Spot; target?: Spot } {
    const { spots } = this.world;
    return {
      source: spots.sources(asked.from).find(({ points }) => has(points, packet.from)),
      target: spots.targets(asked.to).find(({ points }) => has(points, packet.to)),
    };
  }

  /** Rejects the packets of an ask that some way delivers: `surely`, or if the unknowns turn out well. */
  delivered(ask: Ask, how: 'surely' | 'maybe', search: Search): Sieve {
    const { world } = this;
    return (packet, region) => {
      const { source, target } = this.spotsOf(ask, packet);
      if (!source || !target) return undefined;
      const near = { ...region, from: intersect(region.from, source.points), to: intersect(region.to, target.points) };
      const ways = [...this.ways({ ...ask, box: near })];
      const asked = ways.map((way) => askedOf(ask, way, way.region));
      // A packet that has no way at all never touches the platform, so the question is not about it.
      if (!asked.some((one) => holds(one, packet)))
        return asked.reduce((left, one) => clearOf(left, one, packet), near);
      for (const way of ways) {
        const trip =
          hasRoute(way) && search.findBest([tripsMeant(way, boxOf(packet), ask.isSent)], passing(checksOf(way)));
        const around = trip && (how === 'surely' ? surelyDelivered(world, way, trip) : passageOn(way, trip)?.around);
        if (around) return askedOf(ask, way, around);
      }
      return undefined;
    };
  }

  /** For a packet of an ask that is not surely delivered. */
  whyStopped(ask: Ask, packet: Packet, search: Search): Journey | undefined {
    const journey = whyStopped(this.ways({ ...ask, box: boxOf(packet) }), search);
    const isCertain = ask.isSure && !this.delivered(ask, 'maybe', search)(packet, boxOf(packet));
    return journey && { ...journey, isCertain };
  }

  /** An exception that names the public address, or the workload behind it, counts whichever the question names. */
  #besideExceptions(way: Way, isSent: boolean): Region[] {
    return this.#exceptions.reduce<Region[]>(
      (left, one) => left.flatMap((region) => withoutRegion(region, tripsMeant(way, one, !isSent))),
      [way.region],
    );
  }
}

/** How an ask describes some trips of a way. */
export function askedOf({ isSent }: Pick<Ask, 'isSent'>, way: Way, region: Region): Box {
  return isSent ? boxAt(region, {}) : { ...boxAt(region, way.leg), from: region.from };
}
