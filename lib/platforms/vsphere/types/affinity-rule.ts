import type { ClaimContext } from '../../../drift/types.ts';
import { asList, flag, lowerCase, setOf, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { defineObjectType, pick } from '../../../estate/object-type.ts';
import { isRecord } from '../../../json.ts';
import { textOf, typeOf } from '../api/soap.ts';
import { claimOn, idOf, instanceBy, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { type Reading, withFacts } from '../entity.ts';
import { unreported } from '../fields.ts';
import { locateVm } from './virtual-machine.ts';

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

export function addAffinityRules(rules: unknown, cluster: LiveObject, { inventory, snapshot, needed }: Reading): void {
  for (const rule of asList(rules).filter(isRecord)) {
    const kind = KINDS.find(({ spec }) => spec === typeOf(rule))?.kind;
    if (!kind) continue;
    // The rule holds managed object ids, and state holds UUIDs.
    const vms = asList(rule.vm).filter((vm) => !inventory.deleted.has(textOf(vm)));
    const uuids = vms.map((vm) => pick(inventory.at(vm)?.properties, 'config.uuid'));
    const facts = { kind, virtual_machine_ids: uuids.includes(undefined) ? undefined : uuids };
    const key = `${cluster.key}:${textOf(rule.key)}`;
    if (needed.has(key)) for (const vm of vms.filter((_, index) => !uuids[index])) needed.add(textOf(vm));
    snapshot.add(affinityRule, withFacts(rule, facts), {
      key,
      name: textOf(rule.name),
      parent: { type: cluster.type, key: cluster.key },
      builtIn: rule.userCreated === 'false',
    });
  }
}

const vmByUuid = instanceBy('vsphere_virtual_machine', 'id');

/** A managed VM that is gone, or has a new UUID, is drift of that VM and not of each rule that lists it. */
function currentUuid(uuid: string, listed: readonly string[], context: ClaimContext): string[] {
  const vm = listed.includes(uuid.toLowerCase()) ? undefined : vmByUuid(uuid, context);
  return [vm ? (locateVm(vm.attributes, context)?.form.uuid ?? []) : uuid].flat();
}

function clusterOf(id: unknown): string {
  return textOf(id).split(':')[0] ?? '';
}

export const affinityRuleResources: VsphereResourceType[] = KINDS.map(({ kind, resource }) => ({
  names: [resource],
  object: affinityRule,
  entityOf: ({ id }) => ({ type: 'ClusterComputeResource', id: clusterOf(id) }),
  claim({ attributes }, context) {
    const listed = context.estate.get(affinityRule, idOf(attributes))?.form.virtual_machine_ids ?? [];
    const virtual_machine_ids = asList(attributes.virtual_machine_ids).flatMap((uuid) =>
      currentUuid(textOf(uuid), listed, context),
    );
    const claim = claimOn(affinityRule, idOf(attributes), { ...attributes, kind, virtual_machine_ids }, context);
    return { ...claim, parent: { type: 'cluster', key: clusterOf(claim.key) } };
  },
  importId({ form, name, parent }, estate) {
    const path = form.kind === kind && parent && inventoryPathOf(estate.at(parent));
    return path ? JSON.stringify({ compute_cluster_path: path, name }) : undefined;
  },
}));
