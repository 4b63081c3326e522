import { cached } from '../collections.ts';
import type { Family } from './addresses.ts';
import { type Box, box, holds, type Packet, within } from './box.ts';
import type { Catalog } from './catalog.ts';
import type { Clause } from './clause.ts';
import type { EndpointLine } from './endpoint-line.ts';
import type { FirewallEngine } from './engine.ts';
import type { Example } from './example.ts';
import { type Filter, verdictOn } from './filter.ts';
import type { Workload } from './model.ts';
import { EVERYTHING, has, intersect, NOTHING, prefer, type Ranges, subtract } from './ranges.ts';
import { decidedBy, ending, type Search } from './search.ts';
import { EVERY_TCP_PORT, EVERY_UDP_PORT, TCP_AND_UDP } from './service-line.ts';
import type { Stage } from './stage.ts';
import { trafficBetween } from './zones.ts';

/** One reason why a firewall does not deny by default. */
export interface Gap {
  /** A default that allows, the end of the rules, or the first of the rules that together allow everything. */
  cause: Clause;
  /** With `cause`, all of those rules. */
  clauses: Set<Clause>;
  direction: 'in' | 'out';
  workloads: Set<Workload>;
  /** Workloads that are exposed as soon as they have an address in another family. */
  latent: Set<Workload>;
  /** A gateway's networks, or workloads that are not listed, are exposed. */
  isOpenToOthers: boolean;
  families: Set<Family>;
  /** Set when every port of only this protocol is allowed. */
  protocol?: 'TCP' | 'UDP';
  example: Example;
}

/** A packet that gets through. `clauses` are the cause, in their order, and `decider` is the one that allows it. */
export interface Opening {
  packet: Packet;
  decider: Clause;
  clauses: readonly Clause[];
}

/** What one stage of a firewall guards, and the gaps found in it so far. */
export class GapFinder {
  readonly gaps = new Map<Clause, Gap>();
  undecided = false;
  readonly catalog: Catalog;
  readonly line: EndpointLine;
  readonly filter: Filter;
  readonly stage: Stage;
  readonly direction: Gap['direction'];
  /** The workloads that are judged one by one, at present and latent addresses. A gateway has none. */
  readonly hosts: { listed: Ranges; latent: Ranges };
  /** The rest of what it guards: a gateway's networks, or workloads that are not listed. */
  readonly area: Ranges;
  /** Outside addresses or, where all are internal, those that are no workload. */
  readonly strangers: Ranges;
  /** The services that rules must all allow to count as allowing everything. */
  readonly everyPort: Ranges;
  readonly #protocol: Gap['protocol'];
  readonly #engine: FirewallEngine;

  constructor(engine: FirewallEngine, filter: Filter, stage: Stage, protocol?: Gap['protocol']) {
    const { line } = engine.catalog;
    const isGateway = stage.place.point === 'gateway';
    this.#engine = engine;
    this.#protocol = protocol;
    this.everyPort = protocol ? { TCP: EVERY_TCP_PORT, UDP: EVERY_UDP_PORT }[protocol] : TCP_AND_UDP;
    this.catalog = engine.catalog;
    this.line = line;
    this.filter = filter;
    this.stage = stage;
    this.direction = stage.place.point === 'out' ? 'out' : 'in';
    this.hosts = isGateway ? { listed: NOTHING, latent: NOTHING } : line;
    this.area = isGateway ? filter.zones.inside : line.unlisted;
    this.strangers = prefer(intersect(subtract(line.bare, this.area), line.routable), [line.outside]);
  }

  /** The side of a packet at which this stage stands. */
  get side(): 'from' | 'to' {
    return this.direction === 'in' ? 'to' : 'from';
  }

  trafficWith(peers: readonly Ranges[], service = EVERYTHING): Box[] {
    const pairs = peers.map((peer): [Ranges, Ranges] => (this.side === 'to' ? [peer, EVERYTHING] : [EVERYTHING, peer]));
    return within(trafficBetween(this.line, pairs), [box({ service })]);
  }

  ask<T>(question: (search: Search) => T): T {
    const search = this.#engine.newSearch();
    const answer = question(search);
    this.undecided ||= search.undecided;
    return answer;
  }

  /** A packet that `clause` lets in here, and that nothing else stops. */
  passing(clause: Clause, regions: readonly Box[]): Packet | undefined {
    const others = this.filter.stages.filter((stage) => stage !== this.stage).map((stage) => ending(stage, 'allow'));
    return this.ask((search) => search.findBest(regions, [decidedBy(this.stage, clause), ...others]));
  }

  record({ packet, decider, clauses }: Opening): void {
    const { line, direction, hosts } = this;
    const { firewall, stages } = this.filter;
    const [cause = decider] = clauses;
    const isMatched = !decider.conditions && decider.sure.some((one) => holds(one, packet));
    const example = (): Example => ({
      packet,
      firewall,
      decider,
      isCertain: isMatched && verdictOn(stages, packet) === 'allow',
    });
    const gap = cached(this.gaps, cause, () => ({
      cause,
      clauses: new Set<Clause>(),
      direction,
      workloads: new Set<Workload>(),
      latent: new Set<Workload>(),
      isOpenToOthers: false,
      families: new Set<Family>(),
      protocol: this.#protocol,
      example: example(),
    }));
    if (!gap.example.isCertain && example().isCertain) gap.example = example();
    for (const clause of clauses) gap.clauses.add(clause);

    const end = packet[this.side];
    gap.families.add(has(line.family[4], end) ? 4 : 6);
    if (has(this.area, end)) gap.isOpenToOthers = true;
    else
      for (const owner of line.hostAt(end)?.owners ?? [])
        (has(hosts.latent, end) ? gap.latent : gap.workloads).add(owner);
  }
}
