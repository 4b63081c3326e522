import { addressSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { pick } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { ifThere, type NsxClient } from '../client.ts';
import { membersOf, unknownTermsOf } from '../firewall/membership.ts';
import { policyUrl } from '../paths.ts';
import { type GroupForm, group, reportedMembers } from '../types/group.ts';
import { virtualMachine } from '../types/virtual-machine.ts';

/** Asks the manager about each group whose members cannot be worked out from the inventory. */
export async function askAboutGroups(client: NsxClient, estate: Estate, snapshot: Snapshot): Promise<void> {
  await Promise.all(
    estate
      .all(group)
      .filter(({ key, form }) => unknownTermsOf(form.criteria, key, estate).length > 0)
      .map((asked) =>
        snapshot.attempt(`the members of group ${asked.name}`, { types: [reportedMembers], key: asked.key }, () =>
          askAbout(asked, client, estate, snapshot),
        ),
      ),
  );
}

async function askAbout(
  { key, name, form }: LiveObject<GroupForm>,
  client: NsxClient,
  estate: Estate,
  snapshot: Snapshot,
): Promise<void> {
  const [vms, addresses] = await Promise.all(
    ['virtual-machines', 'ip-addresses'].map((kind) =>
      ifThere(client.list(policyUrl(`${key}/members/${kind}`)), [400, 404]),
    ),
  );
  if (!vms || !addresses) {
    snapshot.warnings.push(`The manager does not list the members of group ${name}, so its traffic is uncertain.`);
    return;
  }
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
}
