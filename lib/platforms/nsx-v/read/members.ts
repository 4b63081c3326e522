import { append, groupBy, unique } from '../../../collections.ts';
import { addressSet } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt, textAt } from '../../../json.ts';
import { SERVICES } from '../client.ts';
import { definitionOf } from '../firewall/criteria.ts';
import { virtualMachine } from '../types/inventory.ts';
import { groupMembers, type securityGroup } from '../types/security-group.ts';
import type { Catalogue } from './catalogue.ts';
import { noteVm, type Reader } from './context.ts';
import type { Tagging } from './tags.ts';

type Group = LiveObject<FormOf<typeof securityGroup>>;

export interface Members {
  group: Group;
  vms: string[];
  addresses: string[];
}

/** The manager has no bulk form: a group costs a read for its addresses, and one for its VMs unless a tag gives them. */
export async function readMembers(
  reader: Reader,
  groups: readonly Group[],
  tagging: Promise<Tagging | undefined>,
): Promise<Members[]> {
  const vmsByTagName = tagging.then(
    (read) => new Map(read?.tags.map(({ name, objectId }) => [name, read.vmsOf.get(objectId)])),
  );
  const members = groups.map((group) =>
    reader.snapshot.attempt(`the members of ${group.name}`, { types: [groupMembers], key: group.key }, async () => {
      const path = `${SERVICES}/securitygroup/${encodeURIComponent(group.key)}/translation`;
      const readVms = async (): Promise<string[]> => {
        const tagName = soleTagOf(group);
        const tagged = tagName === undefined ? undefined : (await vmsByTagName).get(tagName);
        if (tagged) return tagged;
        const nodes = recordsAt(await reader.client.document(`${path}/virtualmachines`, 'vmnodes'), 'vmnode');
        for (const node of nodes) noteVm(reader, textAt(node, 'vmId'), textAt(node, 'vmName'));
        return nodes.map((node) => textAt(node, 'vmId'));
      };
      const [vms, ipNodes] = await Promise.all([readVms(), reader.client.document(`${path}/ipaddresses`, 'ipNodes')]);
      return {
        group,
        vms: unique(vms),
        addresses: addressSet.parse(asList(pick(ipNodes, 'ipNode.*.ipAddresses.string'))),
      };
    }),
  );
  return (await Promise.all(members)).filter((read) => read !== undefined);
}

function soleTagOf({ form }: Group): string | undefined {
  const [criterion, ...others] = form.dynamic_membership.flatMap(({ rules }) => rules);
  const isAlone = others.length + form.members.length + form.excluded_members.length === 0;
  return isAlone && criterion?.key === 'VM.SECURITY_TAG' && criterion.criteria === '=' ? criterion.value : undefined;
}

/** The manager gives a group's VMs and addresses apart. An address belongs to the VMs that are in the same groups. */
export function addMembersAndVms(
  reader: Reader,
  members: readonly Members[],
  { ipSets }: Catalogue,
  tagging?: Tagging,
): void {
  const ipSetAddresses = new Map(ipSets.map(({ key, form }) => [key, form.addresses]));
  const groupsOfVm = new Map<string, string[]>();
  const groupsOfAddress = new Map<string, string[]>();
  for (const { group, vms, addresses } of members) {
    const fromIpSets = new Set(group.form.members.flatMap((id) => ipSetAddresses.get(id) ?? []));
    for (const vm of vms) append(groupsOfVm, vm, group.key);
    for (const address of addresses) {
      if (!fromIpSets.has(address) && !/[/-]/.test(address)) append(groupsOfAddress, address, group.key);
    }
  }
  const vmsIn = groupBy(groupsOfVm.keys(), (vm) => `${groupsOfVm.get(vm)}`);
  const addressesIn = groupBy(groupsOfAddress.keys(), (address) => `${groupsOfAddress.get(address)}`);

  for (const [id, { name = id, cluster }] of reader.vms) {
    const groups = `${groupsOfVm.get(id)}`;
    const tags = tagging?.tagsOf.get(id)?.map(({ objectId }) => objectId);
    const form = {
      name,
      cluster,
      tags,
      addresses: addressesIn.get(groups),
      addresses_shared: (vmsIn.get(groups)?.length ?? 0) > 1,
    };
    reader.snapshot.add(virtualMachine, form, { key: id, name });
  }
  for (const { group, vms, addresses } of members) {
    const isOfItsVms = (groups?: string[]): boolean => !!groups?.includes(group.key) && vmsIn.has(`${groups}`);
    const others = addresses.filter((address) => !isOfItsVms(groupsOfAddress.get(address)));
    reader.snapshot.add(
      groupMembers,
      { vms, addresses: others, definition: definitionOf(group.form) },
      { key: group.key, name: group.name },
    );
  }
}
