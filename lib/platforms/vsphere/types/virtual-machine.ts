import { posix } from 'node:path';
import type { ClaimContext } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, lowerCase, number, text, textSet } from '../../../estate/codecs.ts';
import { indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes, FormOf } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt } from '../../../json.ts';
import { textOf, typeOf } from '../api/soap.ts';
import { assessEntity } from '../assess.ts';
import { claimOn, entityIn, holderOfPool, instanceBy, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, nameOf, requireConnected, required } from '../entity.ts';
import {
  allocationFields,
  datacenterField,
  entityFields,
  folderField,
  highWhenOff,
  isOn,
  moid,
  trimPath,
} from '../fields.ts';
import { acceptStorageDrs } from './datastore.ts';
import { expectedExtraConfig, extraConfigFields, severityOfIsolation } from './extra-config.ts';
import { addNetworkInterfaces, networkInterface, networkInterfaceClaims } from './network-interface.ts';
import { addDisks, diskClaims, virtualDisk } from './virtual-disk.ts';
import { vmSettingFields, withOpenSettings } from './vm-settings.ts';

const virtualMachine = defineAssessedType({
  name: 'virtual-machine',
  noun: 'VM',
  fields: {
    ...entityFields,
    uuid: { as: lowerCase, api: 'config.uuid', state: uuidOf, compare: 'if-set' },
    moid: { as: text, compare: 'if-set' },
    annotation: { as: text, api: 'config.annotation', severity: 'low' },
    datacenter_id: datacenterField,
    folder: folderField,
    resource_pool_id: { as: moid, compare: 'if-set', refersTo: ['resource-pool'] },
    datastore_id: { as: text, compare: 'if-set', refersTo: ['datastore'] },
    template: { as: flag, api: 'config.template', compare: 'always' },
    guest_id: { as: text, api: 'config.guestId', compare: 'if-set' },
    hardware_version: {
      as: number,
      api: (raw) => /\d+/.exec(textOf(pick(raw, 'config.version')))?.[0],
      compare: 'if-set',
    },
    firmware: { as: text, api: 'config.firmware', default: 'bios' },
    efi_secure_boot_enabled: { as: flag, api: 'config.bootOptions.efiSecureBootEnabled', severity: highWhenOff },
    vbs_enabled: { as: flag, api: 'config.flags.vbsEnabled', compare: 'if-set', severity: highWhenOff },
    vvtd_enabled: { as: flag, api: 'config.flags.vvtdEnabled', compare: 'if-set' },
    num_cpus: { as: number, api: 'config.hardware.numCPU', state: (state) => state.num_cpus ?? state.vcpu },
    num_cores_per_socket: { as: number, api: 'config.hardware.numCoresPerSocket', default: 1 },
    memory: { as: number, api: 'config.hardware.memoryMB' },
    cpu_hot_add_enabled: { as: flag, api: 'config.cpuHotAddEnabled' },
    cpu_hot_remove_enabled: { as: flag, api: 'config.cpuHotRemoveEnabled' },
    memory_hot_add_enabled: { as: flag, api: 'config.memoryHotAddEnabled' },
    nested_hv_enabled: { as: flag, api: 'config.nestedHVEnabled' },
    ...allocationFields('cpu', 'cpu_share_count'),
    ...allocationFields('memory', 'memory_share_count'),
    latency_sensitivity: { as: text, api: 'config.latencySensitivity.level', default: 'normal' },
    swap_placement_policy: { as: text, api: 'config.swapPlacement', default: 'inherit' },
    boot_delay: { as: number, api: 'config.bootOptions.bootDelay' },
    enable_disk_uuid: { as: flag, api: 'config.flags.diskUuidEnabled' },
    enable_logging: { as: flag, api: 'config.flags.enableLogging' },
    pci_device_id: { as: textSet, api: passthroughDevicesOf },
    ...extraConfigFields,
    ...vmSettingFields,
    power_state: { as: text, api: 'runtime.powerState', compare: 'never' },
  },
  assess: (drift, context) => ({ ...assessEntity(drift, context), severity: severityOfIsolation(drift.changes) }),
});

/** If so, whether it can read others' traffic depends on its host. */
function mayUseStandardSwitch(properties: Attributes): boolean {
  const devices = asList(pick(properties, 'config.hardware.device'));
  return !properties.config || devices.some((each) => pick(each, 'macAddress') && pick(each, 'backing.deviceName'));
}

function passthroughDevicesOf(raw: Attributes): unknown {
  const backings = asList(pick(raw, 'config.hardware.device.*.backing'));
  return backings.flatMap((each) =>
    typeOf(each) === 'VirtualPCIPassthroughDeviceBackingInfo' ? pick(each, 'id') : [],
  );
}

/** Before provider 1.0.0, the id is the VM's path, and the UUID may be beside it. */
function isOldState(attributes: Attributes): boolean {
  return 'vcpu' in attributes || !/^[\da-f-]{36}$/i.test(textOf(attributes.id));
}

function uuidOf(attributes: Attributes): string {
  return textOf(isOldState(attributes) ? attributes.uuid : attributes.id).toLowerCase();
}

export const virtualMachineKind: EntityKind = {
  types: ['VirtualMachine'],
  // Its host is not compared: DRS moves VMs, and state does not say whether one was pinned.
  properties: ['config', 'resourcePool', 'runtime.host', 'runtime.connectionState', 'runtime.powerState'],
  objects: [virtualMachine, networkInterface, virtualDisk],
  add(entity, reading) {
    const { properties } = entity;
    if (mayUseStandardSwitch(properties)) reading.needed.add(textOf(pick(properties, 'runtime.host')));
    requireConnected(entity);
    const config = required(entity, 'config');
    const devices = recordsAt(required(entity, 'config.hardware'), 'device');
    const isAgent = config.managedBy !== undefined || /^vCLS\b/.test(nameOf(entity));
    const live = addEntity(virtualMachine, entity, reading, {
      facts: {
        moid: entity.id,
        resource_pool_id: properties.resourcePool,
        datastore_id: reading.inventory.datastoreOf(entity, pick(config, 'files.vmPathName')),
      },
      builtIn: isAgent || isOn(config.template) || !reading.isManaged('vsphere_virtual_machine'),
    });
    if (!live) return;
    addNetworkInterfaces(devices, live, reading);
    addDisks(devices, live, reading.snapshot);
  },
};

export const vmsByUuid = indexOn(virtualMachine, ({ form }) => (form.uuid ? [form.uuid] : []));
const vmsByPath = indexOn(virtualMachine, ({ form }) => [posix.join(form.folder, form.name)]);
const resourceByMoid = instanceBy('vsphere_virtual_machine', 'moid');

/** UUIDs can change or repeat, and registering a VM again gives it a new id. A match of either is the same VM. */
export function locateVm(
  attributes: Attributes,
  context: ClaimContext,
): LiveObject<FormOf<typeof virtualMachine>> | undefined {
  const { estate } = context;
  const [uuid, datacenter] = [uuidOf(attributes), textOf(attributes.datacenter)];
  const byMoid = estate.get(virtualMachine, textOf(attributes.moid));
  if (byMoid) return byMoid;
  const candidates = (uuid ? estate.find(vmsByUuid, uuid) : estate.find(vmsByPath, trimPath(attributes.id))).filter(
    ({ key, form }) => !resourceByMoid(key, context) && (uuid || form.inventory_path.includes(`${datacenter}/vm/`)),
  );
  return candidates.find(({ name }) => name === attributes.name) ?? candidates[0];
}

export const virtualMachineResource: VsphereResourceType = {
  names: ['vsphere_virtual_machine'],
  object: virtualMachine,
  entityOf: entityIn('VirtualMachine', 'moid'),
  claim({ attributes }, context) {
    const live = locateVm(attributes, context);
    const claim = claimOn(virtualMachine, attributes, context, live?.key ?? (textOf(attributes.moid) || undefined));
    if (!live) return { ...claim, parent: holderOfPool(attributes.resource_pool_id, context) };
    return {
      ...claim,
      form: {
        ...withOpenSettings(acceptStorageDrs(claim, live, attributes, context.estate).form, live.form),
        ...expectedExtraConfig(claim.form, live.form),
      },
      children: isOldState(attributes)
        ? []
        : [...networkInterfaceClaims(attributes, live, context), ...diskClaims(attributes, live, context)],
    };
  },
  importId: inventoryPathOf,
};
