import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { ObjectRef } from '../../../estate/form.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Traffic } from '../../../firewall/model.ts';
import { parsePortRange } from '../../../firewall/ports.ts';
import { urnIn } from '../ids.ts';
import { network } from '../types/network.ts';
import { firewallGroup, portProfile } from '../types/rule-targets.ts';
import { adapter, vm } from '../types/vm.ts';
import { PROTOCOLS } from './parts.ts';

function addressesOf(machine: ObjectRef, estate: Estate): string[] {
  return estate
    .children(adapter, machine)
    .map(({ form }) => form.ip)
    .filter(parseAddressRange);
}

export const groupTranslator = translator(firewallGroup, ({ key: id, name, form }, estate) => {
  const members = [
    ...form.ip_addresses.map((address) => [address].filter(parseAddressRange)),
    ...form.network_ids.map((urn) => estate.get(network, urnIn('network', urn) ?? urn)?.form.subnets ?? []),
    ...form.vm_ids.map((urn) => addressesOf({ type: vm.name, key: urnIn('vm', urn) ?? urn }, estate)),
  ];
  const isExact = form.members_known && members.every((addresses) => addresses.length > 0);
  return { part: 'group', id, name, addresses: members.flat(), bound: isExact ? undefined : 'at-least' };
});

export const profileTranslator = translator(portProfile, ({ key: id, name, form }) => {
  const entries = form.app_port.map(({ protocol: word, port }): Traffic | undefined => {
    const protocol = PROTOCOLS.get(word.toLowerCase());
    if (protocol === undefined) return undefined;
    if (word.startsWith('ICMP') || port.length === 0 || port.includes('any')) return { protocol };
    const ports = port.map(parsePortRange);
    return ports.every((range) => range !== undefined) ? { protocol, ports } : undefined;
  });
  const traffic = entries.filter((entry) => entry !== undefined);
  const isExact = traffic.length > 0 && traffic.length === entries.length;
  return { part: 'service', id, name, traffic, bound: isExact ? undefined : 'at-least' };
});

export const workloadTranslator = translator(vm, (machine, estate) => {
  const addresses = addressesOf(machine, estate);
  return addresses.length > 0 ? { part: 'workload', id: machine.key, name: machine.name, addresses } : [];
});
