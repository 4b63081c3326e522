import type { Family } from './addresses.ts';
import type { Box } from './box.ts';
import type { Traffic } from './model.ts';
import { LAST_PORT, type PortRange } from './ports.ts';
import { EVERYTHING, has, prefer, type Ranges, span, subtract, union } from './ranges.ts';

// A point on the service line is a protocol followed by 16 bits: a destination port, or an ICMP type and code.

export const PROTOCOLS = { icmp: 1, tcp: 6, udp: 17, gre: 47, esp: 50, ah: 51, icmpv6: 58, sctp: 132 } as const;

const { icmp, tcp, udp, gre, icmpv6, sctp } = PROTOCOLS;
export const WITH_PORTS: readonly number[] = [tcp, udp, sctp];
export const WITH_TYPES: readonly number[] = [icmp, icmpv6];

/** Some or all of one protocol. */
export function ofProtocol(protocol: number, first = 0, last = LAST_PORT): Ranges {
  return span(protocol * 0x1_0000 + first, protocol * 0x1_0000 + last);
}

export function portsOf(protocol: number, ports: readonly PortRange[]): Ranges {
  return union(ports.map(([first, last]) => ofProtocol(protocol, first, last)));
}

function icmpOf(protocol: number, { icmpType, icmpCode }: Traffic): Ranges {
  if (icmpType === undefined && icmpCode === undefined) return ofProtocol(protocol);
  const types = icmpType === undefined ? Array.from({ length: 256 }, (_, type) => type) : [icmpType];
  return union(types.map((type) => ofProtocol(protocol, type * 256 + (icmpCode ?? 0), type * 256 + (icmpCode ?? 255))));
}

export function sidesOf(traffic: Traffic): Pick<Box, 'service' | 'sourcePort'> {
  const { protocol, ports, sourcePorts } = traffic;
  if (protocol === 'any' && !ports && !sourcePorts) return { service: EVERYTHING, sourcePort: EVERYTHING };
  if (protocol !== 'any' && !WITH_PORTS.includes(protocol)) {
    const service = WITH_TYPES.includes(protocol) ? icmpOf(protocol, traffic) : ofProtocol(protocol);
    return { service, sourcePort: EVERYTHING };
  }
  const protocols = protocol === 'any' ? WITH_PORTS : [protocol];
  return {
    service: union(protocols.map((one) => (ports ? portsOf(one, ports) : ofProtocol(one)))),
    sourcePort: sourcePorts ? union(sourcePorts.map(([first, last]) => span(first, last))) : EVERYTHING,
  };
}

function servicesWithout(foreignIcmp: number): Ranges {
  const impossible = [ofProtocol(foreignIcmp), ...WITH_PORTS.map((protocol) => ofProtocol(protocol, 0, 0))];
  return subtract(span(0, 0xff_ffff), union(impossible));
}

/** Nothing uses port 0, so a rule for ports 1-65535 leaves nothing out. */
export const REAL_SERVICES: Record<Family, Ranges> = { 4: servicesWithout(icmpv6), 6: servicesWithout(icmp) };
export const REAL_SOURCE_PORTS = span(1, LAST_PORT);
export const EVERY_TCP_PORT = ofProtocol(tcp, 1);
export const EVERY_UDP_PORT = ofProtocol(udp, 1);
export const TCP_AND_UDP = union([ofProtocol(tcp), ofProtocol(udp)]);

const FAMILIAR = [
  ...[22, 443, 3389, 80, 445, 5432, 3306, 1433, 8080].map((port) => ofProtocol(tcp, port, port)),
  ...[53, 123, 161].map((port) => ofProtocol(udp, port, port)),
  ofProtocol(tcp),
  ofProtocol(udp),
  ofProtocol(icmp, 8 * 256, 8 * 256),
  ofProtocol(icmpv6, 128 * 256, 128 * 256),
  ...[icmp, icmpv6, gre].map((protocol) => ofProtocol(protocol)),
];

export const USUAL_SOURCE_PORT = 49_152n;

/** The member that a person would most likely try. The set must not be empty. */
export function pickService(services: Ranges): bigint {
  return prefer(services, FAMILIAR)[0] as bigint;
}

export function pickSourcePort(ports: Ranges): bigint {
  return has(ports, USUAL_SOURCE_PORT) ? USUAL_SOURCE_PORT : (ports[0] as bigint);
}

export function protocolName(protocol: number): string {
  return Object.entries(PROTOCOLS).find(([, number]) => number === protocol)?.[0] ?? `ip/${protocol}`;
}

export function hasPorts(service: bigint): boolean {
  return WITH_PORTS.includes(Number(service >> 16n));
}

/** `tcp/22`, `icmp/8`, `icmp/3/4` with a code, `gre` or `ip/89`. */
export function formatService(service: bigint): string {
  const protocol = Number(service >> 16n);
  const detail = Number(service & 0xffffn);
  const name = protocolName(protocol);
  if (hasPorts(service)) return `${name}/${detail}`;
  if (!WITH_TYPES.includes(protocol)) return name;
  return detail % 256 === 0 ? `${name}/${detail >> 8}` : `${name}/${detail >> 8}/${detail % 256}`;
}
