import { isDeepStrictEqual } from 'node:util';
import { type Box, box, merged } from '../box.ts';
import type { Gateway, Network } from '../model.ts';
import type { PathPart } from '../path-model.ts';
import { type Ranges, subtract, union } from '../ranges.ts';
import type { Search } from '../search.ts';
import { networkRowOf, publishedBy } from './layout.ts';
import { rewritesOf } from './rewrites.ts';
import { whereSourceMatters } from './source-changes.ts';
import type { Worlds } from './world.ts';

// Which packets a change to a gateway, network, NAT rule or balancer can bear on, so that only those are followed.

/** A gateway, network, NAT rule or balancer on each side of a patch that has it. */
export type Versions<Kind extends PathPart = PathPart> = Partial<Record<keyof Worlds, Kind>>;

const SIDES = ['live', 'undone'] as const;

function movedByNetwork({ live: world }: Worlds, versions: Versions<Network>): Ranges {
  const [live, undone] = SIDES.map((side) => versions[side] && networkRowOf(versions[side], world.catalog));
  const routing = (one?: Network): unknown => one && [one.link, one.advertised, one.filtered, one.remote];
  const differing = (a: Ranges = [], b: Ranges = []): Ranges => union([subtract(a, b), subtract(b, a)]);
  const moved = isDeepStrictEqual(routing(versions.live), routing(versions.undone))
    ? union([differing(live?.box.to, undone?.box.to), differing(live?.attached, undone?.attached)])
    : union([live?.box.to ?? [], undone?.box.to ?? []]);
  // An address at which there is no workload neither sends nor receives.
  const isForWorkloads = world.distributed.length > 0 && !(versions.live ?? versions.undone)?.remote;
  return isForWorkloads ? subtract(moved, world.catalog.line.bare) : moved;
}

function movedByGateway(worlds: Worlds, versions: Versions<Gateway>): Ranges {
  if (isDeepStrictEqual(versions.live?.uplink, versions.undone?.uplink)) return [];
  return union(SIDES.map((side) => (versions[side] ? worlds[side].layout.behind(versions[side]) : [])));
}

/** Rules that share a public address share its route, so one that advertises it opens the others' ports too. */
export function reroutedBy(worlds: Worlds, versions: Versions): Ranges {
  const texts = Object.values(versions).flatMap((one) =>
    one.part === 'nat' || one.part === 'balancer' ? publishedBy(one) : [],
  );
  const addresses = worlds.live.catalog.line.ofAddresses(texts);
  const [live = [], undone = []] = SIDES.map((side) =>
    worlds[side].spots
      .targets(addresses)
      .flatMap(({ kind, advertised = 'yes' }) => (kind === 'published' ? advertised : [])),
  );
  return live.length > 0 && undone.length > 0 && live.join() !== undone.join() ? addresses : [];
}

/** The packets whose way the change can alter, as they are where they meet it. `side` is the one that must let them through. */
export function touchedBy(
  worlds: Worlds,
  versions: Versions,
  { side, from }: { side: keyof Worlds; from: string },
  search: Search,
): readonly Box[] {
  const { part } = (versions.live ?? versions.undone) as PathPart;
  if (part === 'network' || part === 'gateway') {
    const moved =
      part === 'network'
        ? movedByNetwork(worlds, versions as Versions<Network>)
        : movedByGateway(worlds, versions as Versions<Gateway>);
    return moved.length > 0 ? [box({ to: moved }), box({ from: moved })] : [];
  }
  const rewrites = SIDES.flatMap((one) => {
    const version = versions[one];
    return version?.part === 'nat' || version?.part === 'balancer' ? rewritesOf(version, worlds[one].catalog) : [];
  });
  const [world, other] = side === 'live' ? [worlds.live, worlds.undone] : [worlds.undone, worlds.live];
  return merged(
    rewrites
      .filter(({ list }) => list !== 'outbound' || from !== 'outside')
      .flatMap((rewrite) =>
        rewrite.list === 'outbound' ? whereSourceMatters(world, other, rewrite, search) : rewrite.box,
      ),
  );
}
