import { type Box, box, type Packet, within } from './box.ts';
import { allowsCovering, isOwnAllow } from './catch-all.ts';
import { type Clause, isOpenDefault } from './clause.ts';
import { DistinctGaps } from './distinct-gaps.ts';
import type { FirewallEngine } from './engine.ts';
import { type Filter, ipStages } from './filter.ts';
import { type Gap, GapFinder, type Opening } from './gap-finder.ts';
import type { Rule } from './model.ts';
import { contains, has, intersect, type Ranges, sizeOf, span, subtract, union } from './ranges.ts';
import { pickService } from './service-line.ts';
import type { Match, Stage } from './stage.ts';

/** The share of strangers from which a negated list of sources counts as "anyone". */
const MOST = 0.9;

/** Finds everyone to whom a default rule, or the end of the rules, lets any packet through. */
function findOpenDefault(finder: GapFinder, clause: Clause): void {
  const { line, hosts, area, strangers, side } = finder;
  const neighbours = subtract(union([line.addressed, hosts.listed, line.bare]), union([strangers, area]));
  const open = within(finder.trafficWith([strangers, neighbours]), clause.maybe);
  const reached = union(open.map((region) => region[side]));
  const passing = (ends: Ranges): Packet | undefined => finder.passing(clause, within(open, [box({ [side]: ends })]));
  const tryOn = (ends: Ranges): void => {
    const packet = passing(ends);
    if (packet) finder.record({ packet, decider: clause, clauses: [clause] });
  };

  for (const group of [hosts.listed, hosts.latent]) {
    // Where the default denies, one search clears every workload at once.
    if (!passing(group)) continue;
    for (const [point] of line.hostsIn(subtract(intersect(group, reached), line.shared.byAddress))) {
      tryOn(union([span(point), line.shared.aliasesOf(point)]));
    }
    break;
  }
  for (const family of Object.values(line.family)) tryOn(intersect(area, family));
}

/** What a rule counts as matching. */
type BoxesOf = (clause: Clause) => readonly Box[];

const surely: BoxesOf = ({ sure }) => sure;

/** The users' rules that allow all of `region`, with a packet, unless other rules keep every packet from them. */
function catchAllOf(finder: GapFinder, region: Box, boxesOf: BoxesOf): Opening | undefined {
  const idle = new Set<Clause>();
  const coverOf = (isCandidate: (clause: Clause) => boolean): Clause[] | undefined =>
    finder.ask((search) =>
      allowsCovering(finder.stage, region, (one) => (!idle.has(one) && isCandidate(one) ? boxesOf(one) : []), search),
    );
  for (;;) {
    const clauses = coverOf(({ conditions }) => !conditions) ?? coverOf(() => true);
    if (!clauses) return undefined;
    for (const decider of clauses) {
      idle.add(decider);
      const packet = finder.passing(decider, within([region], decider.maybe));
      if (packet) return { packet, decider, clauses };
    }
  }
}

/** The parts of `area` that are each judged as a whole, given the destinations of the rules that may be catch-alls. */
function networksIn({ firewall }: Filter, area: Ranges, destinations: readonly Ranges[]): Ranges[] {
  const networks = destinations.map((to) => intersect(to, area)).filter((network) => network.length > 0);
  // A gateway that publishes one address has not given up its default.
  if (firewall.kind === 'gateway') return networks.filter((network) => sizeOf(network) > 1);
  // Where every workload is listed, the area stands for workloads yet to be built. Only a rule for all of it exposes them.
  return firewall.unlistedWorkloads || networks.length === 0 ? networks : [area];
}

/** The rules that allow one sample of the region's sources and services. Any set of rules that covers it includes one. */
function allowsOfSample({ stage }: GapFinder, { from, service }: Box): Match[] {
  return stage.meeting(box({ from: span(from[0] as bigint), service: span(pickService(service)) }), isOwnAllow);
}

/** Finds each destination of `allows` to which users' rules allow all of `region`. */
function findCatchAlls(finder: GapFinder, region: Box, allows: readonly Match[], boxesOf: BoxesOf): void {
  const { line, filter, hosts, area } = finder;
  const destinations = allows.map((match) => intersect(match.box.to, region.to));
  const exposed = intersect(union([hosts.listed, hosts.latent]), union(destinations));
  const workloads = [...line.hostsIn(exposed)].map(([point]) => span(point));
  for (const to of [...workloads, ...networksIn(filter, intersect(area, region.to), destinations)]) {
    const opening = catchAllOf(finder, { ...region, to }, boxesOf);
    if (opening) finder.record(opening);
  }
}

/** Finds everyone to whom users' rules let every stranger in, on every port. See `GapFinder` for who is a stranger. */
function findInboundCatchAlls(finder: GapFinder): void {
  for (const region of finder.trafficWith([finder.strangers], finder.everyPort)) {
    findCatchAlls(finder, region, allowsOfSample(finder, region), surely);
    // "From all but a blocklist" is an allow-all below a narrow deny, written as one rule.
    for (const match of finder.stage.meeting(region, (clause) => isOwnAllow(clause) && hasNegatedSources(clause))) {
      const from = intersect(region.from, finder.catalog.endpoints((match.clause.part as Rule).sources).sure);
      const isMost = sizeOf(from) > sizeOf(region.from) * MOST && !contains(from, region.from);
      if (isMost && contains(match.box.service, region.service))
        findCatchAlls(finder, { ...region, from }, [match], surely);
    }
  }
}

function hasNegatedSources({ part }: Clause): boolean {
  return part.part === 'rule' && part.sources !== 'any' && part.sources.negated === true;
}

/** The same for rules that are for a group of unknown members. Whoever is in that group is exposed. */
function findCatchAllsForUnknownMembers(finder: GapFinder): void {
  const { catalog, strangers } = finder;
  const whoeverItIsFor: BoxesOf = ({ part, maybe }) => {
    const { sources, services } = part as Rule;
    return within(within(maybe, catalog.services(services).sure), [box({ from: catalog.endpoints(sources).sure })]);
  };
  for (const region of finder.trafficWith([strangers], finder.everyPort)) {
    const unsure = allowsOfSample(finder, region).filter(
      ({ clause }) =>
        clause.doubts.length > 0 && whoeverItIsFor(clause).some((one) => has(one.from, region.from[0] as bigint)),
    );
    findCatchAlls(finder, region, unsure, whoeverItIsFor);
  }
}

/** Letting some workloads out, or all out to the Internet, is a choice. Letting all out to anything is a gap. */
function findOutboundCatchAlls(finder: GapFinder): void {
  const { line, hosts, area } = finder;
  const traffic = finder.trafficWith([intersect(line.bare, line.routable)], finder.everyPort);
  for (const region of within(traffic, [box({ from: union([hosts.listed, area]) })])) {
    const clauses = catchAllOf(finder, region, surely)?.clauses;
    if (!clauses) continue;
    const workloads = [...line.hostsIn(region.from)].map(([point]) => span(point));
    for (const from of [...workloads, intersect(area, region.from)]) {
      for (const decider of clauses) {
        const packet = finder.passing(decider, within([{ ...region, from }], decider.maybe));
        if (!packet) continue;
        finder.record({ packet, decider, clauses });
        break;
      }
    }
  }
}

/** What is sure comes first, so that a rule's gap lists workloads that may be exposed only if none surely is. */
function catchAllSearchesAt({ place }: Stage): ((finder: GapFinder) => void)[] {
  return place.point === 'out' ? [findOutboundCatchAlls] : [findInboundCatchAlls, findCatchAllsForUnknownMembers];
}

/** One gap for each cause. */
export function gapsIn(engine: FirewallEngine, filter: Filter): { gaps: Gap[]; undecided: boolean } {
  const causes = new DistinctGaps();
  let undecided = false;
  const collect = (stage: Stage, find: (finder: GapFinder) => void, protocol?: Gap['protocol']): void => {
    const finder = new GapFinder(engine, filter, stage, protocol);
    find(finder);
    for (const gap of finder.gaps.values()) causes.add(gap);
    undecided ||= finder.undecided;
  };
  for (const stage of ipStages(filter)) {
    for (const clause of stage.clauses) {
      if (isOpenDefault(clause) && !causes.has(clause)) collect(stage, (one) => findOpenDefault(one, clause));
    }
    for (const find of catchAllSearchesAt(stage)) collect(stage, find);
  }
  // Every port of one protocol is a gap too. It is asked last, so that rules which allow both are told as that.
  for (const protocol of ['TCP', 'UDP'] as const) {
    for (const stage of ipStages(filter)) for (const find of catchAllSearchesAt(stage)) collect(stage, find, protocol);
  }
  return { gaps: causes.gaps, undecided };
}
