import { cached, groupBy } from '../../collections.ts';
import { box } from '../box.ts';
import type { Catalog } from '../catalog.ts';
import type { Balancer, Gateway, Link, Nat, Network, Part } from '../model.ts';
import type { PathPart } from '../path-model.ts';
import { EVERYTHING, intersect, type Ranges, subtract, union } from '../ranges.ts';
import { type Rewrite, resultOf, rewritesOf } from './rewrites.ts';
import { type Row, Table } from './table.ts';

export function isPathPart(part: Part): part is PathPart {
  return part.part === 'gateway' || part.part === 'network' || part.part === 'nat' || part.part === 'balancer';
}

/** The list of `Layout.results` that holds only those which change the source. */
export const NEW_SOURCES = 'new sources';

export interface NetworkRow extends Row {
  part: Network;
  /** The workloads that are known to be attached. */
  attached: Ranges;
}

export function networkRowOf(part: Network, catalog: Catalog): NetworkRow {
  const { line } = catalog;
  const attached = intersect(line.ofWorkloads(part.workloads ?? []), line.listed);
  const addressed = catalog.endpoints({ addresses: part.addresses.filter((text) => line.ofAddress(text)) }).maybe;
  return { part, attached, box: box({ to: union([addressed, subtract(attached, line.addressed)]) }) };
}

/** The addresses that a gateway answers for itself. */
export function publishedBy(part: Nat | Balancer): readonly string[] {
  if (part.part === 'balancer') return part.addresses;
  return part.action === 'dnat' || part.action === 'reflexive' ? (part.external ?? []) : [];
}

/** A model's gateways, and its networks, NAT rules and balancers by the packets that they bear on. */
export class Layout {
  readonly catalog: Catalog;
  /** Each by its addresses, as `to`. */
  readonly networks: Table<NetworkRow>;
  readonly published: Table<Row & { part: Nat | Balancer }>;
  /** By the packets that they match, in a list for each gateway and `Rewrite.list`. */
  readonly rewrites: Table<Rewrite>;
  /** The same, by what they make of those packets. */
  readonly results: Table<Row & { rewrite: Rewrite }>;
  /** The inbound rules and balancers that match only some sources. */
  readonly selective: Table<Rewrite>;
  readonly hasNetworks: boolean;
  /** The layout that this one was patched from, if the two have the same gateways and networks. */
  readonly twin: Layout | undefined;
  readonly #gateways: ReadonlyMap<string, Gateway>;
  /** The addresses that lead to, or lie behind, a gateway, in a list for each. */
  readonly #held: Table<Row>;
  readonly #chains = new Map<Gateway, Gateway[]>();
  readonly #behind = new Map<Gateway, Ranges>();
  #children: Map<Gateway | undefined, Gateway[]> | undefined;

  /** With `patch`, the parts are added to those of its `base` that are not `removed`. */
  constructor(parts: readonly PathPart[], catalog: Catalog, patch?: { base: Layout; removed: readonly PathPart[] }) {
    const { base, removed = [] } = patch ?? {};
    const hidden = new Set(removed);
    const changed = new Set([...parts, ...removed].map(({ part }) => part));
    this.catalog = catalog;
    this.networks = new Table(base?.networks, hidden);
    this.published = new Table(base?.published, hidden);
    this.rewrites = new Table(base?.rewrites, hidden);
    this.results = new Table(base?.results, hidden);
    this.selective = new Table(base?.selective, hidden);
    this.#held = new Table(base ? base.#held : undefined, hidden);
    this.hasNetworks = base?.hasNetworks || changed.has('network');
    this.twin = changed.has('gateway') || changed.has('network') ? undefined : base;
    if (base && !changed.has('gateway')) this.#gateways = base.#gateways;
    else {
      const kept = base?.gateways.filter((one) => !hidden.has(one)) ?? [];
      const all = [...kept, ...parts.filter((part) => part.part === 'gateway')];
      this.#gateways = new Map(all.map((gateway) => [gateway.id, gateway]));
    }
    for (const part of parts) {
      if (part.part === 'network') this.#addNetwork(part);
      else if (part.part !== 'gateway') this.#addRewrites(part);
    }
  }

  get gateways(): Gateway[] {
    return [...this.#gateways.values()];
  }

  gateway(id: string): Gateway | undefined {
    return this.#gateways.get(id);
  }

  gatewayAt(link: Link): Gateway | undefined {
    return typeof link === 'string' ? undefined : this.gateway(link.gateway);
  }

  /** A gateway and those above it, upwards. */
  chainOf(gateway: Gateway | undefined): readonly Gateway[] {
    if (!gateway) return [];
    return cached(this.#chains, gateway, () => {
      const chain = new Set([gateway]);
      for (const { uplink } of chain) chain.add(this.gatewayAt(uplink) ?? gateway);
      return [...chain];
    });
  }

  /** The gateways that face the outside. */
  get roots(): Gateway[] {
    return this.#below(undefined).filter(({ uplink }) => uplink !== 'nothing');
  }

  /** The networks behind a gateway, the addresses that are published for them, and what those are translated to. */
  behind(gateway: Gateway): Ranges {
    return cached(this.#behind, gateway, () => {
      const family = new Set([gateway]);
      for (const one of family) for (const child of this.#below(one)) family.add(child);
      return union([...family].flatMap(({ id }) => this.#held.meeting(box({}), id).map((row) => row.box.to)));
    });
  }

  /** Whether its firewall also checks traffic that does not cross its uplink. */
  hasFilteredNetwork({ id }: Gateway): boolean {
    return this.#held.meeting(box({}), `filtered ${id}`).length > 0;
  }

  #below(gateway: Gateway | undefined): readonly Gateway[] {
    this.#children ??= groupBy(this.gateways, ({ uplink }) => this.gatewayAt(uplink));
    return this.#children.get(gateway) ?? [];
  }

  #addNetwork(part: Network): void {
    const row = networkRowOf(part, this.catalog);
    if (row.box.to.length === 0) return;
    this.networks.add(row);
    if (typeof part.link === 'string') return;
    this.#held.add(row, part.link.gateway);
    if (part.filtered) this.#held.add(row, `filtered ${part.link.gateway}`);
  }

  #addRewrites(part: Nat | Balancer): void {
    const published = box({ to: this.catalog.line.ofAddresses(publishedBy(part)) });
    if (published.to.length > 0) {
      this.published.add({ part, box: published });
      this.#held.add({ part, box: published }, part.gateway);
    }
    for (const rewrite of rewritesOf(part, this.catalog)) {
      const { from, to } = rewrite.gives;
      this.rewrites.add(rewrite, `${rewrite.list} ${part.gateway}`);
      if (rewrite.box.from !== EVERYTHING && rewrite.list !== 'outbound') this.selective.add(rewrite);
      const result = { part, rewrite, box: resultOf(rewrite) };
      if (from ?? to) this.results.add(result);
      if (from) this.results.add(result, NEW_SOURCES);
      if (to && part.part === 'nat') this.#held.add({ part, box: box({ to }) }, part.gateway);
    }
  }
}
