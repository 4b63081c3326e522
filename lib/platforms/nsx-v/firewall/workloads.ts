import { type Translator, translator } from '../../../difference/translator.ts';
import { indexOn } from '../../../estate/estate.ts';
import type { Part } from '../../../firewall/model.ts';
import { firewallExclusion } from '../types/firewall-exclusion.ts';
import { distributedFirewall, FIREWALL_KEY, transportZone, virtualMachine } from '../types/inventory.ts';
import { securityTag } from '../types/security-tag.ts';

const vmsByCluster = indexOn(virtualMachine, ({ form }) => [form.cluster]);

export const WORKLOAD_TRANSLATORS: Translator[] = [
  translator(virtualMachine, ({ key, name, form }, estate) => {
    const workload: Part = {
      part: 'workload',
      id: key,
      name,
      addresses: form.addresses,
      addressesShared: form.addresses_shared,
      // NSX-V's tags have no scope.
      tags: form.tags.map((id) => `|${estate.get(securityTag, id)?.name ?? id}`),
    };
    const clusters = estate.get(distributedFirewall, FIREWALL_KEY)?.form.clusters ?? [];
    if (!form.cluster || clusters.length === 0 || clusters.includes(form.cluster)) return workload;
    const reason = `cluster ${form.cluster}, where the firewall is off`;
    return [
      workload,
      { part: 'exclusion', id: `${form.cluster}/${key}`, name: reason, firewall: FIREWALL_KEY, workloads: [key] },
    ];
  }),
  // Only a tag or an exclusion tells a VM's cluster, so any other VM may be on one where the firewall is off.
  translator(transportZone, ({ key, form }, estate) => {
    const on = estate.get(distributedFirewall, FIREWALL_KEY)?.form.clusters ?? [];
    const off = on.length > 0 ? form.clusters.filter((cluster) => !on.includes(cluster)) : [];
    const workloads = off.length > 0 ? estate.find(vmsByCluster, '').map((vm) => vm.key) : [];
    if (workloads.length === 0) return [];
    const name = `cluster ${off.join(' or ')}, where the firewall is off`;
    return { part: 'exclusion', id: key, name, firewall: FIREWALL_KEY, workloads, bound: 'at-most' };
  }),
  translator(firewallExclusion, ({ key, name, builtIn }, estate) => {
    const exclusion: Part = { part: 'exclusion', id: key, name, firewall: FIREWALL_KEY, workloads: [key], builtIn };
    return estate.get(virtualMachine, key)
      ? exclusion
      : [exclusion, { part: 'workload', id: key, name, addresses: [] }];
  }),
];
