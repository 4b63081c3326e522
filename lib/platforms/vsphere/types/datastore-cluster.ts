import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, text } from '../../../estate/codecs.ts';
import { assessPlanStopper, DATACENTER_TRAP } from '../assess.ts';
import { claimOn, entityIn, idOf, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { datacenterField, entityFields, folderField } from '../fields.ts';

const SDRS = 'podStorageDrsEntry.storageDrsConfig.podConfig';

const datastoreCluster = defineAssessedType({
  name: 'datastore-cluster',
  fields: {
    ...entityFields,
    datacenter_id: datacenterField,
    folder: folderField,
    sdrs_enabled: { as: flag, api: `${SDRS}.enabled` },
    sdrs_automation_level: { as: text, api: `${SDRS}.defaultVmBehavior`, default: 'manual' },
    sdrs_default_intra_vm_affinity: { as: flag, api: `${SDRS}.defaultIntraVmAffinity`, default: true },
    sdrs_load_balance_interval: { as: number, api: `${SDRS}.loadBalanceInterval`, default: 480 },
  },
  assess: assessPlanStopper,
});

export const datastoreClusterKind: EntityKind = {
  types: ['StoragePod'],
  properties: ['childEntity', SDRS],
  objects: [datastoreCluster],
  add(entity, reading) {
    required(entity, SDRS);
    addEntity(datastoreCluster, entity, reading);
  },
};

export const datastoreClusterResource: VsphereResourceType = {
  names: ['vsphere_datastore_cluster'],
  object: datastoreCluster,
  entityOf: entityIn('StoragePod'),
  claim: ({ attributes }, context) => claimOn(datastoreCluster, idOf(attributes), attributes, context),
  creationTrap: DATACENTER_TRAP,
  importId: inventoryPathOf,
};
