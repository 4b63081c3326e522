import type { Assessment, AssessmentContext, ChildClaims, ClaimContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { asList, flag, lowerCase, number, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type Attributes, pick } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { isRecord } from '../../../json.ts';
import { textOf, typeOf } from '../api/soap.ts';
import { assessEntity } from '../assess.ts';
import { claimOn, without } from '../claims.ts';
import { deviceIdentity, withFacts } from '../entity.ts';
import { isOn, moid, onlyIf, unreported } from '../fields.ts';
import { acceptStorageDrs } from './datastore.ts';

/** The provider records neither the size nor the format of a disk that it only attaches. */
const isOwn = (state: Attributes): boolean => !isOn(state.attach);

export const virtualDisk = defineAssessedType({
  name: 'virtual-disk',
  noun: 'disk',
  inventory: true,
  fields: {
    uuid: { as: lowerCase, api: 'backing.uuid', compare: 'if-set' },
    size: { as: number, api: gibibytesOf, state: onlyIf(isOwn, 'size'), compare: 'if-set' },
    thin_provisioned: { as: flag, state: onlyIf(isOwn, 'thin_provisioned') },
    disk_mode: { as: text, api: 'backing.diskMode', default: 'persistent' },
    disk_sharing: { as: text, api: 'backing.sharing', default: 'sharingNone' },
    datastore_id: {
      as: moid,
      state: onlyIf((state) => state.datastore_id !== '<computed>', 'datastore_id'),
      compare: 'if-set',
      refersTo: ['datastore'],
    },
    io_limit: { as: number, api: 'storageIOAllocation.limit', default: -1 },
    unreported,
  },
  assess,
});

function gibibytesOf({ capacityInBytes, capacityInKB }: Attributes): number {
  return (Number(capacityInBytes) || Number(capacityInKB) * 1024) / 2 ** 30;
}

export function addDisks(devices: Attributes[], vm: LiveObject, snapshot: Snapshot): void {
  for (const disk of devices.filter((device) => typeOf(device) === 'VirtualDisk')) {
    // Under a snapshot, the backing is a delta file with a format of its own.
    const thin_provisioned = pick(disk, 'backing.parent')
      ? undefined
      : (pick(disk, 'backing.thinProvisioned') ?? false);
    snapshot.add(virtualDisk, withFacts(disk, { thin_provisioned, datastore_id: pick(disk, 'backing.datastore') }), {
      ...deviceIdentity(vm, disk.key),
      // Kubernetes attaches and detaches its volumes as first class disks.
      builtIn: disk.vDiskId !== undefined,
    });
  }
}

export function diskClaims(attributes: Attributes, vm: LiveObject, context: ClaimContext): ChildClaims[] {
  if (attributes.disk === undefined) return [];
  const liveDisks = context.estate.children(virtualDisk, vm);
  const disks = asList(attributes.disk).filter(isRecord);
  const byUuid = disks.map(({ uuid }) =>
    liveDisks.find(({ form }) => uuid && form.uuid === textOf(uuid).toLowerCase()),
  );
  const claims = disks.map((disk, index) => {
    const identity = deviceIdentity(vm, disk.key);
    // Old states have no UUID, and a restored disk has a new one.
    const live = byUuid[index] ?? liveDisks.find((each) => each.key === identity.key && !byUuid.includes(each));
    if (!live)
      return { ...claimOn(virtualDisk, `${identity.key}:${textOf(disk.uuid)}`, disk, context), name: identity.name };
    const claim = claimOn(virtualDisk, live.key, disk, context);
    const form = acceptStorageDrs(claim.form, live, attributes, context.estate);
    // State holds whole gibibytes, rounded up or down according to the provider's version.
    const isSameSize = Math.abs(Number(form.size) - live.form.size) < 1;
    // A move of the whole VM is one finding, on the VM.
    const isWithVm = form.datastore_id === attributes.datastore_id && live.form.datastore_id === vm.form.datastore_id;
    return { ...claim, name: live.name, form: without(form, [isSameSize && 'size', isWithVm && 'datastore_id']) };
  });
  return [{ attribute: 'disk', type: virtualDisk, claims, ordered: false, owns: ({ builtIn }) => !builtIn }];
}

function assess(drift: Drift, context: AssessmentContext): Assessment {
  const { live, expected } = drift;
  if (live && expected) return assessEntity(drift, context);
  const disk = live ?? expected;
  const vm = disk?.parent && context.estate.at(disk.parent);
  return { title: `VM ${vm?.name} ${live ? 'gained' : 'lost'} a disk`, changedBy: vm?.changedBy };
}
