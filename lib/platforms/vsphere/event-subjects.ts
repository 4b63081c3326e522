/** The events that say who made, changed or deleted the objects of one type. */
export interface Subject {
  /** The object type that these events are about. */
  type: string;
  /** Where such an event holds the object's id. */
  id: string;
  /** Without the suffix `Event`. */
  creations?: string[];
  /** Migrations are left out: DRS moving a VM changes nothing that is compared. */
  changes: string[];
  removal?: string;
}

export const VMS: Subject[] = [
  {
    type: 'virtual-machine',
    id: 'vm.vm',
    creations: ['VmCreated', 'VmCloned', 'VmDeployed', 'VmRegistered'],
    changes: ['VmReconfigured', 'VmRenamed', 'VmResourcePoolMoved'],
    removal: 'VmRemoved',
  },
];

export const OTHERS: Subject[] = [
  { type: 'datacenter', id: 'datacenter.datacenter', creations: ['DatacenterCreated'], changes: ['DatacenterRenamed'] },
  {
    type: 'cluster',
    id: 'computeResource.computeResource',
    creations: ['ClusterCreated'],
    changes: ['ClusterReconfigured', 'DrsEnabled', 'DrsDisabled', 'DasEnabled', 'DasDisabled'],
    removal: 'ClusterDestroyed',
  },
  { type: 'host', id: 'host.host', creations: ['HostAdded'], changes: [], removal: 'HostRemoved' },
  {
    type: 'resource-pool',
    id: 'resourcePool.resourcePool',
    creations: ['ResourcePoolCreated'],
    changes: ['ResourcePoolReconfigured', 'ResourcePoolMoved'],
    removal: 'ResourcePoolDestroyed',
  },
  {
    type: 'distributed-switch',
    id: 'dvs.dvs',
    creations: ['DvsCreated'],
    changes: ['DvsReconfigured', 'DvsRenamed', 'DvsUpgraded'],
    removal: 'DvsDestroyed',
  },
  {
    type: 'distributed-port-group',
    id: 'net.network',
    creations: ['DVPortgroupCreated'],
    changes: ['DVPortgroupReconfigured', 'DVPortgroupRenamed'],
    removal: 'DVPortgroupDestroyed',
  },
  { type: 'datastore', id: 'datastore.datastore', changes: ['DatastoreRenamed'], removal: 'DatastoreDestroyed' },
  { type: 'role', id: 'role.roleId', creations: ['RoleAdded'], changes: ['RoleUpdated'], removal: 'RoleRemoved' },
  {
    type: 'permissions',
    id: 'entity.entity',
    changes: ['PermissionAdded', 'PermissionUpdated'],
    removal: 'PermissionRemoved',
  },
];
