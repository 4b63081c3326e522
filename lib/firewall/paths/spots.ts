import { cached, groupBy } from '../../collections.ts';
import { type Box, box } from '../box.ts';
import type { Firewall, Gateway, Network } from '../model.ts';
import { intersect, type Ranges, subtract, union } from '../ranges.ts';
import { trafficBetween } from '../zones.ts';
import type { Layout, NetworkRow } from './layout.ts';

/** Endpoints that are routed alike. */
export interface Spot {
  /**
   * - `network`: on the platform's networks. Without a gateway, they are isolated or on a VLAN.
   * - `published`: addresses of a gateway's NAT rules and balancers.
   * - `unknown`: workloads that are on no known network.
   * - `link-local`: addresses that no router forwards.
   * - `beyond`: machines that are not the platform's.
   */
  kind: 'network' | 'published' | 'unknown' | 'link-local' | 'beyond';
  points: Ranges;
  gateway?: Gateway;
  advertised?: Network['advertised'];
  /** Only for one that is isolated, filtered or remote. The other networks of a gateway share a spot. */
  network?: Network;
}

const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];

function filled(spots: readonly Spot[]): Spot[] {
  return spots.filter(({ points }) => points.length > 0);
}

function pointsOf(spots: readonly { points: Ranges }[]): Ranges {
  return union(spots.map(({ points }) => points));
}

/** Workloads first, as they make the best examples. */
function inOrder(spots: readonly Spot[]): Spot[] {
  return filled(spots).sort((a, b) => Number((a.points[0] as bigint) - (b.points[0] as bigint)));
}

/** Sorts endpoints by where they are. It costs as much as the networks and addresses that a set touches. */
export class Spots {
  /** All that can receive a packet. Where workloads cannot be listed, each internal address counts as one. */
  readonly machines: Ranges;
  /** The packets that can exist, by who sends them. `others` are neither outside nor listed workloads. */
  readonly traffic: Record<'outside' | 'workloads' | 'others' | 'anyone', readonly Box[]>;
  readonly #layout: Layout;
  readonly #mayBeWorkloads: Ranges;
  readonly #sources: WeakMap<Ranges, Spot[]>;
  readonly #targets = new WeakMap<Ranges, Spot[]>();

  /** `twin` has the same networks. */
  constructor(layout: Layout, distributed: readonly Firewall[], twin?: Spots) {
    const { listed, bare, outside, unlisted } = layout.catalog.line;
    const hasUnlisted = distributed.some(({ unlistedWorkloads }) => unlistedWorkloads);
    this.#layout = layout;
    this.machines = twin?.machines ?? union(hasUnlisted ? [listed, outside, unlisted] : [listed, bare]);
    const anyone = union([this.machines, bare]);
    const from = (senders: Ranges): Box[] => trafficBetween(layout.catalog.line, [[senders, this.machines]]);
    this.traffic = twin?.traffic ?? {
      outside: from(outside),
      workloads: from(listed),
      others: from(subtract(anyone, union([listed, outside]))),
      anyone: from(anyone),
    };
    this.#mayBeWorkloads = hasUnlisted && !layout.hasNetworks ? union([listed, unlisted]) : listed;
    this.#sources = twin ? twin.#sources : new WeakMap();
  }

  /** Where senders are. Spots overlap only where two networks have one address, and nothing says whose it is. */
  sources(set: Ranges): Spot[] {
    return cached(this.#sources, set, () => {
      const { line } = this.#layout.catalog;
      const linkLocal = intersect(set, line.ofAddresses(LINK_LOCAL));
      const routed = subtract(set, linkLocal);
      const { spots, taken } = this.#onNetworks(routed);
      const rest = subtract(routed, taken);
      const unknown = intersect(rest, this.#mayBeWorkloads);
      return inOrder([
        ...spots,
        { kind: 'unknown', points: unknown },
        { kind: 'link-local', points: linkLocal },
        { kind: 'beyond', points: subtract(rest, unknown) },
      ]);
    });
  }

  /** Where packets for these addresses are taken. Of two routes to one address, the one that is advertised wins. */
  targets(set: Ranges): Spot[] {
    return cached(this.#targets, set, () => this.targetsFrom(set, undefined));
  }

  /** The same, for packets that are at a gateway: what is connected to it needs no advertising. */
  targetsFrom(set: Ranges, gateway: Gateway | undefined): Spot[] {
    const places = this.sources(set);
    const published = this.#published(set, places);
    if (places.length === 1 && published.length === 0) return places;
    const taken = subtract(pointsOf(published), this.#layout.catalog.line.listed);
    const spots = [...places.map((spot) => ({ ...spot, points: subtract(spot.points, taken) })), ...published];
    const rankOf = (spot: Spot): number => {
      if (gateway && spot.gateway === gateway) return 0;
      return this.#isCutOff(spot) ? 2 : Number(spot.advertised === 'maybe');
    };
    const betterThan = [0, 1, 2].map((rank) => pointsOf(spots.filter((spot) => rankOf(spot) < rank)));
    return inOrder(
      spots.map((spot) => ({ ...spot, points: subtract(spot.points, betterThan[rankOf(spot)] as Ranges) })),
    );
  }

  /** The addresses in a set that gateways answer for, and that are no workload's. */
  publishedIn(set: Ranges): Ranges {
    const all = union(this.#layout.published.meeting(box({ to: set })).map((row) => row.box.to));
    return subtract(intersect(set, all), this.#layout.catalog.line.listed);
  }

  #isCutOff({ advertised, network, gateway }: Spot): boolean {
    const isUnplugged = this.#layout.chainOf(gateway).at(-1)?.uplink === 'nothing';
    return advertised === 'no' || network?.link === 'nothing' || isUnplugged;
  }

  #onNetworks(set: Ranges): { spots: Spot[]; taken: Ranges } {
    const layout = this.#layout;
    const rows = layout.networks.meeting(box({ to: set }));
    const connected = union(rows.flatMap(({ part, box }) => (part.remote || part.link === 'nothing' ? [] : [box.to])));
    const claimed = union(rows.map(({ box, attached }) => intersect(box.to, attached)));
    const pointsOn = ({ part, box, attached }: NetworkRow): Ranges => {
      const asked = intersect(intersect(box.to, set), this.machines);
      const own = subtract(asked, subtract(intersect(asked, claimed), attached));
      if (part.remote) return subtract(own, connected);
      // On a VLAN, what is no workload is just another machine beyond the platform.
      return part.link === 'nothing' || layout.gatewayAt(part.link) ? own : subtract(own, layout.catalog.line.bare);
    };
    const isApart = ({ link, filtered, remote }: Network): boolean => link === 'nothing' || !!filtered || !!remote;
    const alike = groupBy(rows, ({ part }) => (isApart(part) ? part : JSON.stringify([part.link, part.advertised])));
    const spots = [...alike.values()].map((same): Spot => {
      const { part } = same[0] as NetworkRow;
      const where = { gateway: layout.gatewayAt(part.link), advertised: part.advertised };
      return {
        kind: 'network',
        points: union(same.map(pointsOn)),
        ...where,
        network: isApart(part) ? part : undefined,
      };
    });
    const onGateways = rows.flatMap(({ part, box }) => (layout.gatewayAt(part.link) ? [box.to] : []));
    return { spots, taken: union([pointsOf(spots), ...onGateways]) };
  }

  /** One spot for each address or range. One that lies in a subnet of its own gateway also has that subnet's route. */
  #published(set: Ranges, places: readonly Spot[]): Spot[] {
    const networksOf = groupBy(places, ({ gateway }) => gateway);
    const rows = this.#layout.published.meeting(box({ to: set }));
    const alike = groupBy(rows, ({ part, box }) => `${part.gateway} ${part.advertised} ${box.to}`);
    return [...alike.values()].flatMap(([row]) => {
      const gateway = row && this.#layout.gateway(row.part.gateway);
      if (!row || !gateway) return [];
      const points = intersect(intersect(row.box.to, set), this.machines);
      const own: Spot = { kind: 'published', points, gateway, advertised: row.part.advertised };
      const subnets = own.advertised ? (networksOf.get(gateway) ?? []).filter((one) => one.advertised !== 'no') : [];
      return filled([
        own,
        ...subnets.map((one) => ({ ...own, advertised: one.advertised, points: intersect(points, one.points) })),
      ]);
    });
  }
}
