import { defineAssessedType } from '../../../drift/types.ts';
import { text, textSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { Form, LiveObject } from '../../../estate/form.ts';
import { type Attributes, pick } from '../../../estate/object-type.ts';
import { textOf } from '../api/soap.ts';
import { assessPlanStopper } from '../assess.ts';
import { claimOn, entityIn, idOf, type VsphereResourceType, without } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { entityFields, folderField } from '../fields.ts';

/** Hosts bring their datastores with them, so none is unmanaged. */
const datastore = defineAssessedType({
  name: 'datastore',
  inventory: true,
  fields: {
    ...entityFields,
    folder: folderField,
    datastore_cluster_id: { as: text, refersTo: ['datastore-cluster'] },
    disks: { as: textSet },
    remote_hosts: { as: textSet },
    remote_path: { as: text },
    security_type: { as: text, api: 'info.nas.securityType', default: 'AUTH_SYS', severity: 'high' },
  },
  assess: assessPlanStopper,
});

export const datastoreKind: EntityKind = {
  types: ['Datastore'],
  properties: ['info'],
  objects: [datastore],
  add(entity, reading) {
    const { vmfs, nas } = required(entity, 'info');
    const parent = reading.inventory.parentOf(entity);
    const isInCluster = parent?.type === 'StoragePod';
    const facts = {
      // An inaccessible datastore does not say what backs it.
      disks: pick(vmfs, 'extent.*.diskName'),
      remote_hosts: pick(nas, 'remoteHostNames') ?? pick(nas, 'remoteHost'),
      remote_path: pick(nas, 'remotePath'),
      datastore_cluster_id: parent && (isInCluster ? parent.id : ''),
      ...(isInCluster && { folder: undefined }),
    };
    addEntity(datastore, entity, reading, { facts });
  },
};

export const datastoreResource: VsphereResourceType = {
  names: ['vsphere_nas_datastore', 'vsphere_vmfs_datastore'],
  object: datastore,
  entityOf: entityIn('Datastore'),
  claim: ({ attributes }, context) => claimOn(datastore, idOf(attributes), attributes, context),
};

/** Storage DRS moves a VM's files between the datastores of the cluster that the VM was given. */
export function acceptStorageDrs(form: Partial<Form>, live: LiveObject, vm: Attributes, estate: Estate): Partial<Form> {
  if (!vm.datastore_cluster_id) return form;
  const current = estate.get(datastore, textOf(live.form.datastore_id))?.form;
  const isUnknown = !current || current.unreported.includes('datastore_cluster_id');
  return isUnknown || current.datastore_cluster_id === vm.datastore_cluster_id ? without(form, ['datastore_id']) : form;
}
