import { translator } from '../../../difference/translator.ts';
import type { ServiceList, Traffic } from '../../../firewall/model.ts';
import { type PortRange, parsePortRange } from '../../../firewall/ports.ts';
import { service } from '../types/service.ts';
import type { ServiceEntries } from '../types/service-entries.ts';

const PROTOCOLS: Record<string, number> = { ICMPV4: 1, IGMP: 2, TCP: 6, UDP: 17, ICMPV6: 58 };

/** The protocol on which each application gateway listens. */
const ALGORITHMS: Record<string, string> = {
  FTP: 'TCP',
  MS_RPC_TCP: 'TCP',
  ORACLE_TNS: 'TCP',
  SUN_RPC_TCP: 'TCP',
  MS_RPC_UDP: 'UDP',
  NBDG_BROADCAST: 'UDP',
  NBNS_BROADCAST: 'UDP',
  SUN_RPC_UDP: 'UDP',
  TFTP: 'UDP',
};

const IP_ETHER_TYPES = [0x0800, 0x86dd];

interface EntryTraffic extends Required<ServiceList> {
  /** False when an entry matches traffic that the model cannot describe. */
  isWhole: boolean;
}

export function trafficOf(entries: ServiceEntries): EntryTraffic {
  const traffic = [
    ...entries.l4_port_set_entry.map((entry) => onPorts(entry.protocol, entry.destination_ports, entry.source_ports)),
    ...entries.algorithm_entry.map((entry) =>
      onPorts(ALGORITHMS[entry.algorithm] ?? '', entry.destination_port, entry.source_ports),
    ),
    ...entries.icmp_entry.flatMap(({ protocol, icmp_type, icmp_code }) =>
      // An entry that names no version is ICMP all the same.
      (protocol ? [protocol] : ['ICMPv4', 'ICMPv6']).map((version) =>
        of(version, {
          ...(icmp_type !== null && { icmpType: icmp_type }),
          ...(icmp_code !== null && { icmpCode: icmp_code }),
        }),
      ),
    ),
    ...entries.igmp_entry.map(({ protocol }) => of(protocol, {})),
    ...entries.ip_protocol_entry,
  ];
  const hasIpFrames = entries.ether_type_entry.some(({ ether_type }) => IP_ETHER_TYPES.includes(ether_type));
  return {
    services: entries.nested_service_entry.map(({ nested_service_path }) => nested_service_path),
    traffic: traffic.filter((each) => each !== undefined),
    isWhole: !traffic.includes(undefined) && !hasIpFrames && entries.unknown_entry.length === 0,
  };
}

function of(name: string, narrowed: Omit<Traffic, 'protocol'>): Traffic | undefined {
  const protocol = PROTOCOLS[name.toUpperCase()];
  return protocol === undefined ? undefined : { protocol, ...narrowed };
}

function onPorts(protocol: string, destination: string[], source: string[]): Traffic | undefined {
  const [ports, sourcePorts] = [destination.map(parsePortRange), source.map(parsePortRange)];
  if (!areAllKnown(ports) || !areAllKnown(sourcePorts)) return undefined;
  return of(protocol, { ...(ports.length > 0 && { ports }), ...(sourcePorts.length > 0 && { sourcePorts }) });
}

function areAllKnown(ranges: (PortRange | undefined)[]): ranges is PortRange[] {
  return !ranges.includes(undefined);
}

export const serviceTranslator = translator(service, ({ key: id, name, form }) => {
  const { isWhole, ...matched } = trafficOf(form);
  return { part: 'service', id, name, ...matched, ...(!isWhole && { bound: 'at-least' }) };
});
