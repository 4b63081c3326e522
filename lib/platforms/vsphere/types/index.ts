import type { ObjectType } from '../../../estate/object-type.ts';
import type { VsphereResourceType } from '../claims.ts';
import type { EntityKind } from '../entity.ts';
import { affinityRuleResources } from './affinity-rule.ts';
import { clusterKind, clusterResource } from './cluster.ts';
import { datacenterKind, datacenterResource } from './datacenter.ts';
import { datastoreKind, datastoreResource } from './datastore.ts';
import { datastoreClusterKind, datastoreClusterResource } from './datastore-cluster.ts';
import { distributedPortGroupKind, distributedPortGroupResource } from './distributed-port-group.ts';
import { distributedSwitchKind, distributedSwitchResource } from './distributed-switch.ts';
import { folderKind, folderResource } from './folder.ts';
import { hostKind, hostResource } from './host.ts';
import { hostPortGroupResource } from './host-port-group.ts';
import { hostSwitchResource } from './host-switch.ts';
import { networkKinds } from './network.ts';
import { permissions, permissionsResource } from './permissions.ts';
import { resourcePoolKind, resourcePoolResource } from './resource-pool.ts';
import { role, roleResource } from './role.ts';
import { tag, tagCategory, tagCategoryResource, tagResource } from './tag.ts';
import { virtualMachineKind, virtualMachineResource } from './virtual-machine.ts';
import { vmHostResources } from './vm-host-rule.ts';
import { vmkernelAdapterResource } from './vmkernel-adapter.ts';

export const ENTITY_KINDS: readonly EntityKind[] = [
  datacenterKind,
  folderKind,
  clusterKind,
  resourcePoolKind,
  hostKind,
  distributedSwitchKind,
  distributedPortGroupKind,
  ...networkKinds,
  virtualMachineKind,
  datastoreKind,
  datastoreClusterKind,
  // A standalone host's holder and a vApp are read only as links in the tree, and for their permissions.
  { types: ['ComputeResource'], properties: ['host', 'resourcePool'], objects: [] },
  { types: ['VirtualApp'], properties: ['resourcePool'], objects: [] },
];

const kindsByType = new Map(ENTITY_KINDS.flatMap((kind) => kind.types.map((type) => [type, kind])));

export function kindOf(managedObjectType: string): EntityKind | undefined {
  return kindsByType.get(managedObjectType);
}

export const OBJECT_TYPES: readonly ObjectType[] = [
  ...new Set([...ENTITY_KINDS.flatMap(({ objects }) => objects), tagCategory, tag, role, permissions]),
];

export const RESOURCE_TYPES: readonly VsphereResourceType[] = [
  datacenterResource,
  folderResource,
  clusterResource,
  ...affinityRuleResources,
  ...vmHostResources,
  resourcePoolResource,
  hostResource,
  hostSwitchResource,
  hostPortGroupResource,
  vmkernelAdapterResource,
  distributedSwitchResource,
  distributedPortGroupResource,
  virtualMachineResource,
  datastoreResource,
  datastoreClusterResource,
  tagCategoryResource,
  tagResource,
  roleResource,
  permissionsResource((type) => kindOf(type)?.objects[0]),
];
