import { defineAssessedType } from '../../../drift/types.ts';
import { flag, lowerCase, setOf, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type Attributes, defineObjectType, type ObjectType } from '../../../estate/object-type.ts';
import { recordsAt } from '../../../json.ts';
import { typeOf } from '../api/soap.ts';
import { assessEntity } from '../assess.ts';
import { type Reading, withFacts } from '../entity.ts';
import { moidSet, unreported } from '../fields.ts';
import { clusterMemberResource, identityInCluster, uuidsOf } from './cluster-member.ts';

const vmHostRule = defineObjectType({
  name: 'vm-host-rule',
  noun: 'VM-to-host rule',
  fields: {
    name: { as: text, severity: 'low' },
    enabled: { as: flag },
    mandatory: { as: flag },
    vm_group_name: { as: text, api: 'vmGroupName' },
    affinity_host_group_name: { as: text, api: 'affineHostGroupName', compare: 'always' },
    anti_affinity_host_group_name: { as: text, api: 'antiAffineHostGroupName', compare: 'always' },
  },
});

const vmGroup = defineObjectType({
  name: 'vm-group',
  noun: 'VM group',
  fields: { virtual_machine_ids: { as: setOf(lowerCase) }, unreported },
});

const hostGroup = defineAssessedType({
  name: 'host-group',
  fields: { host_system_ids: { as: moidSet, api: 'host', compare: 'always', refersTo: ['host'] } },
  assess: assessEntity,
});

const RESOURCES = new Map<string, [name: string, object: ObjectType]>([
  ['ClusterVmHostRuleInfo', ['vsphere_compute_cluster_vm_host_rule', vmHostRule]],
  ['ClusterVmGroup', ['vsphere_compute_cluster_vm_group', vmGroup]],
  ['ClusterHostGroup', ['vsphere_compute_cluster_host_group', hostGroup]],
]);

export const vmHostResources = [...RESOURCES.values()].map(([name, object]) => clusterMemberResource(name, object));

/** Adds the rules that keep a group of VMs on or off a group of hosts, and those groups. */
export function addVmHostRules(configuration: Attributes, cluster: LiveObject, reading: Reading): void {
  // Backup tools and stretched clusters make these too, so they count only where Terraform manages some.
  const isOurs = vmHostResources.some(({ names }) => reading.isManaged(names[0]));
  for (const raw of [...recordsAt(configuration, 'rule'), ...recordsAt(configuration, 'group')]) {
    const [, type] = RESOURCES.get(typeOf(raw)) ?? [];
    if (!type) continue;
    const identity = identityInCluster(cluster, type === vmHostRule ? raw.key : raw.name, raw);
    const facts = type === vmGroup ? { virtual_machine_ids: uuidsOf(raw.vm, identity.key, reading) } : {};
    reading.snapshot.add(type, withFacts(raw, facts), { ...identity, builtIn: identity.builtIn || !isOurs });
  }
}
