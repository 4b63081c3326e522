import { address, addressSet, block, flag, optionalNumber, portSet, setOf, text } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';

function portsOf(protocol: 'TCP' | 'UDP'): (raw: Attributes) => string[] {
  return (raw) =>
    recordsAt(raw, 'servicePorts')
      .filter((port) => textAt(port, 'tcpUdpProfile.type').startsWith('UDP') === (protocol === 'UDP'))
      .map(({ portStart, portEnd }) => `${portStart}-${portEnd || portStart}`);
}

function enabledMembers({ pool }: Attributes): Attributes[] {
  return recordsAt(pool, 'members').filter(({ enabled }) => enabled !== false);
}

/** State is not compared with it, so an edit may be Terraform's. */
const UNCOMPARED = { derived: true };

/** A way in through an edge gateway's load balancer. It is read for its paths, and not compared with state. */
export const virtualService = defineObjectType({
  name: 'virtual-service',
  fields: {
    enabled: { as: flag, default: true, ...UNCOMPARED },
    addresses: {
      as: addressSet,
      api: (raw) => [raw.virtualIpAddress, raw.ipv6VirtualIpAddress].filter(Boolean),
      ...UNCOMPARED,
    },
    tcp_ports: { as: portSet, api: portsOf('TCP'), ...UNCOMPARED },
    udp_ports: { as: portSet, api: portsOf('UDP'), ...UNCOMPARED },
    members: {
      as: setOf(block({ ip: address, port: optionalNumber }, { ip: 'ipAddress' })),
      api: enabledMembers,
      ...UNCOMPARED,
    },
    member_group_id: { as: text, api: 'pool.memberGroupRef.id', refersTo: ['firewall-group'], ...UNCOMPARED },
    default_port: { as: optionalNumber, api: 'pool.defaultPort', ...UNCOMPARED },
    pool_known: { as: flag, api: ({ pool }) => pool !== undefined, ...UNCOMPARED },
    /** Where members see the traffic come from. None where they see the client. */
    service_networks: { as: addressSet, ...UNCOMPARED },
  },
});
