import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { icmpTypeNamed } from '../../../firewall/icmp.ts';
import type { Service, Traffic } from '../../../firewall/model.ts';
import { type PortRange, parsePortRange } from '../../../firewall/ports.ts';
import type { service } from '../types/service.ts';

type ServiceForm = FormOf<typeof service>;

const PROTOCOLS = new Map<string, number>([
  ...['TCP', 'FTP', 'ORACLE_TNS', 'MS_RPC_TCP', 'SUN_RPC_TCP'].map((name) => [name, 6] as const),
  ...['UDP', 'TFTP', 'MS_RPC_UDP', 'SUN_RPC_UDP', 'NBNS_BROADCAST', 'NBDG_BROADCAST'].map(
    (name) => [name, 17] as const,
  ),
  ...Object.entries({ ICMP: 1, IGMP: 2, GRE: 47, ESP: 50, AH: 51, IPV6ICMP: 58, SCTP: 132 }),
]);

export function translateService({ key, name, form }: LiveObject<ServiceForm>): Service {
  // A layer-7 service matches an application, which its ports do not prove.
  const traffic = form.layer === 'layer7' ? [undefined] : [form, ...form.other_elements].flatMap(trafficOf);
  const known = traffic.filter((each) => each !== undefined);
  return {
    part: 'service',
    id: key,
    name,
    traffic: known,
    bound: known.length < traffic.length ? 'at-least' : undefined,
  };
}

/** `undefined` stands for traffic that driftwall does not know. */
function trafficOf({
  protocol: protocolName,
  ports,
  source_ports,
}: ServiceForm['other_elements'][number]): (Traffic | undefined)[] {
  if (protocolName === 'L3_OTHERS') return [/^\d+$/.test(`${ports}`) ? { protocol: Number(ports) } : undefined];
  const protocol = PROTOCOLS.get(protocolName);
  if (protocol === undefined) return [undefined];
  const words = ports.filter((port) => port !== 'any');
  if ((protocol === 1 || protocol === 58) && words.length > 0) {
    return words.map((word) => {
      const icmpType = icmpTypeNamed(protocol, word);
      return icmpType === undefined ? undefined : { protocol, icmpType };
    });
  }
  if (!words.every(parsePortRange)) return [undefined];
  return [{ protocol, ports: portRanges(words), sourcePorts: portRanges(source_ports) }];
}

/** No ports at all means every port. */
export function portRanges(ports: readonly string[]): PortRange[] | undefined {
  const ranges = ports.map(parsePortRange).filter((range) => range !== undefined);
  return ranges.length > 0 ? ranges : undefined;
}
