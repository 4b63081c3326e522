import { parseAddressRange } from '../addresses.ts';
import { type Box, box, isFilled } from '../box.ts';
import type { Catalog } from '../catalog.ts';
import type { RewritableSide } from '../legs.ts';
import type { Balancer, BalancerPool, Nat } from '../model.ts';
import type { PortRange } from '../ports.ts';
import { contains, EVERYTHING, intersect, overlaps, type Ranges, sizeOf, subtract, union } from '../ranges.ts';
import { ofProtocol, portsOf, WITH_PORTS } from '../service-line.ts';

/** What a NAT rule or a balancer does to the packets in one box. */
export interface Rewrite {
  part: Nat | Balancer;
  /** The list in which it is looked up. */
  list: 'inbound' | 'outbound' | 'balanced';
  box: Box;
  /** The new value of each side that it changes: one of this set. */
  gives: { [Side in RewritableSide]?: Ranges };
  /** What else must hold for it to match. */
  conditions: readonly string[];
  /** Why it is not known which value of `gives` a given packet gets. */
  doubt?: string;
}

function addressesOf({ line }: Catalog, texts: readonly string[] | undefined): Ranges {
  return texts ? line.ofAddresses(texts) : EVERYTHING;
}

/** A translated source is an address of the gateway, and so never a workload that is not listed. */
function sourcesOf(catalog: Catalog, texts: readonly string[] | undefined): Ranges {
  return subtract(addressesOf(catalog, texts), catalog.line.unlisted);
}

function isOneAddress(texts: readonly string[] = []): boolean {
  const range = texts.length === 1 ? parseAddressRange(texts[0] as string) : undefined;
  return range !== undefined && range.first === range.last;
}

/** Splits services by protocol, and pairs each part with the same protocol on other ports. */
function onOtherPorts(services: Ranges, ports: readonly PortRange[] | undefined): { own: Ranges; other?: Ranges }[] {
  if (!ports?.length) return [{ own: services }];
  const pairs = WITH_PORTS.filter((protocol) => overlaps(services, ofProtocol(protocol))).map((protocol) => {
    const [own, other] = [intersect(services, ofProtocol(protocol)), portsOf(protocol, ports)];
    return contains(own, other) && contains(other, own) ? { own } : { own, other };
  });
  return [...pairs, { own: subtract(services, union(WITH_PORTS.map((protocol) => ofProtocol(protocol)))) }];
}

function natRewrites(part: Nat, catalog: Catalog): Rewrite[] {
  const { action, external, internal, externalPorts } = part;
  const peers = addressesOf(catalog, part.peers);
  const services = catalog.services(part.services ?? 'any');
  const conditions = [...(part.conditions ?? []), ...(services.doubt ? ['a service that is not known'] : [])];

  const inbound = ({ service, sourcePort }: Box): Rewrite[] =>
    onOtherPorts(service, part.services && externalPorts).map(({ own, other }) => ({
      part,
      list: 'inbound',
      box: { from: peers, to: addressesOf(catalog, external), service: other ?? own, sourcePort },
      gives: action === 'no-dnat' ? {} : { to: addressesOf(catalog, internal), service: other && own },
      conditions,
      doubt:
        action !== 'no-dnat' && (!isOneAddress(internal) || (other && sizeOf(own) > 1))
          ? 'which address and port of the range it picks is not known'
          : undefined,
    }));
  const outbound = ({ service, sourcePort }: Box): Rewrite => ({
    part,
    list: 'outbound',
    box: { from: addressesOf(catalog, internal), to: peers, service, sourcePort },
    gives: action === 'no-snat' ? {} : { from: sourcesOf(catalog, external) },
    conditions,
  });
  return [
    ...(action.endsWith('snat') ? [] : services.maybe.flatMap(inbound)),
    ...(action.endsWith('dnat') ? [] : services.maybe.map(outbound)),
  ];
}

function poolRewrites(part: Balancer, pool: BalancerPool, catalog: Catalog): Rewrite[] {
  const clients = catalog.endpoints(part.clients ?? 'any');
  const { sure, maybe } = catalog.endpoints(pool.members);
  const conditions = [
    ...(pool.conditions ?? []),
    ...(clients.doubt ? ['an access list whose members are not known'] : []),
  ];
  const members = [
    { to: sure, conditions },
    { to: subtract(maybe, sure), conditions: [...conditions, 'pool members that are not known'] },
  ].filter(({ to }) => to.length > 0);
  const listening = catalog.services({ traffic: pool.traffic ?? part.traffic }).sure;
  return listening
    .flatMap(({ service }) => onOtherPorts(service, pool.ports))
    .flatMap(({ own, other }) =>
      members.map(({ to, conditions }) => ({
        part,
        list: 'balanced',
        box: box({ from: clients.maybe, to: addressesOf(catalog, part.addresses), service: own }),
        gives: { from: pool.source && sourcesOf(catalog, pool.source), to, service: other },
        conditions,
        doubt: other && sizeOf(other) > 1 ? 'which port of the range it picks is not known' : undefined,
      })),
    );
}

export function rewritesOf(part: Nat | Balancer, catalog: Catalog): Rewrite[] {
  const all =
    part.part === 'nat' ? natRewrites(part, catalog) : part.pools.flatMap((pool) => poolRewrites(part, pool, catalog));
  return all.filter((rewrite) => isFilled(rewrite.box) && isFilled(resultOf(rewrite)));
}

/** All that the packets which it matches may become. */
export function resultOf({ box: matched, gives }: Rewrite): Box {
  const { from = matched.from, to = matched.to, service = matched.service } = gives;
  return { from, to, service, sourcePort: matched.sourcePort };
}

/** The packets that it may turn into some of `result`. */
export function originOf({ box: matched, gives }: Rewrite, result: Box): Box {
  const side = (name: RewritableSide): Ranges => (gives[name] ? matched[name] : intersect(matched[name], result[name]));
  const sourcePort = intersect(matched.sourcePort, result.sourcePort);
  return { from: side('from'), to: side('to'), service: side('service'), sourcePort };
}
