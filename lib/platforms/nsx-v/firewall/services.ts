import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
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

const ICMP_TYPES: Record<number, Map<string, number>> = {
  1: new Map(
    Object.entries({
      'echo-reply': 0,
      'destination-unreachable': 3,
      'source-quench': 4,
      redirect: 5,
      'echo-request': 8,
      'router-advertisement': 9,
      'router-solicitation': 10,
      'time-exceeded': 11,
      'parameter-problem': 12,
      'timestamp-request': 13,
      'timestamp-reply': 14,
      'address-mask-request': 17,
      'address-mask-reply': 18,
    }),
  ),
  58: new Map(
    Object.entries({
      'destination-unreachable': 1,
      'packet-too-big': 2,
      'time-exceeded': 3,
      'parameter-problem': 4,
      'echo-request': 128,
      'echo-reply': 129,
      'multicast-listener-query': 130,
      'multicast-listener-report': 131,
      'multicast-listener-done': 132,
      'router-solicitation': 133,
      'router-advertisement': 134,
      'neighbor-solicitation': 135,
      'neighbor-advertisement': 136,
      redirect: 137,
    }),
  ),
};

export function translateService({ key, name, form }: LiveObject<ServiceForm>): Service {
  const traffic = [form, ...form.other_elements].flatMap(trafficOf);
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
  const icmpTypes = ICMP_TYPES[protocol];
  if (icmpTypes && words.length > 0) {
    return words.map((word) => {
      const icmpType = /^\d+$/.test(word) ? Number(word) : icmpTypes.get(word);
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
