import { parseAddressRange } from '../firewall/addresses.ts';
import type { Balancer, FirewallModel, Nat, Part, Traffic } from '../firewall/model.ts';
import { LAST_PORT, type PortRange } from '../firewall/ports.ts';
import { mapLeaves, stringsIn } from '../json.ts';
import { HIDDEN } from './secrets.ts';

const ANY_ADDRESS = ['0.0.0.0/0'];
const ANY_PORT: readonly PortRange[] = [[1, LAST_PORT]];
/** A way in needs a public address. This one is reserved, so it is nobody's. */
export const STAND_IN = ['240.0.0.1'];
const CONDITION = 'a value that is sensitive, and so was not stored';

function isHidden(value: unknown): boolean {
  return JSON.stringify(value ?? '').includes(HIDDEN);
}

function or<T>(value: T, wider: T): T {
  return isHidden(value) ? wider : value;
}

function widenedNat(nat: Nat): Nat {
  const { action, external, internal, peers, externalPorts, conditions = [] } = nat;
  if (!isHidden([external, internal, peers, externalPorts])) return nat;
  return {
    ...nat,
    external: or(external, action === 'snat' ? ANY_ADDRESS : STAND_IN),
    internal: or(internal, ANY_ADDRESS),
    peers: or(peers, undefined),
    externalPorts: or(externalPorts, ANY_PORT),
    firewallSees: isHidden(external) && nat.firewallSees === 'external' ? 'unknown' : nat.firewallSees,
    conditions: [...conditions, CONDITION],
  };
}

function widenedBalancer(balancer: Balancer): Balancer {
  const widened = (traffic: readonly Traffic[]): Traffic[] =>
    traffic.map((one) => ({ ...one, ports: or(one.ports, ANY_PORT) }));
  const pools = balancer.pools.map((pool) => {
    const { traffic, ports, source, conditions = [] } = pool;
    if (!isHidden([balancer.addresses, balancer.traffic, traffic, ports, source])) return pool;
    return {
      ...pool,
      traffic: traffic && widened(traffic),
      ports: or(ports, ANY_PORT),
      source: or(source, ANY_ADDRESS),
      conditions: [...conditions, CONDITION],
    };
  });
  return { ...balancer, addresses: or(balancer.addresses, STAND_IN), traffic: widened(balancer.traffic), pools };
}

/** A NAT rule or balancer whose address or port was masked may match more, so that a stored run never says "denied" wrongly. */
export function widenedWhereHidden(part: Part): Part {
  if (part.part === 'nat') return widenedNat(part);
  return part.part === 'balancer' ? widenedBalancer(part) : part;
}

/** A public address that a stored firewall does not know may be the very one that was masked. */
export function withAskedAddress(
  model: FirewallModel,
  ends: readonly string[],
  internal: readonly string[],
): FirewallModel {
  const inside = internal.flatMap((range) => parseAddressRange(range) ?? []);
  const asked = ends.find((end) => {
    const range = parseAddressRange(end);
    const isOneAddress = range?.family === 4 && range.first === range.last;
    const isPublic = isOneAddress && !inside.some(({ first, last }) => first <= range.first && range.first <= last);
    return isPublic && !stringsIn(model).includes(end);
  });
  return asked ? mapLeaves(model, (value) => (value === STAND_IN[0] ? asked : value)) : model;
}
