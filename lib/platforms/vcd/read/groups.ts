import * as z from 'zod';
import { textAt } from '../../../json.ts';
import { type Entity, entitySchema } from '../client.ts';
import { inPath, isVdcGroup } from '../ids.ts';
import { DYNAMIC_GROUP, firewallGroup, GROUP_RESOURCES, IP_SET, STATIC_GROUP } from '../types/firewall-group.ts';
import { type Lead, type Named, type Reader, readById, readIfAllowed } from './reader.ts';

const groupSchema = entitySchema.refine(({ typeValue, type }) => typeValue ?? type);
const memberSchema = z.object({ vmRef: entitySchema }).transform(({ vmRef }) => vmRef);

/** Reads the groups of these edge gateways and VDC groups, and any others that a rule or a state names. */
export async function readGroups(reader: Reader, owners: readonly string[], named: Named): Promise<void> {
  const lists = await Promise.all(
    owners.map((key) =>
      readIfAllowed(reader, `the list of firewall groups of ${key}`, { types: [firewallGroup] }, () =>
        reader.client.list('firewallGroups/summaries', {
          filter: `${isVdcGroup(key) ? 'ownerRef.id' : '_context'}==${key}`,
        }),
      ),
    ),
  );
  const listed = new Map(lists.flatMap((list) => list ?? []).map((summary) => [summary.id, summary]));
  const managed = new Set(reader.managedIds(...GROUP_RESOURCES));
  const isAllListed = !lists.includes(undefined);
  const keys = new Set([...listed.keys(), ...named.live.keys(), ...named.recorded, ...managed]);
  await Promise.all(
    [...keys].map((key) => {
      const summary = listed.get(key);
      const name = summary?.name || named.live.get(key) || key;
      const isUnheardOf = isAllListed && !summary && !named.live.has(key);
      const lead = { type: firewallGroup, key, what: `the members of group ${name}`, isNeeded: managed.has(key) };
      return readGroup(reader, { ...lead, isUnheardOf }, name, summary);
    }),
  );
}

/** The list has no members, so each group costs a request. One that cannot be read may hold anything. */
async function readGroup(reader: Reader, lead: Lead, name: string, summary?: Entity): Promise<void> {
  const { client, snapshot } = reader;
  const { key, what } = lead;
  const path = `firewallGroups/${inPath(key)}`;
  const group = await readById(reader, lead, () => client.json(path, groupSchema));
  if (!group && lead.isUnheardOf) return;
  const scope = { types: [firewallGroup], key };
  const type = textAt(group, 'typeValue') || textAt(group, 'type');
  const vms = DYNAMIC_GROUP.includes(type)
    ? await readIfAllowed(reader, what, scope, () => client.list(`${path}/associatedVMs`, { item: memberSchema }))
    : undefined;
  const members_known = vms !== undefined || [...IP_SET, ...STATIC_GROUP].includes(type);
  const raw = { ...summary, ...group, vm_ids: vms?.map(({ id }) => id), members_known };
  // With only a rule's word for it, it is not offered as unmanaged: Cloud Director has groups of its own.
  snapshot.add(firewallGroup, raw, { key, name: group?.name || name, builtIn: !group && !summary });
}
