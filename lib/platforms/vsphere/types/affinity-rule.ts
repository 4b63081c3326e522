import { flag, lowerCase, setOf, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { recordsAt } from '../../../json.ts';
import { typeOf } from '../api/soap.ts';
import { type Reading, withFacts } from '../entity.ts';
import { unreported } from '../fields.ts';
import { clusterMemberResource, identityInCluster, uuidsOf } from './cluster-member.ts';

const KINDS = [
  { kind: 'affinity', spec: 'ClusterAffinityRuleSpec', resource: 'vsphere_compute_cluster_vm_affinity_rule' },
  {
    kind: 'anti-affinity',
    spec: 'ClusterAntiAffinityRuleSpec',
    resource: 'vsphere_compute_cluster_vm_anti_affinity_rule',
  },
];

export const affinityRule = defineObjectType({
  name: 'affinity-rule',
  noun: 'DRS rule',
  fields: {
    name: { as: text, severity: 'low' },
    kind: { as: text },
    enabled: { as: flag },
    mandatory: { as: flag },
    virtual_machine_ids: { as: setOf(lowerCase) },
    unreported,
  },
});

export function addAffinityRules(configuration: Attributes, cluster: LiveObject, reading: Reading): void {
  for (const rule of recordsAt(configuration, 'rule')) {
    const kind = KINDS.find(({ spec }) => spec === typeOf(rule))?.kind;
    if (!kind) continue;
    const identity = identityInCluster(cluster, rule.key, rule);
    const facts = { kind, virtual_machine_ids: uuidsOf(rule.vm, identity.key, reading) };
    reading.snapshot.add(affinityRule, withFacts(rule, facts), identity);
  }
}

export const affinityRuleResources = KINDS.map(({ kind, resource }) =>
  clusterMemberResource(resource, affinityRule, { kind }),
);
