import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { urnIn } from '../ids.ts';
import { adapter } from '../types/adapter.ts';
import { firewallGroup } from '../types/firewall-group.ts';
import { network } from '../types/network.ts';
import { vm } from '../types/vm.ts';
import { dynamicMembers } from './criteria.ts';

function addressesOf(key: string, estate: Estate): string[] {
  return estate
    .children(adapter, { type: vm.name, key })
    .flatMap(({ form }) => [form.ip, form.secondary_ip, form.external_ip])
    .filter(parseAddressRange);
}

export const groupTranslator = translator(firewallGroup, ({ key: id, name, form }, estate) => {
  const dynamic = dynamicMembers(form, estate);
  const members = [
    ...form.ip_addresses.map((address) => [address].filter(parseAddressRange)),
    ...form.member_org_network_ids.map((urn) => estate.get(network, urnIn('network', urn) ?? urn)?.form.subnets ?? []),
    ...dynamic.keys.map((key) => addressesOf(key, estate)),
  ];
  const hasAll = form.members_known && members.every((addresses) => addresses.length > 0);
  const bound = !dynamic.areAllSure ? 'at-most' : hasAll ? undefined : 'at-least';
  return { part: 'group', id, name, addresses: members.flat(), bound, dynamic: form.criteria.length > 0 || undefined };
});

export const workloadTranslator = translator(vm, ({ key: id, name, form }, estate) => {
  const addresses = addressesOf(id, estate);
  // Cloud Director's tags have no scope.
  const tags = form.security_tags.map((tag) => `|${tag}`);
  return addresses.length > 0 ? { part: 'workload', id, name, addresses, tags } : [];
});
