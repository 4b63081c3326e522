import { nounOf, type ObjectType } from '../../../estate/object-type.ts';
import type { Entity, QueryRecord, VcdClient } from '../client.ts';
import { type UrnType, urnIn, uuidIn } from '../ids.ts';
import { textAt } from '../types/fields.ts';
import { edgeNameIn, legacyFirewall } from '../types/legacy-firewall.ts';
import { network } from '../types/network.ts';
import { distributedFirewall, edgeFirewall, edgeKeyIn } from '../types/nsxt-firewall.ts';
import { vapp } from '../types/vapp.ts';
import { vm } from '../types/vm.ts';
import { byUrn, type Reader, readIfAllowed } from './reader.ts';

/** What exists, by URN. Only a list proves absence. A JSON list that could not be read is `undefined`. */
export interface Lists {
  vapps: Map<string, QueryRecord>;
  networks: Map<string, QueryRecord>;
  edges: Map<string, QueryRecord>;
  jsonNetworks?: Map<string, Entity>;
  jsonEdges?: Map<string, Entity>;
  vdcGroups?: Map<string, Entity>;
  vdcs: string[];
  vdcOf(record: QueryRecord | undefined): string | undefined;
}

export async function readLists(reader: Reader): Promise<Lists> {
  const { client, snapshot } = reader;
  const query = (
    what: string,
    type: Parameters<VcdClient['query']>[0],
    ...types: ObjectType[]
  ): Promise<QueryRecord[] | undefined> => snapshot.attempt(`the list of ${what}`, { types }, () => client.query(type));
  const hasNsxtNetworks = reader.managed('vcd_network_routed_v2').length > 0;

  const [vapps, networks, edges, jsonNetworks, jsonEdges, vdcGroups] = await Promise.all([
    query('vApps', 'vApp', vapp, vm),
    query('networks', 'orgVdcNetwork', network),
    query('edge gateways', 'edgeGateway', legacyFirewall),
    jsonList(reader, 'orgVdcNetworks', 'network', network, hasNsxtNetworks),
    jsonList(reader, 'edgeGateways', 'gateway', edgeFirewall),
    jsonList(reader, 'vdcGroups', 'vdcGroup', distributedFirewall),
  ]);
  const vdcs = vdcNames([vapps, networks, edges].flatMap((records) => records ?? []));
  return {
    vapps: byUrn('vapp', vapps),
    networks: byUrn('network', networks),
    edges: byUrn('gateway', edges),
    jsonNetworks,
    jsonEdges,
    vdcGroups,
    vdcs: [...vdcs.values()],
    vdcOf: (record) => textAt(record, '@vdcName') || vdcs.get(uuidIn(record?.['@vdc'])),
  };
}

async function jsonList(
  reader: Reader,
  path: string,
  urnType: UrnType,
  type: ObjectType,
  isNeeded = false,
): Promise<Map<string, Entity> | undefined> {
  if (!reader.client.hasCloudApi && !isNeeded) return undefined;
  const read = [`the list of ${nounOf(type)}s`, { types: [type] }, () => reader.client.list(path)] as const;
  const entities = await (isNeeded ? reader.snapshot.attempt(...read) : readIfAllowed(reader, ...read));
  return entities && new Map(entities.map((entity) => [urnIn(urnType, entity.id) ?? entity.id, entity]));
}

/** Some records name their VDC, and others only link to it. */
function vdcNames(records: readonly QueryRecord[]): Map<string | undefined, string> {
  return new Map(
    records.flatMap((record) => {
      const [uuid, name] = [uuidIn(record['@vdc']), textAt(record, '@vdcName') || textAt(record, '@orgVdcName')];
      return uuid && name ? [[uuid, name]] : [];
    }),
  );
}

/** The query and the JSON list both hold edge gateways of either kind. */
export function isNsxtEdge({ managed }: Reader, { edges, jsonEdges }: Lists): (key: string) => boolean {
  const nsxtKeys = new Set(managed('vcd_nsxt_firewall').map(edgeKeyIn));
  const legacyNames = new Set(managed('vcd_firewall_rules').map(edgeNameIn));
  return (key) => {
    const [record, entity] = [edges.get(key), jsonEdges?.get(key)];
    const backing = textAt(entity, 'gatewayBacking.gatewayType') || textAt(record, '@gatewayType');
    if (backing) return backing.startsWith('NSXT');
    return nsxtKeys.has(key) || !record || (entity !== undefined && !legacyNames.has(record['@name']));
  };
}
