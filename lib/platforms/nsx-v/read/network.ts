import type { Attributes, ObjectType } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';
import type { Item } from '../client.ts';
import { dhcpRelay } from '../types/dhcp-relay.ts';
import { edgeInterface, interfaceKey } from '../types/edge-interface.ts';
import { distributedSwitch, edge, edgeRouting, natRule, transportZone } from '../types/inventory.ts';
import { logicalSwitch } from '../types/logical-switch.ts';
import { edgeFirewall, edgeLinks, virtualServer } from '../types/unmodelled.ts';
import { addItems, type Reader, valuesInState } from './context.ts';
import { readGatewayServices, subnetsOf } from './gateway-services.ts';

const VDN = '/api/2.0/vdn';
const EDGES = '/api/4.0/edges';

export async function readNetwork(reader: Reader): Promise<void> {
  const { client, snapshot } = reader;
  await Promise.all([
    snapshot.attempt('the logical switches', { types: [logicalSwitch] }, async () => {
      const listing = { path: `${VDN}/virtualwires`, root: 'virtualWires', items: 'dataPage.virtualWire' };
      addItems(reader, logicalSwitch, await client.pages(listing, ['startindex', 'pagesize']));
    }),
    snapshot.attempt('the transport zones', { types: [transportZone] }, async () => {
      addItems(
        reader,
        transportZone,
        await client.list({ path: `${VDN}/scopes`, root: 'vdnScopes', items: 'vdnScope' }),
      );
    }),
    snapshot.attempt('the distributed switches', { types: [distributedSwitch] }, async () => {
      for (const raw of recordsAt(await client.documentIfAny(`${VDN}/switches`, 'vdsContexts'), 'vdsContext')) {
        snapshot.add(distributedSwitch, raw, { key: textAt(raw, 'switch.objectId'), name: textAt(raw, 'switch.name') });
      }
    }),
    snapshot.attempt(
      'the edges',
      { types: [edge, edgeInterface, dhcpRelay, natRule, edgeRouting, edgeFirewall, virtualServer] },
      async () => {
        const edges = await client.pages({ path: EDGES, root: 'pagedEdgeList', items: 'edgePage.edgeSummary' });
        const inState = valuesInState(reader, 'edgeid', 'nsx_edge_interface', 'nsx_dhcp_relay');
        addItems(reader, edge, edges);
        await Promise.all(edges.map((item) => readEdge(reader, item, inState.has(item.objectId))));
      },
    ),
  ]);
}

async function readEdge(reader: Reader, item: Item, isInState: boolean): Promise<void> {
  const { client, snapshot } = reader;
  const { objectId: id, name } = item;
  const parent = { type: edge.name, key: id };
  const path = `${EDGES}/${encodeURIComponent(id)}`;
  const type = textAt(item, 'edgeType');
  const attempt = (what: string, objectType: ObjectType, read: () => Promise<void>): Promise<void> =>
    snapshot.attempt(`the ${what} of edge ${name}`, { types: [objectType], parent }, read);

  const readInterfaces = async (): Promise<void> => {
    const [root, items] = type === 'gatewayServices' ? ['vnics', 'vnic'] : ['interfaces', 'interface'];
    const list = await client[isInState ? 'document' : 'documentIfAny'](`${path}/${root}`, root);
    for (const raw of recordsAt(list, items)) {
      const key = interfaceKey(id, textAt(raw, 'index'));
      snapshot.add(edgeInterface, raw, { key, name: textAt(raw, 'name') || key, parent, builtIn: isSpareVnic(raw) });
    }
    if (type !== 'distributedRouter') return;
    const inner = recordsAt(list, items).filter((raw) => textAt(raw, 'type') !== 'uplink');
    snapshot.add(
      edgeLinks,
      { links: { type: 'internal', subnets: inner.flatMap(subnetsOf) } },
      { key: id, name, parent },
    );
  };
  const readRelay = async (): Promise<void> => {
    const raw = await client.documentIfAny(`${path}/dhcp/config/relay`, 'relay');
    if (recordsAt(raw, 'relayAgents.relayAgent').length > 0) snapshot.add(dhcpRelay, raw, { key: id, name, parent });
  };
  const readRouting = async (): Promise<void> => {
    snapshot.add(edgeRouting, await client.documentIfAny(`${path}/routing/config`, 'routing'), {
      key: id,
      name,
      parent,
    });
  };

  // The provider manages interfaces and relays on distributed routers, whose firewall guards only their control VM.
  const isManageable = isInState || type === 'distributedRouter';
  await Promise.all([
    isManageable && attempt('interfaces', edgeInterface, readInterfaces),
    isManageable && attempt('DHCP relay', dhcpRelay, readRelay),
    type !== 'distributedRouter' && readGatewayServices(reader, { ref: parent, name, path }),
    attempt('routing', edgeRouting, readRouting),
  ]);
}

/** A gateway lists all ten of its vNICs, configured or not. */
function isSpareVnic(raw: Attributes): boolean {
  return !raw.connectedToId && !raw.portgroupId && recordsAt(raw, 'addressGroups.addressGroup').length === 0;
}
