import * as z from 'zod';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt, textAt } from '../../../json.ts';
import { type Entity, entitySchema } from '../client.ts';
import { inPath } from '../ids.ts';
import { firewallGroup, portProfile } from '../types/rule-targets.ts';
import { type Reader, readIfAllowed, unlessRefused } from './reader.ts';

const groupSchema = entitySchema.refine(({ typeValue, type }) => typeValue ?? type);
const memberSchema = z.object({ vmRef: entitySchema }).transform(({ vmRef }) => vmRef);
const profileSchema = entitySchema.refine(({ applicationPorts }) => Array.isArray(applicationPorts));

/** Reads the groups and port profiles that rules name. One that the role may not read makes a verdict "may". */
export async function readRuleTargets(
  reader: Reader,
  firewalls: readonly string[],
  liveRules: readonly Entity[],
): Promise<{ hasDynamicGroups: boolean }> {
  if (firewalls.length === 0) return { hasDynamicGroups: false };
  // What state's rules name is needed too, to tell what undoing a drift would do.
  const recordedRules = [
    ...reader.managed('vcd_nsxt_firewall', 'vcd_nsxt_distributed_firewall').flatMap((one) => recordsAt(one, 'rule')),
    ...reader.managed('vcd_nsxt_distributed_firewall_rule'),
  ];
  const namesById = (attributes: string[], fields: string[]): Map<string, string> =>
    new Map([
      ...valuesAt(recordedRules, attributes).map((id) => [String(id), String(id)] as const),
      ...valuesAt(liveRules, fields).map(
        (ref) => [textAt(ref, 'id'), textAt(ref, 'name') || textAt(ref, 'id')] as const,
      ),
    ]);
  const groups = namesById(['source_ids', 'destination_ids'], ['sourceFirewallGroups', 'destinationFirewallGroups']);
  const profiles = namesById(['app_port_profile_ids'], ['applicationPortProfiles']);
  const [groupTypes] = await Promise.all([readGroups(reader, firewalls, groups), readProfiles(reader, profiles)]);
  return { hasDynamicGroups: groupTypes.includes('VM_CRITERIA') };
}

function valuesAt(records: readonly Attributes[], paths: readonly string[]): unknown[] {
  return records.flatMap((record) => paths.flatMap((path) => asList(pick(record, path))));
}

/** The list has no members, so each group costs a request. It adds the groups that only users' flows name. */
async function readGroups(reader: Reader, firewalls: readonly string[], named: Map<string, string>): Promise<string[]> {
  const summaries = await Promise.all(
    firewalls.map((key) =>
      reader.snapshot.attempt('the list of firewall groups', { types: [firewallGroup] }, () => {
        const filter = `${key.includes(':vdcGroup:') ? 'ownerRef.id' : '_context'}==${key}`;
        return unlessRefused(reader.client.list('firewallGroups/summaries', { filter }));
      }),
    ),
  );
  const listed = summaries.flatMap((list) => list ?? []).map(({ id, name }) => [id, name] as const);
  return Promise.all([...new Map([...named, ...listed])].map(([key, name]) => readGroup(reader, key, name)));
}

/** Returns its type. */
async function readGroup(reader: Reader, key: string, name: string): Promise<string> {
  const { client, snapshot } = reader;
  const path = `firewallGroups/${inPath(key)}`;
  const attempt = <T>(read: () => Promise<T>): Promise<T | undefined> =>
    readIfAllowed(reader, `the members of group ${name}`, { types: [firewallGroup], key }, read);

  const group = await attempt(() => client.json(path, groupSchema));
  const type = textAt(group, 'typeValue') || textAt(group, 'type');
  const vms =
    type === 'VM_CRITERIA'
      ? await attempt(() => client.list(`${path}/associatedVMs`, { item: memberSchema }))
      : undefined;
  const members_known = vms !== undefined || ['IP_SET', 'SECURITY_GROUP', 'STATIC_MEMBERS'].includes(type);
  snapshot.add(
    firewallGroup,
    { ...group, vm_ids: vms?.map(({ id }) => id), members_known },
    { key, name: group?.name || name },
  );
  return type;
}

async function readProfiles(reader: Reader, named: Map<string, string>): Promise<void> {
  if (named.size === 0) return;
  const { client, snapshot } = reader;
  const list = await snapshot.optional('the list of application port profiles', () =>
    unlessRefused(client.list('applicationPortProfiles')),
  );
  const listed = new Map(
    list?.filter(({ applicationPorts }) => applicationPorts).map((profile) => [profile.id, profile]),
  );
  await Promise.all(
    [...named].map(async ([key, name]) => {
      const profile =
        listed.get(key) ??
        (await readIfAllowed(reader, `application port profile ${name}`, { types: [portProfile], key }, () =>
          client.json(`applicationPortProfiles/${inPath(key)}`, profileSchema),
        ));
      if (profile) snapshot.add(portProfile, profile, { key, name: profile.name });
    }),
  );
}
