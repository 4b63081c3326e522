import * as z from 'zod';
import { unique } from '../../../collections.ts';
import { recordsAt } from '../../../json.ts';
import { entitySchema } from '../client.ts';
import { inPath, uuidIn } from '../ids.ts';
import { network, networkResource, networkV2Resource } from '../types/network.ts';
import type { DhcpPools } from './legacy-edges.ts';
import type { Lists } from './lists.ts';
import { addListed, namedBy, type Reader } from './reader.ts';

const networkSchema = z.looseObject({ Configuration: z.looseObject({}) });

/** The JSON list holds whole networks. One that only the query has is read by itself, if state names it. */
export async function readNetworks(reader: Reader, lists: Lists, dhcp: DhcpPools): Promise<void> {
  const { client, snapshot } = reader;
  const needsXml = namedBy('network', reader.managed(...networkResource.names));
  const needsJson = namedBy('network', reader.managed(...networkV2Resource.names));

  async function readNetwork(key: string): Promise<void> {
    const record = lists.networks.get(key);
    const listed = lists.jsonNetworks?.get(key);
    const name = listed?.name ?? record?.['@name'] ?? key;
    const attempt = <T>(read: () => Promise<T>): Promise<T | undefined> =>
      snapshot.attempt(`network ${name}`, { types: [network], key }, read);

    const json =
      !listed && needsJson(key, name)
        ? await attempt(() => client.json(`orgVdcNetworks/${inPath(key)}`, entitySchema))
        : listed;
    const xml =
      !json?.subnets && needsXml(key, name)
        ? await attempt(() => client.xml(`network/${uuidIn(key)}`, 'OrgVdcNetwork', networkSchema))
        : undefined;
    const [scope] = recordsAt(xml, 'Configuration.IpScopes.IpScope');
    const raw = { record, json, xml, scope, vdc: lists.vdcOf(record), dhcp_pool: dhcp.get(key) };
    addListed(reader, network, raw, { key, name });
  }
  await Promise.all(unique([...lists.networks.keys(), ...(lists.jsonNetworks?.keys() ?? [])]).map(readNetwork));
}
