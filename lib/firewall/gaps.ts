import { type Box, box, type Packet, within } from './box.ts';
import { allowsCovering, isOwnAllow } from './catch-all.ts';
import { Causes } from './causes.ts';
import { type Clause, ruleOf } from './clause.ts';
import type { Match } from './clause-index.ts';
import type { FirewallEngine } from './engine.ts';
import { Exposure, type Gap, type Opening } from './exposure.ts';
import { type Filter, ipStages } from './filter.ts';
import type { Rule } from './model.ts';
import { contains, has, intersect, type Ranges, sizeOf, span, subtract, union } from './ranges.ts';
import { pickService, TCP_AND_UDP } from './service-line.ts';
import type { Stage } from './stage.ts';

/** The share of strangers from which a negated list of sources counts as "anyone". */
const MOST = 0.9;

function isOpenDefault(clause: Clause): boolean {
  const role = ruleOf(clause)?.role;
  return (
    clause.kind === 'unmatched' || (clause.action === 'allow' && (role === 'default' || role === 'policy-default'))
  );
}

/** Finds everyone to whom a default rule, or the end of the rules, lets any packet through. */
function findOpenDefault(exposure: Exposure, clause: Clause): void {
  const { line, hosts, area, strangers, side } = exposure;
  const neighbours = subtract(union([line.addressed, hosts.listed, line.bare]), union([strangers, area]));
  const open = within(exposure.trafficWith([strangers, neighbours]), clause.maybe);
  const reached = union(open.map((region) => region[side]));
  const passing = (ends: Ranges): Packet | undefined => exposure.passing(clause, within(open, [box({ [side]: ends })]));
  const tryOn = (ends: Ranges): void => {
    const packet = passing(ends);
    if (packet) exposure.record({ packet, decider: clause, clauses: [clause] });
  };

  for (const group of [hosts.listed, hosts.latent]) {
    // Where the default denies, one search clears every workload at once.
    if (!passing(group)) continue;
    for (const [point] of line.hostsIn(subtract(intersect(group, reached), line.pools.byAddress))) {
      tryOn(union([span(point), line.pools.aliasesOf(point)]));
    }
    break;
  }
  for (const family of Object.values(line.family)) tryOn(intersect(area, family));
}

/** What a rule counts as matching. */
type BoxesOf = (clause: Clause) => readonly Box[];

const surely: BoxesOf = ({ sure }) => sure;

/** The users' rules that allow all of `region`, with a packet, unless other rules keep every packet from them. */
function catchAllOf(exposure: Exposure, region: Box, boxesOf: BoxesOf): Opening | undefined {
  const idle = new Set<Clause>();
  const coverOf = (isCandidate: (clause: Clause) => boolean): Clause[] | undefined =>
    exposure.ask((search) =>
      allowsCovering(exposure.stage, region, (one) => (!idle.has(one) && isCandidate(one) ? boxesOf(one) : []), search),
    );
  for (;;) {
    const clauses = coverOf(({ conditions }) => !conditions) ?? coverOf(() => true);
    if (!clauses) return undefined;
    for (const decider of clauses) {
      idle.add(decider);
      const packet = exposure.passing(decider, within([region], decider.maybe));
      if (packet) return { packet, decider, clauses };
    }
  }
}

/** The parts of `area` that are each judged as a whole, given the destinations of the rules that may be catch-alls. */
function networksIn({ firewall }: Filter, area: Ranges, destinations: readonly Ranges[]): Ranges[] {
  const networks = destinations.map((to) => intersect(to, area)).filter((network) => network.length > 0);
  // A gateway that publishes one address has not given up its default.
  if (firewall.kind === 'gateway') return networks.filter((network) => sizeOf(network) > 1);
  // Where every workload is listed, only a rule for all addresses says anything about tomorrow's.
  return firewall.unlistedWorkloads || networks.length === 0 ? networks : [area];
}

/** The rules that allow one packet's source and service. Whatever allows all of `region` must use one of them. */
function allowsOfSample({ stage }: Exposure, { from, service }: Box): Match[] {
  return stage.meeting(box({ from: span(from[0] as bigint), service: span(pickService(service)) }), isOwnAllow);
}

/** Finds each destination of `allows` to which users' rules allow all of `region`. */
function findCatchAlls(exposure: Exposure, region: Box, allows: readonly Match[], boxesOf: BoxesOf): void {
  const { line, filter, hosts, area } = exposure;
  const destinations = allows.map((match) => intersect(match.box.to, region.to));
  const exposed = intersect(union([hosts.listed, hosts.latent]), union(destinations));
  const workloads = [...line.hostsIn(exposed)].map(([point]) => span(point));
  for (const to of [...workloads, ...networksIn(filter, intersect(area, region.to), destinations)]) {
    const opening = catchAllOf(exposure, { ...region, to }, boxesOf);
    if (opening) exposure.record(opening);
  }
}

/** Finds everyone to whom users' rules let every stranger in, on every port. See `Exposure` for who is a stranger. */
function findInboundCatchAlls(exposure: Exposure): void {
  for (const region of exposure.trafficWith([exposure.strangers], TCP_AND_UDP)) {
    findCatchAlls(exposure, region, allowsOfSample(exposure, region), surely);
    // "From all but a blocklist" is an allow-all below a narrow deny, written as one rule.
    for (const match of exposure.stage.meeting(region, (clause) => isOwnAllow(clause) && hasNegatedSources(clause))) {
      const from = intersect(region.from, exposure.catalog.endpoints((match.clause.part as Rule).sources).sure);
      const isMost = sizeOf(from) > sizeOf(region.from) * MOST && !contains(from, region.from);
      if (isMost && contains(match.box.service, region.service))
        findCatchAlls(exposure, { ...region, from }, [match], surely);
    }
  }
}

function hasNegatedSources({ part }: Clause): boolean {
  return part.part === 'rule' && part.sources !== 'any' && part.sources.negated === true;
}

/** The same for rules whose destination or applied-to is a group of unknown members: it is open, whoever is in it. */
function findCatchAllsForUnknownMembers(exposure: Exposure): void {
  const { catalog, strangers } = exposure;
  const whoeverItIsFor: BoxesOf = ({ part, maybe }) => {
    const { sources, services } = part as Rule;
    return within(within(maybe, catalog.services(services).sure), [box({ from: catalog.endpoints(sources).sure })]);
  };
  for (const region of exposure.trafficWith([strangers], TCP_AND_UDP)) {
    const unsure = allowsOfSample(exposure, region).filter(
      ({ clause }) =>
        clause.doubts.length > 0 && whoeverItIsFor(clause).some((one) => has(one.from, region.from[0] as bigint)),
    );
    findCatchAlls(exposure, region, unsure, whoeverItIsFor);
  }
}

/** Letting some workloads out, or all out to the Internet, is a choice. Letting all out to anything is a gap. */
function findOutboundCatchAlls(exposure: Exposure): void {
  const { line, hosts, area } = exposure;
  const traffic = exposure.trafficWith([intersect(line.bare, line.routable)], TCP_AND_UDP);
  for (const region of within(traffic, [box({ from: union([hosts.listed, area]) })])) {
    const clauses = catchAllOf(exposure, region, surely)?.clauses;
    if (!clauses) continue;
    const workloads = [...line.hostsIn(region.from)].map(([point]) => span(point));
    for (const from of [...workloads, intersect(area, region.from)]) {
      for (const decider of clauses) {
        const packet = exposure.passing(decider, within([{ ...region, from }], decider.maybe));
        if (!packet) continue;
        exposure.record({ packet, decider, clauses });
        break;
      }
    }
  }
}

/** One gap for each cause. */
export function gapsIn(engine: FirewallEngine, filter: Filter): { gaps: Gap[]; undecided: boolean } {
  const causes = new Causes();
  let undecided = false;
  const collect = (stage: Stage, find: (exposure: Exposure) => void): void => {
    const exposure = new Exposure(engine, filter, stage);
    find(exposure);
    for (const gap of exposure.gaps.values()) causes.add(gap);
    undecided ||= exposure.undecided;
  };
  for (const stage of ipStages(filter)) {
    for (const clause of stage.clauses) {
      if (isOpenDefault(clause) && !causes.has(clause)) collect(stage, (one) => findOpenDefault(one, clause));
    }
    // What is sure comes first, so that a rule's gap lists workloads that may be exposed only if none surely is.
    const isOutbound = stage.place.point === 'out';
    const searches = isOutbound ? [findOutboundCatchAlls] : [findInboundCatchAlls, findCatchAllsForUnknownMembers];
    for (const find of searches) collect(stage, find);
  }
  return { gaps: causes.gaps, undecided };
}
