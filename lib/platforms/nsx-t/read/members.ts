import type { ReadContext } from '../../../contract/platform.ts';
import { addressSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { canonical, pick } from '../../../json.ts';
import { compareText, listSome } from '../../../text.ts';
import type { NsxClient } from '../client.ts';
import { membersOf, unknownTermsOf } from '../firewall/membership.ts';
import { policyUrl } from '../paths.ts';
import { exclusion } from '../types/exclusion.ts';
import { type GroupForm, group } from '../types/group.ts';
import { reportedMembers } from '../types/members.ts';
import { securityPolicy } from '../types/policy.ts';
import { firewallRule } from '../types/rule.ts';
import { virtualMachine } from '../types/virtual-machine.ts';

/** The member types that the two lists cover. For any other, such as pods, both are empty whatever the group holds. */
const LISTED_TYPES =
  /^(?:Virtual(?:Machine|NetworkInterface)|(?:Segment|(?:Vpc)?Subnet)(?:Port)?|Logical(?:Port|Switch)|IPSet|)$/;
const LISTED_PATHS = /\/(?:segments|subnets)\//;

/** Asks the manager about each group whose members cannot be worked out from the inventory. */
export async function askAboutGroups(client: NsxClient, estate: Estate, { snapshot }: ReadContext): Promise<void> {
  const undecided = estate.all(group).filter(({ key, form }) => unknownTermsOf(form.criteria, key, estate).length > 0);
  const answered = await Promise.all(
    undecided.map((asked) =>
      snapshot.attempt(`the members of group ${asked.name}`, { types: [reportedMembers], key: asked.key }, () =>
        askAbout(asked, client, estate, snapshot),
      ),
    ),
  );
  const silent = undecided.filter((_, index) => answered[index] === false);
  const unlisted = inUse(silent, estate).map(({ name }) => `group ${name}`);
  if (unlisted.length === 0) return;
  snapshot.warnings.push(
    `The manager does not list the members of ${listSome(unlisted.sort(compareText))}, so traffic that depends on them is uncertain.`,
  );
}

/** No traffic depends on a group that nothing names. */
export function inUse<Group extends LiveObject>(groups: readonly Group[], estate: Estate): Group[] {
  if (groups.length === 0) return [];
  const named = new Set<string>();
  const add = (paths: readonly string[]): void => {
    for (const path of paths) named.add(path);
  };
  for (const { form } of estate.all(firewallRule))
    [form.source_groups, form.destination_groups, form.scope].forEach(add);
  for (const { form } of estate.all(securityPolicy)) add(form.scope);
  for (const { form } of estate.all(group)) add(form.criteria.member_paths);
  add(estate.all(exclusion).map(({ key }) => key));
  return groups.filter(({ key }) => named.has(key));
}

/** The ids of a group's VMs by the manager's own account. Nothing where it gives none. */
export async function listVms(client: NsxClient, path: string): Promise<string[] | undefined> {
  const vms = await client.ifOffered(client.list(policyUrl(`${path}/members/virtual-machines`)));
  return vms?.map((vm) => String(pick(vm, 'external_id') ?? pick(vm, 'id')));
}

/** Whether the manager answered for every term. */
async function askAbout(
  { key, name, form }: LiveObject<GroupForm>,
  client: NsxClient,
  estate: Estate,
  snapshot: Snapshot,
): Promise<boolean> {
  const [vms, addresses] = await Promise.all([
    listVms(client, key),
    client.ifOffered(client.list(policyUrl(`${key}/members/ip-addresses`))),
  ]);
  if (!vms || !addresses) return false;
  // Only what the known terms do not explain is kept, so that undoing a change to those still changes the group.
  const known = membersOf(form.criteria, key, estate);
  const explained = new Set([
    ...known.vms.flatMap((vm) => [vm.key, ...vm.form.interfaces.flatMap((each) => each.addresses)]),
    ...known.addresses,
  ]);
  const isNew = (member: string): boolean => !explained.has(member);
  const members = {
    vms: vms.filter((id) => isNew(id) && estate.get(virtualMachine, id)),
    addresses: addressSet.parse(addresses.map(String).filter(parseAddressRange)).filter(isNew),
  };
  const covered = new Set([
    ...form.criteria.condition
      .filter((clause) => clause.every(({ member_type }) => LISTED_TYPES.test(member_type)))
      .map(canonical),
    ...form.criteria.member_paths.filter((path) => LISTED_PATHS.test(path)),
  ]);
  // What the lists hold can be laid to a term of another type only when nothing else could have put it there.
  const speaksForAll = known.unknown.length === 1 && known.groups.length === 0 && members.addresses.length > 0;
  const terms = known.unknown.filter((term) => speaksForAll || covered.has(term));
  snapshot.add(reportedMembers, { terms, ...members }, { key, name });
  return terms.length === known.unknown.length;
}
