import * as z from 'zod';
import { nounOf, type ObjectType } from '../../../estate/object-type.ts';
import { ifThere } from '../../../http/failure.ts';
import { textAt } from '../../../json.ts';
import type { Entity, ListOptions, QueryRecord, VcdClient } from '../client.ts';
import { inPath, type UrnType, urnIn, uuidIn } from '../ids.ts';
import { edgeNameIn, legacyFirewall } from '../types/legacy-firewall.ts';
import { network } from '../types/network.ts';
import { distributedFirewall, edgeFirewall, edgeKeyIn } from '../types/nsxt-firewall.ts';
import { vapp } from '../types/vapp.ts';
import { vm } from '../types/vm.ts';
import { SINCE } from '../versions.ts';
import { byUrn, type Reader, readIfAllowed, unlessRefused } from './reader.ts';

/** Cloud Director refuses to list more at once. */
const NETWORKS_PER_PAGE = 32;

/** What exists, by URN. Only a list proves absence. A JSON list that could not be read is `undefined`. */
export interface Lists {
  vapps: Map<string, QueryRecord>;
  networks: Map<string, QueryRecord>;
  /** Of either kind, as in `jsonEdges`. */
  edges: Map<string, QueryRecord>;
  /** The keys of those that NSX-V backs. */
  legacyEdges: Set<string>;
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

  const [vapps, networks, edges, jsonNetworks, jsonEdges, vdcGroups] = await Promise.all([
    query('vApps', 'vApp', vapp, vm),
    query('networks', 'orgVdcNetwork', network),
    query('edge gateways', 'edgeGateway', legacyFirewall),
    listNetworks(reader),
    listOwners(reader, 'edgeGateways', 'gateway', edgeFirewall, { since: SINCE.gatewaysWithoutFirewall }),
    listOwners(reader, 'vdcGroups', 'vdcGroup', distributedFirewall),
  ]);
  const vdcs = vdcNames([vapps, networks, edges].flatMap((records) => records ?? []));
  const edgesByUrn = byUrn('gateway', edges);
  return {
    vapps: byUrn('vapp', vapps),
    networks: byUrn('network', networks),
    edges: edgesByUrn,
    legacyEdges: await legacyAmong(reader, edgesByUrn, jsonEdges),
    jsonNetworks,
    jsonEdges,
    vdcGroups,
    vdcs: [...vdcs.values()],
    vdcOf: (record) => textAt(record, '@vdcName') || vdcs.get(uuidIn(record?.['@vdc'])),
  };
}

async function jsonList(
  { client }: Reader,
  path: string,
  urnType: UrnType,
  options?: ListOptions,
): Promise<Map<string, Entity>> {
  return new Map((await client.list(path, options)).map((entity) => [urnIn(urnType, entity.id) ?? entity.id, entity]));
}

async function listNetworks(reader: Reader): Promise<Map<string, Entity> | undefined> {
  const read = [
    'the list of networks',
    { types: [network] },
    () => jsonList(reader, 'orgVdcNetworks', 'network', { pageSize: NETWORKS_PER_PAGE }),
  ] as const;
  if (reader.managed('vcd_network_routed_v2').length > 0) return reader.snapshot.attempt(...read);
  return reader.client.offers(SINCE.cloudApi) ? readIfAllowed(reader, ...read) : undefined;
}

/** Lists what can have a firewall. A refusal costs nothing: networks lead to every firewall that protects anything. */
async function listOwners(
  reader: Reader,
  path: string,
  urnType: UrnType,
  type: ObjectType,
  options?: ListOptions,
): Promise<Map<string, Entity> | undefined> {
  if (!reader.client.offers(SINCE.cloudApi)) return undefined;
  return reader.snapshot.attempt(`the list of ${nounOf(type)}s`, { types: [type] }, () =>
    unlessRefused(jsonList(reader, path, urnType, options)),
  );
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

async function legacyAmong(
  { client, snapshot, managed }: Reader,
  edges: ReadonlyMap<string, QueryRecord>,
  jsonEdges?: ReadonlyMap<string, Entity>,
): Promise<Set<string>> {
  const nsxtKeys = new Set(managed('vcd_nsxt_firewall').map(edgeKeyIn));
  const legacyNames = new Set(managed('vcd_firewall_rules').map(edgeNameIn));
  async function isLegacy(key: string, record: QueryRecord): Promise<boolean> {
    const backing = textAt(jsonEdges?.get(key), 'gatewayBacking.gatewayType') || textAt(record, '@gatewayType');
    if (backing) return !backing.startsWith('NSXT');
    if (nsxtKeys.has(key)) return false;
    if (!client.offers(SINCE.cloudApi) || legacyNames.has(record['@name'])) return true;
    // Nothing says which kind it is, but only NSX-T's has its rules here.
    const scope = { types: [legacyFirewall, edgeFirewall], key };
    const lacksRules = await snapshot.attempt(`edge gateway ${record['@name']}`, scope, async () => {
      return !(await ifThere(client.json(edgeRulesPath(key), z.looseObject({})), [400, 403, 404]));
    });
    return lacksRules ?? false;
  }
  const keys = await Promise.all([...edges].map(async ([key, record]) => ((await isLegacy(key, record)) ? key : [])));
  return new Set(keys.flat());
}

export function edgeRulesPath(key: string): string {
  return `edgeGateways/${inPath(key)}/firewall/rules`;
}
