import { groupBy } from '../../../collections.ts';
import type { ReadContext } from '../../../contract/platform.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { textAt } from '../../../json.ts';
import { connect } from '../client.ts';
import { isSystemOrg } from '../ids.ts';
import { isInOrg } from '../locate.ts';
import { ORGANIZATION_KEY, organization } from '../types/organization.ts';
import { readLegacyEdges } from './legacy-edges.ts';
import { readLists } from './lists.ts';
import { readNetworks } from './networks.ts';
import { readNsxtFirewalls } from './nsxt-firewalls.ts';
import type { Reader } from './reader.ts';
import { addUnfiltered } from './unfiltered.ts';
import { readVapps } from './vapps.ts';

export async function read(context: ReadContext): Promise<void> {
  const { target, snapshot, instances } = context;
  const org = target.org ?? '';
  const client = await connect(context, org);
  const byType = groupBy(
    instances.filter(({ mode }) => mode === 'managed'),
    ({ type }) => type,
  );
  const managed = (...types: string[]): Attributes[] =>
    types.flatMap((type) => byType.get(type) ?? []).map(({ attributes }) => attributes);
  const isOwn = (attributes: Attributes): boolean => isInOrg(attributes, org);
  const managedIds = (...types: string[]): string[] =>
    managed(...types)
      .filter(isOwn)
      .flatMap((attributes) => textAt(attributes, 'id') || []);
  const reader: Reader = { client, snapshot, managed, managedIds, isInOrg: isOwn, isProvider: isSystemOrg(org) };
  try {
    const lists = await readLists(reader);
    const settings = { name: org, default_vdc: target.vdc, vdcs: lists.vdcs };
    snapshot.add(organization, settings, { key: ORGANIZATION_KEY, id: org, name: org });
    await Promise.all([
      readLegacyEdges(reader, lists).then((dhcp) => readNetworks(reader, lists, dhcp)),
      readNsxtFirewalls(reader, lists).then((hasFirewalls) => readVapps(reader, lists, hasFirewalls)),
    ]);
    // Only the JSON list says who owns a network.
    if (lists.jsonNetworks) addUnfiltered(snapshot);
  } finally {
    await client.logOut();
  }
}
