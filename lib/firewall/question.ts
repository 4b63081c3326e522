import { type Box, box, except, holds, type Packet, within } from './box.ts';
import type { FirewallEngine } from './engine.ts';
import { type Filter, verdictOn } from './filter.ts';
import type { Traffic } from './model.ts';
import { PathQuestion } from './paths/path-question.ts';
import { EVERYTHING, pointsIn, type Ranges, subtract, union } from './ranges.ts';
import type { Goal, Search } from './search.ts';
import { type End, resolveEnd } from './selectors.ts';

/** Traffic as a user describes it. What is left out is not narrowed. */
export interface Selection {
  from?: End | readonly End[];
  to?: End | readonly End[];
  service?: readonly Traffic[];
}

/** The packets that a user asks about. */
export interface Asked {
  sure: readonly Box[];
  /** These are asked about, or seen by the firewall, only if something unknown turns out so. */
  doubtful: readonly Box[];
}

export function endsIn(ends: Selection['from']): readonly End[] {
  return [ends ?? { kind: 'any' as const }].flat();
}

function boxesOf(engine: FirewallEngine, { from, to, service }: Selection): Record<'sure' | 'maybe', Box[]> {
  const resolved = (ends: Selection['from']): Record<'sure' | 'maybe', Ranges> => {
    const all = endsIn(ends).map((end) => resolveEnd(engine, end));
    return { sure: union(all.map(({ sure }) => sure)), maybe: union(all.map(({ maybe }) => maybe)) };
  };
  const [sources, destinations] = [resolved(from), resolved(to)];
  const services = engine.catalog.services(service ? { traffic: service } : 'any').sure;
  const boxes = (bound: 'sure' | 'maybe'): Box[] =>
    within(services, [box({ from: sources[bound], to: destinations[bound] })]);
  return { sure: boxes('sure'), maybe: boxes('maybe') };
}

/** Throws when a name does not stand for exactly one thing with a known address. */
export function askAbout(engine: FirewallEngine, selection: Selection, exceptions: readonly Selection[] = []): Asked {
  const all = boxesOf(engine, selection);
  const holes = exceptions.map((exception) => boxesOf(engine, exception));
  const sure = except(
    all.sure,
    holes.flatMap((hole) => hole.maybe),
  );
  return { sure, doubtful: except(all.maybe, [...holes.flatMap((hole) => hole.sure), ...sure]) };
}

export function narrowed({ sure, doubtful }: Asked, limits: readonly Box[]): Asked {
  return { sure: within(sure, limits), doubtful: within(doubtful, limits) };
}

/** A VM with no known address, such as one that is off, cannot be expected to get through. */
export function betweenAddresses({ catalog }: FirewallEngine, asked: Asked): Asked {
  const ends = catalog.endpoints({ addresses: ['0.0.0.0/0', '::/0'] }).sure;
  return narrowed(asked, [box({ from: ends, to: ends })]);
}

/**
 * The question as paths answer it, given what `askAbout` made of it. Nothing where the model has no paths, or none of
 * the traffic is known to take one: each firewall that may see it is then judged by itself.
 */
export function onPaths(
  engine: FirewallEngine,
  asked: Asked,
  { to }: Selection,
  exceptions: readonly Selection[] = [],
): PathQuestion | undefined {
  if (!engine.hasPaths) return undefined;
  const addressesIn = (ends: Selection['to']): Ranges =>
    engine.catalog.line.ofAddresses(endsIn(ends).flatMap((end) => (end.kind === 'address' ? end.name : [])));
  // `outside`, or a group, does not stand for a public address of the platform's own that happens to lie within it.
  const holes = exceptions.flatMap((exception) =>
    boxesOf(engine, exception)
      .sure.filter((hole) => hole.to !== EVERYTHING)
      .map((hole) => ({
        ...hole,
        to: subtract(hole.to, subtract(engine.world.spots.publishedIn(hole.to), addressesIn(exception.to))),
      })),
  );
  const question = new PathQuestion(engine.world, { ...asked, addresses: addressesIn(to), exceptions: holes });
  const hasOtherGateways = engine
    .partsOf('firewall')
    .some(({ kind, id }) => kind === 'gateway' && !engine.world.layout.gateway(id));
  return question.hasWays && !(hasOtherGateways && question.isUnplaced) ? question : undefined;
}

/** A firewall, and what it sees of the packets asked about. */
export interface SeenTraffic {
  filter: Filter;
  seen: Asked;
}

export function seenByEach(engine: FirewallEngine, { sure, doubtful }: Asked): SeenTraffic[] {
  const sightings = engine.filters.map((filter) => {
    const { zones } = filter;
    const plain = [...zones.fromOutside, ...zones.others];
    const unsure = zones.hasKnownNetworks ? [] : zones.doubtful;
    const seen = {
      sure: within(plain, sure),
      doubtful: [...within(unsure, sure), ...within([...plain, ...unsure], doubtful)],
    };
    return { filter, seen };
  });
  const search = engine.newSearch();
  return sightings.filter(({ seen }) => [...seen.sure, ...seen.doubtful].some((region) => search.sample(region)));
}

/** Where paths are not known, a gateway has the last word only on traffic that no distributed firewall sees. */
export function decisive<T extends SeenTraffic>(sightings: readonly T[]): readonly T[] {
  const distributed = sightings.filter((one) => one.filter.firewall.kind === 'distributed' && !isBystander(one));
  const gateways = sightings.filter(({ filter }) => filter.firewall.kind === 'gateway');
  return [distributed, gateways].find((some) => some.length > 0) ?? sightings;
}

/** Both ends lie where the platform never applies this firewall, such as on another VDC group's networks. */
function isBystander({ filter, seen }: SeenTraffic): boolean {
  const unfiltered = filter.stages[0].clauses
    .filter(({ kind, part }) => kind === 'no-workload' || (part.part === 'exclusion' && part.builtIn))
    .flatMap(({ sure }) => sure.map(({ to }) => to));
  const ends = union(unfiltered);
  return except([...seen.sure, ...seen.doubtful], [box({ from: ends, to: ends })]).length === 0;
}

export function findAsked(
  search: Search,
  asked: Asked,
  goals: readonly Goal[],
): { packet: Packet; isSure: boolean } | undefined {
  const all = [...asked.sure, ...asked.doubtful];
  const packet = search.findBest(all, goals);
  if (!packet) return undefined;
  const sure = asked.sure.some((one) => holds(one, packet)) ? packet : search.findBest(asked.sure, goals);
  if (sure) return { packet: sure, isSure: true };
  return search.mayBeReal(packet, all, goals) ? { packet, isSure: false } : undefined;
}

/** Whether a packet gets this verdict, whichever machine one of its ends turns out to be: see shared-addresses.ts. */
export function surelyGets(
  { catalog }: FirewallEngine,
  { stages }: Filter,
  packet: Packet,
  verdict: 'allow' | 'deny',
): boolean {
  const gets = (one: Packet): boolean => verdictOn(stages, one) === verdict;
  const getsWithAliases = (side: 'from' | 'to'): boolean => {
    const aliases = [...pointsIn(catalog.line.shared.aliasesOf(packet[side]))];
    return aliases.length > 0 && aliases.every((alias) => gets({ ...packet, [side]: alias }));
  };
  return gets(packet) || getsWithAliases('from') || getsWithAliases('to');
}
