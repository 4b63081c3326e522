import { cached } from '../collections.ts';
import { type Box, box, type Packet, within } from './box.ts';
import { allowsCovering, isOwnAllow } from './catch-all.ts';
import { type Clause, ruleOf } from './clause.ts';
import type { FirewallEngine } from './engine.ts';
import { Exposure, type Gap } from './exposure.ts';
import { type Filter, ipStages } from './filter.ts';
import { intersect, type Ranges, sizeOf, span, subtract, union } from './ranges.ts';
import { pickService, TCP_AND_UDP } from './service-line.ts';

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
    if (packet) exposure.record(packet, clause);
  };

  for (const group of [hosts.listed, hosts.latent]) {
    // Where the default denies, one search clears every workload at once.
    if (!passing(group)) continue;
    for (const [point] of line.hostsIn(intersect(group, reached))) tryOn(span(point));
    break;
  }
  for (const family of Object.values(line.family)) tryOn(intersect(area, family));
}

/** Finds the users' rules that allow all of `region`, unless other rules keep every packet from them. */
function findCatchAll(exposure: Exposure, region: Box): void {
  const idle = new Set<Clause>();
  const coverOf = (isCandidate: (clause: Clause) => boolean): Clause[] | undefined =>
    exposure.ask((search) =>
      allowsCovering(exposure.stage, region, (one) => !idle.has(one) && isCandidate(one), search),
    );
  for (;;) {
    const cover = coverOf(({ conditions }) => !conditions) ?? coverOf(() => true);
    if (!cover) return;
    for (const clause of cover) {
      idle.add(clause);
      const packet = exposure.passing(clause, within([region], clause.maybe));
      if (!packet) continue;
      exposure.record(packet, clause, cover);
      return;
    }
  }
}

/** The parts of `area` that are each judged as a whole, given the destinations of the rules that may be catch-alls. */
function networksIn({ firewall }: Filter, area: Ranges, doors: readonly Ranges[]): Ranges[] {
  const networks = doors.map((door) => intersect(door, area)).filter((network) => network.length > 0);
  // A gateway that publishes one address has not given up its default.
  if (firewall.kind === 'gateway') return networks.filter((network) => sizeOf(network) > 1);
  // Where every workload is listed, only a rule for all addresses says anything about tomorrow's.
  return firewall.unlistedWorkloads || networks.length === 0 ? networks : [area];
}

/** Finds everyone to whom users' rules let every stranger in, on every port. */
function findOpenDoors(exposure: Exposure): void {
  const { line, filter, stage, hosts, area, strangers } = exposure;
  for (const region of exposure.trafficWith([strangers], TCP_AND_UDP)) {
    // Whatever allows everything allows this one stranger on this one port.
    const probe = box({ from: span(region.from[0] as bigint), service: span(pickService(region.service)) });
    const doors = stage.meeting(probe, isOwnAllow).map((match) => intersect(match.box.to, region.to));
    const exposed = intersect(union([hosts.listed, hosts.latent]), union(doors));
    for (const [point] of line.hostsIn(exposed)) findCatchAll(exposure, { ...region, to: span(point) });
    for (const to of networksIn(filter, intersect(area, region.to), doors)) findCatchAll(exposure, { ...region, to });
  }
}

/** Letting some workloads out, or all out to the Internet, is a choice. Letting all out to anything is a gap. */
function findOpenExits(exposure: Exposure): void {
  const { line, hosts, area } = exposure;
  const traffic = exposure.trafficWith([intersect(line.bare, line.routable)], TCP_AND_UDP);
  for (const region of within(traffic, [box({ from: union([hosts.listed, area]) })])) findCatchAll(exposure, region);
}

/** One gap for each cause. A cause that leaves both directions open is told by what it lets in. */
export function gapsIn(engine: FirewallEngine, filter: Filter): { gaps: Gap[]; undecided: boolean } {
  const gaps = new Map<string, Gap>();
  let undecided = false;
  for (const stage of ipStages(filter)) {
    const exposure = new Exposure(engine, filter, stage);
    for (const clause of stage.clauses)
      if (isOpenDefault(clause) && !gaps.has(clause.key)) findOpenDefault(exposure, clause);
    if (exposure.direction === 'in') findOpenDoors(exposure);
    else findOpenExits(exposure);
    for (const [{ key }, gap] of exposure.gaps) cached(gaps, key, () => gap);
    undecided ||= exposure.undecided;
  }
  return { gaps: [...gaps.values()], undecided };
}
