import { defineAssessedType } from '../../../drift/types.ts';
import { flag, text } from '../../../estate/codecs.ts';
import { assessEntity } from '../assess.ts';
import { claimOn, entityIn, holderOfPool, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { allocationFields, entityFields, moid } from '../fields.ts';

/** The pools that vCenter makes for agents and for Supervisor namespaces, with all below them. */
const OWN_POOLS = /\/Resources\/(?:ESX Agents|Namespaces)(?:\/|$)/;

const resourcePool = defineAssessedType({
  name: 'resource-pool',
  fields: {
    ...entityFields,
    parent_resource_pool_id: { as: moid, api: 'parent', refersTo: ['resource-pool'] },
    ...allocationFields('cpu', 'cpu_shares'),
    cpu_expandable: { as: flag, api: 'config.cpuAllocation.expandableReservation' },
    ...allocationFields('memory', 'memory_shares'),
    memory_expandable: { as: flag, api: 'config.memoryAllocation.expandableReservation' },
    scale_descendants_shares: { as: text, api: 'config.scaleDescendantsShares', default: 'disabled' },
  },
  assess: assessEntity,
});

export const resourcePoolKind: EntityKind = {
  types: ['ResourcePool'],
  properties: ['config', 'resourcePool'],
  objects: [resourcePool],
  add(entity, reading) {
    required(entity, 'config');
    const { inventory } = reading;
    const isRoot = !['ResourcePool', 'VirtualApp'].includes(inventory.parentOf(entity)?.type ?? '');
    addEntity(resourcePool, entity, reading, {
      builtIn: isRoot || OWN_POOLS.test(inventory.placeOf(entity)?.path ?? ''),
    });
  },
};

export const resourcePoolResource: VsphereResourceType = {
  names: ['vsphere_resource_pool'],
  object: resourcePool,
  entityOf: entityIn('ResourcePool'),
  claim: ({ attributes }, context) => ({
    ...claimOn(resourcePool, attributes, context),
    parent: holderOfPool(attributes.parent_resource_pool_id, context),
  }),
  importId: inventoryPathOf,
};
