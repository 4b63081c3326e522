import { cached } from '../collections.ts';
import type { Family } from './addresses.ts';
import { type Box, box, type Packet, within } from './box.ts';
import { allowsCovering, isOwnAllow } from './catch-all.ts';
import { type Clause, ruleOf } from './clause.ts';
import type { FirewallEngine } from './engine.ts';
import type { Example } from './example.ts';
import { type Filter, ipStages, verdictOn } from './filter.ts';
import type { Workload } from './model.ts';
import { EVERYTHING, has, intersect, NOTHING, overlaps, prefer, type Ranges, span, subtract, union } from './ranges.ts';
import { decidedBy, ending, type Search } from './search.ts';
import { TCP_AND_UDP } from './service-line.ts';
import type { Stage } from './stage.ts';
import { trafficBetween } from './zones.ts';

/** One reason why a firewall does not deny by default. */
export interface Gap {
  /** A default that allows, or the end of the rules, or the first of `clauses`. */
  cause: Clause;
  /** With `cause`, the users' rules that together allow everything. */
  clauses: Set<Clause>;
  direction: 'in' | 'out';
  /** Empty when only a gateway's networks, or workloads that are not listed, are exposed. */
  workloads: Set<Workload>;
  families: Set<Family>;
  example: Example;
}

/** Proves, for one stage of one firewall, who is left open by default. */
class Exposure {
  readonly gaps = new Map<Clause, Gap>();
  undecided = false;
  readonly #engine: FirewallEngine;
  readonly #filter: Filter;
  readonly #stage: Stage;
  readonly #direction: Gap['direction'];
  /** What the firewall guards, apart from listed workloads. */
  readonly #area: Ranges;
  readonly #hosts: Ranges;

  constructor(engine: FirewallEngine, filter: Filter, stage: Stage) {
    const { line } = engine.catalog;
    const isGateway = stage.place.point === 'gateway';
    this.#engine = engine;
    this.#filter = filter;
    this.#stage = stage;
    this.#direction = stage.place.point === 'out' ? 'out' : 'in';
    this.#area = isGateway ? filter.zones.inside : line.unlisted;
    this.#hosts = isGateway ? NOTHING : union([line.listed, line.latent]);
  }

  /** Traffic that a default rule allows, or that no rule matches. */
  findOpenDefaults(known: ReadonlyMap<string, Gap>): void {
    const { line } = this.#engine.catalog;
    const strangers = this.#strangers();
    const workloads = this.#hosts.length > 0 ? line.listed : subtract(line.addressed, this.#area);
    const peers = [strangers, union([workloads, subtract(line.bare, union([strangers, this.#area]))])];
    const everything = this.#traffic(peers, EVERYTHING);
    for (const clause of this.#stage.clauses.filter((one) => isOpenDefault(one) && !known.has(one.key))) {
      const open = within(everything, clause.maybe);
      const passing = (ends: Ranges): Packet | undefined =>
        this.#ask((search) => this.#passing(clause, within(open, [this.#at(ends)]), search));
      if (!passing(union([this.#hosts, this.#area])) && !this.undecided) continue;
      const reached = union(open.map((one) => (this.#direction === 'in' ? one.to : one.from)));
      for (const [point, { owners, family }] of line.hostsIn(intersect(this.#hosts, reached))) {
        const gap = this.gaps.get(clause);
        const isKnown =
          gap?.example.isCertain && gap.families.has(family) && owners.every((one) => gap.workloads.has(one));
        if (!isKnown) this.#note([clause], clause, passing(span(point)));
      }
      for (const family of [4, 6] as const)
        this.#note([clause], clause, passing(intersect(this.#area, line.family[family])));
    }
  }

  /** Users' rules that let every stranger in on every port. */
  findOpenDoors(): void {
    const { line } = this.#engine.catalog;
    for (const region of this.#traffic([this.#strangers()], EVERYTHING, TCP_AND_UDP)) {
      const probe = this.#engine.newSearch().sample(region) as Packet;
      const doors = this.#stage
        .meeting(box({ from: span(probe.from), to: region.to, service: span(probe.service) }), isOwnAllow)
        .flatMap(({ clause }) => clause.sure.map(({ to }) => intersect(to, region.to)));
      for (const [point] of line.hostsIn(intersect(this.#hosts, union(doors))))
        this.#cover({ ...region, to: span(point) });
      for (const door of doors)
        if (overlaps(door, this.#area)) this.#coverArea({ ...region, to: intersect(door, this.#area) }, region);
    }
  }

  /** Users' rules that let every workload out to everything. Allowing some of them out, or all to the Internet, is a choice. */
  findOpenExits(): void {
    const { line } = this.#engine.catalog;
    const everyone = union([line.listed, this.#area]);
    for (const region of this.#traffic([intersect(line.bare, line.routable)], everyone, TCP_AND_UDP))
      this.#cover(region);
  }

  /** Where every workload is listed, only a rule for all addresses says anything about tomorrow's. */
  #coverArea(part: Box, whole: Box): void {
    const { kind, unlistedWorkloads } = this.#filter.firewall;
    // A gateway that publishes one address has not given up its default.
    const [first = 0n, end, more] = part.to;
    if (kind === 'gateway' && end === first + 1n && more === undefined) return;
    this.#cover(kind === 'gateway' || unlistedWorkloads ? part : { ...whole, to: intersect(whole.to, this.#area) });
  }

  #cover(region: Box): void {
    const idle = new Set<Clause>();
    const isPlain = (clause: Clause): boolean => !idle.has(clause) && !clause.conditions;
    this.#ask((search) => {
      for (;;) {
        const cover =
          allowsCovering(this.#stage, region, isPlain, search) ??
          allowsCovering(this.#stage, region, (clause) => !idle.has(clause), search);
        if (!cover) return;
        for (const clause of cover) {
          const packet = this.#passing(clause, within([region], clause.maybe), search);
          if (packet) return this.#note(cover, clause, packet);
          idle.add(clause);
        }
      }
    });
  }

  #strangers(): Ranges {
    const { line } = this.#engine.catalog;
    return prefer(intersect(subtract(line.bare, this.#area), line.routable), [line.outside]);
  }

  #at(ends: Ranges): Box {
    return box(this.#direction === 'in' ? { to: ends } : { from: ends });
  }

  #traffic(peers: readonly Ranges[], ends: Ranges, service = EVERYTHING): Box[] {
    const pairs = peers.map((peer) => (this.#direction === 'in' ? ([peer, ends] as const) : ([ends, peer] as const)));
    return within(trafficBetween(this.#engine.catalog.line, pairs), [box({ service })]);
  }

  #passing(clause: Clause, regions: readonly Box[], search: Search): Packet | undefined {
    const others = this.#filter.stages.filter((stage) => stage !== this.#stage).map((stage) => ending(stage, 'allow'));
    return search.findBest(regions, [decidedBy(this.#stage, clause), ...others]);
  }

  #ask<T>(question: (search: Search) => T): T {
    const search = this.#engine.newSearch();
    const answer = question(search);
    this.undecided ||= search.undecided;
    return answer;
  }

  #note(clauses: readonly Clause[], decider: Clause, packet: Packet | undefined): void {
    if (!packet) return;
    const { line } = this.#engine.catalog;
    const { firewall, stages } = this.#filter;
    const [cause = decider] = clauses;
    const direction = this.#direction;
    const example = (): Example => ({ packet, firewall, decider, isCertain: verdictOn(stages, packet) === 'allow' });
    const gap = cached(this.gaps, cause, () => ({
      cause,
      direction,
      example: example(),
      clauses: new Set<Clause>(),
      workloads: new Set<Workload>(),
      families: new Set<Family>(),
    }));
    if (!gap.example.isCertain && example().isCertain) gap.example = example();
    const end = direction === 'in' ? packet.to : packet.from;
    for (const clause of clauses) gap.clauses.add(clause);
    if (has(this.#hosts, end)) for (const owner of line.hostAt(end)?.owners ?? []) gap.workloads.add(owner);
    gap.families.add(has(line.family[4], end) ? 4 : 6);
  }
}

function isOpenDefault(clause: Clause): boolean {
  const role = ruleOf(clause)?.role;
  return (
    clause.kind === 'unmatched' || (clause.action === 'allow' && (role === 'default' || role === 'policy-default'))
  );
}

/** One gap for each cause. A cause that leaves both directions open is told by what it lets in. */
export function gapsIn(engine: FirewallEngine, filter: Filter): { gaps: Gap[]; undecided: boolean } {
  const gaps = new Map<string, Gap>();
  let undecided = false;
  for (const stage of ipStages(filter)) {
    const exposure = new Exposure(engine, filter, stage);
    exposure.findOpenDefaults(gaps);
    if (stage.place.point === 'out') exposure.findOpenExits();
    else exposure.findOpenDoors();
    for (const [{ key }, gap] of exposure.gaps) cached(gaps, key, () => gap);
    undecided ||= exposure.undecided;
  }
  return { gaps: [...gaps.values()], undecided };
}
