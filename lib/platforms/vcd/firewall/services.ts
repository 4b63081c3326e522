import { translator } from '../../../difference/translator.ts';
import { icmpTypeNamed } from '../../../firewall/icmp.ts';
import type { ServiceList, Traffic } from '../../../firewall/model.ts';
import { type PortRange, parsePortRange } from '../../../firewall/ports.ts';
import { portProfile } from '../types/port-profile.ts';
import { UNKNOWN } from './parts.ts';

const PROTOCOLS = new Map([
  ['icmp', 1],
  ['icmpv4', 1],
  ['tcp', 6],
  ['udp', 17],
  ['icmpv6', 58],
]);

/** No ports means all. For ICMP, they are the names of types. */
export interface PortEntry {
  protocol: string;
  port: readonly string[];
  source_port?: readonly string[];
}

/** What driftwall does not know among the entries may match anything. */
export function servicesOf(entries: readonly PortEntry[]): Required<ServiceList> {
  const traffic = entries.flatMap(trafficOf);
  return {
    traffic: traffic.filter((entry) => entry !== undefined),
    services: traffic.includes(undefined) ? [UNKNOWN] : [],
  };
}

function trafficOf({ protocol: word, port, source_port = [] }: PortEntry): (Traffic | undefined)[] {
  const protocol = PROTOCOLS.get(word.toLowerCase());
  if (protocol === undefined) return [undefined];
  if (/^icmp/i.test(word)) {
    const types = port.map((name) => icmpTypeNamed(protocol, name));
    if (types.length === 0) return [{ protocol }];
    return types.map((icmpType) => (icmpType === undefined ? undefined : { protocol, icmpType }));
  }
  if (![...port, ...source_port].every(parsePortRange)) return [undefined];
  return [{ protocol, ports: portRanges(port), sourcePorts: portRanges(source_port) }];
}

/** `undefined` for every port. */
export function portRanges(ports: readonly string[]): PortRange[] | undefined {
  const ranges = ports.map(parsePortRange);
  return ranges.length > 0 && ranges.every((range) => range !== undefined) ? ranges : undefined;
}

export const profileTranslator = translator(portProfile, ({ key: id, name, form }) => {
  const { traffic, services } = servicesOf(form.app_port);
  const isExact = traffic.length > 0 && services.length === 0;
  return { part: 'service', id, name, traffic, bound: isExact ? undefined : 'at-least' };
});
