import { withoutFields } from '../../../contract/claims.ts';
import { type Claim, defineAssessedType } from '../../../drift/types.ts';
import { text, textSet, upperCase } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, pick } from '../../../json.ts';
import { textOf } from '../api/soap.ts';
import { assessPlanStopper } from '../assess.ts';
import { claimOn, entityIn, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { entityFields, folderField, highWhenGained, ifReported, moidSet } from '../fields.ts';

/** Each host mounts it in a mode of its own. It is `readWrite` if any may write. */
function accessModeOf(raw: Attributes): unknown {
  return asList(pick(raw, 'host.*.mountInfo.accessMode')).sort().at(-1);
}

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
    type: ifReported(upperCase, 'info.nas.type'),
    host_system_ids: { ...ifReported(moidSet, 'host.*.key'), refersTo: ['host'], severity: highWhenGained },
    access_mode: {
      ...ifReported(text, accessModeOf),
      severity: (_, actual) => (actual === 'readWrite' ? 'high' : 'medium'),
    },
  },
  assess: assessPlanStopper,
});

export const datastoreKind: EntityKind = {
  types: ['Datastore'],
  properties: ['info'],
  propertiesFor: { vsphere_nas_datastore: ['host'] },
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
  claim: ({ attributes }, context) => claimOn(datastore, attributes, context),
};

/** Storage DRS moves a VM's files between the datastores of the cluster that the VM was given. */
export function acceptStorageDrs(claim: Claim, live: LiveObject, vm: Attributes, estate: Estate): Claim {
  if (!vm.datastore_cluster_id) return claim;
  const current = estate.get(datastore, textOf(live.form.datastore_id))?.form;
  const isUnknown = !current || current.unreported.includes('datastore_cluster_id');
  return isUnknown || current.datastore_cluster_id === vm.datastore_cluster_id
    ? withoutFields(claim, 'datastore_id')
    : claim;
}
