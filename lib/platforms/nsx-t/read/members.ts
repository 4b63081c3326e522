import { addressSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type ObjectType, pick } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { stringsIn } from '../../../json.ts';
import { compareText, listSome } from '../../../text.ts';
import { ifThere, NOT_OFFERED, type NsxClient } from '../client.ts';
import { membersOf, unknownTermsOf } from '../firewall/membership.ts';
import { policyUrl } from '../paths.ts';
import { exclusion } from '../types/exclusion.ts';
import { type GroupForm, group, reportedMembers } from '../types/group.ts';
import { securityPolicy } from '../types/policy.ts';
import { firewallRule } from '../types/rule.ts';
import { virtualMachine } from '../types/virtual-machine.ts';

/** Asks the manager about each group whose members cannot be worked out from the inventory. */
export async function askAboutGroups(client: NsxClient, estate: Estate, snapshot: Snapshot): Promise<void> {
  const undecided = estate.all(group).filter(({ key, form }) => unknownTermsOf(form.criteria, key, estate).length > 0);
  const answered = await Promise.all(
    undecided.map((asked) =>
      snapshot.attempt(`the members of group ${asked.name}`, { types: [reportedMembers], key: asked.key }, () =>
        askAbout(asked, client, estate, snapshot),
      ),
    ),
  );
  const unlisted = inUse(
    undecided.filter((_, index) => answered[index] === false),
    estate,
  ).map(({ name }) => `group ${name}`);
  if (unlisted.length === 0) return;
  snapshot.warnings.push(
    `The manager does not list the members of ${listSome(unlisted.sort(compareText))}, so traffic that depends on them is uncertain.`,
  );
}

/** No traffic depends on a group that nothing names. */
function inUse(groups: readonly LiveObject[], estate: Estate): LiveObject[] {
  if (groups.length === 0) return [];
  const users: ObjectType[] = [firewallRule, securityPolicy, exclusion, group];
  const named = new Set(users.flatMap((type) => estate.all(type).flatMap(({ form }) => stringsIn(form))));
  return groups.filter(({ key }) => named.has(key));
}

/** Whether the manager lists them. */
async function askAbout(
  { key, name, form }: LiveObject<GroupForm>,
  client: NsxClient,
  estate: Estate,
  snapshot: Snapshot,
): Promise<boolean> {
  const [vms, addresses] = await Promise.all(
    ['virtual-machines', 'ip-addresses'].map((kind) =>
      ifThere(client.list(policyUrl(`${key}/members/${kind}`)), NOT_OFFERED),
    ),
  );
  if (!vms || !addresses) return false;
  // Only what the known terms do not explain is kept, so that undoing a change to those still changes the group.
  const known = membersOf(form.criteria, key, estate);
  const explained = new Set([
    ...known.vms.flatMap((vm) => [vm.key, ...vm.form.interfaces.flatMap((each) => each.addresses)]),
    ...known.addresses,
  ]);
  const ids = vms.map((vm) => String(pick(vm, 'external_id') ?? pick(vm, 'id')));
  const isNew = (member: string): boolean => !explained.has(member);
  const raw = {
    terms: known.unknown,
    vms: ids.filter((id) => isNew(id) && estate.get(virtualMachine, id)),
    addresses: addressSet.parse(addresses.map(String).filter(parseAddressRange)).filter(isNew),
  };
  snapshot.add(reportedMembers, raw, { key, name });
  return true;
}
