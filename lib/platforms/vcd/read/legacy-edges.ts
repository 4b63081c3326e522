import * as z from 'zod';
import { append } from '../../../collections.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, isRecord, pick, recordsAt, textAt } from '../../../json.ts';
import type { QueryRecord } from '../client.ts';
import { urnIn, uuidIn } from '../ids.ts';
import { legacyFirewall, legacyRuleName } from '../types/legacy-firewall.ts';
import { subnetOfScope } from '../types/network.ts';
import { rule, ruleKey } from '../types/rule.ts';
import { noticeLegacyServices } from './legacy-services.ts';
import type { Lists } from './lists.ts';
import { addListed, type Reader } from './reader.ts';

/** The DHCP pools of each network whose NSX-V edge gateway was read. */
export type DhcpPools = Map<string | undefined, Attributes[]>;

const edgeSchema = z.object({ Configuration: z.looseObject({}) });

export async function readLegacyEdges(reader: Reader, lists: Lists): Promise<DhcpPools> {
  const edges = [...lists.edges].filter(([key]) => lists.legacyEdges.has(key));
  const configurations = await Promise.all(edges.map(([key, record]) => readEdge(reader, key, record, lists)));
  const pools: DhcpPools = new Map();
  for (const configuration of configurations) {
    for (const link of interfacesOf(configuration, 'internal')) pools.set(networkOf(link), []);
    for (const pool of recordsAt(configuration, 'EdgeGatewayServiceConfiguration.GatewayDhcpService.Pool')) {
      append(pools, networkOf(pool), { startAddress: pool.LowIpAddress, endAddress: pool.HighIpAddress });
    }
  }
  return pools;
}

async function readEdge(reader: Reader, key: string, record: QueryRecord, lists: Lists): Promise<unknown> {
  const { client, snapshot } = reader;
  const name = record['@name'];
  const edge = await snapshot.attempt(`edge gateway ${name}`, { types: [legacyFirewall], key }, () =>
    client.xml(`admin/edgeGateway/${uuidIn(key)}`, 'EdgeGateway', edgeSchema),
  );
  const service = pick(edge, 'Configuration.EdgeGatewayServiceConfiguration.FirewallService');
  const raw = { ...(isRecord(service) && service), ...addressesOf(edge?.Configuration), vdc: lists.vdcOf(record) };
  addListed(reader, legacyFirewall, raw, { key, name });

  const parent = { type: legacyFirewall.name, key };
  for (const [position, item] of recordsAt(service, 'FirewallRule').entries()) {
    const id = textAt(item, 'Id') || `#${position + 1}`;
    const identity = { key: ruleKey(key, id), id, name: legacyRuleName(textAt(item, 'Description'), id) };
    addListed(reader, rule, { Policy: 'allow', ...item }, { ...identity, parent, position });
  }
  noticeLegacyServices(reader, { key, name }, edge?.Configuration);
  return edge?.Configuration;
}

function interfacesOf(configuration: unknown, side: 'uplink' | 'internal'): Attributes[] {
  return recordsAt(configuration, 'GatewayInterfaces.GatewayInterface').filter(
    (link) => (textAt(link, 'InterfaceType').toLowerCase() === 'uplink') === (side === 'uplink'),
  );
}

function addressesOf(configuration: unknown): Attributes {
  const subnets = (side: 'uplink' | 'internal'): Attributes[] =>
    recordsAt(interfacesOf(configuration, side), '*.SubnetParticipation');
  return {
    internal_subnets: subnets('internal').map(subnetOfScope),
    static_routes: pick(configuration, 'EdgeGatewayServiceConfiguration.StaticRoutingService.StaticRoute.*.Network'),
    uplink_addresses: subnets('uplink').flatMap((subnet) => [
      ...asList(subnet.IpAddress),
      ...recordsAt(subnet, 'IpRanges.IpRange').map(({ StartAddress, EndAddress }) => `${StartAddress}-${EndAddress}`),
    ]),
  };
}

function networkOf(holder: Attributes): string | undefined {
  return urnIn('network', pick(holder, 'Network.@href'));
}
