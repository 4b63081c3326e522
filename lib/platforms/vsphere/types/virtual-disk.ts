import { withoutFields } from '../../../contract/claims.ts';
import type { Assessment, AssessmentContext, ChildClaims, ClaimContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, lowerCase, number, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { pick, recordsAt } from '../../../json.ts';
import { textOf, typeOf } from '../api/soap.ts';
import { assessEntity } from '../assess.ts';
import { claimOn } from '../claims.ts';
import { deviceIdentity, withFacts } from '../entity.ts';
import { isOn, moid, onlyIf, shareFields, unreported } from '../fields.ts';
import { acceptStorageDrs } from './datastore.ts';

/** The provider records neither the size nor the format of a disk that it only attaches. */
const isOwn = (state: Attributes): boolean => !isOn(state.attach);

/** On vSAN, the folder `kubevols` goes by a UUID, so only the file's name tells. */
const VOLUME_FILE = /(?:\] |\/)kubevols\/|-dynamic-pvc-[^/]*$/;

/** The label of a disk that a refresh found attached, and that no configuration has. */
const ORPHAN = /^orphaned_disk_\d+$/;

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
    io_reservation: { as: number, api: 'storageIOAllocation.reservation', addedLater: true },
    ...shareFields('io', 'storageIOAllocation.shares'),
    eagerly_scrub: { as: flag, state: onlyIf(isOwn, 'eagerly_scrub'), addedLater: true },
    write_through: { as: flag, api: 'backing.writeThrough', addedLater: true },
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
    const format = (property: string): unknown =>
      pick(disk, 'backing.parent') ? undefined : (pick(disk, `backing.${property}`) ?? false);
    const facts = {
      thin_provisioned: format('thinProvisioned'),
      eagerly_scrub: format('eagerlyScrub'),
      datastore_id: pick(disk, 'backing.datastore'),
    };
    snapshot.add(virtualDisk, withFacts(disk, facts), { ...deviceIdentity(vm, disk.key), builtIn: isVolume(disk) });
  }
}

/** Kubernetes moves its volumes with their pods. Its CSI driver makes first class disks, and the older one plain files. */
function isVolume(disk: Attributes): boolean {
  return disk.vDiskId !== undefined || VOLUME_FILE.test(textOf(pick(disk, 'backing.fileName')));
}

export function diskClaims(attributes: Attributes, vm: LiveObject, context: ClaimContext): ChildClaims[] {
  if (attributes.disk === undefined) return [];
  const liveDisks = context.estate.children(virtualDisk, vm);
  const liveDiskOf = ({ uuid }: Attributes): (typeof liveDisks)[number] | undefined =>
    liveDisks.find(({ form }) => uuid && form.uuid === textOf(uuid).toLowerCase());
  const disks = recordsAt(attributes, 'disk').filter(
    (disk) => !ORPHAN.test(textOf(disk.label)) || (liveDiskOf(disk) && !liveDiskOf(disk)?.builtIn),
  );
  const byUuid = disks.map(liveDiskOf);
  const claims = disks.map((disk, index) => {
    const identity = deviceIdentity(vm, disk.key);
    // Old states have no UUID, and a restored disk has a new one.
    const live = byUuid[index] ?? liveDisks.find((each) => each.key === identity.key && !byUuid.includes(each));
    if (!live)
      return { ...claimOn(virtualDisk, disk, context, `${identity.key}:${textOf(disk.uuid)}`), name: identity.name };
    const claim = acceptStorageDrs(claimOn(virtualDisk, disk, context, live.key), live, attributes, context.estate);
    const { form } = claim;
    // State holds whole gibibytes, rounded up or down according to the provider's version.
    const isSameSize = Math.abs(Number(form.size) - live.form.size) < 1;
    // A move of the whole VM is one finding, on the VM.
    const isWithVm = form.datastore_id === attributes.datastore_id && live.form.datastore_id === vm.form.datastore_id;
    return { ...withoutFields(claim, isSameSize && 'size', isWithVm && 'datastore_id'), name: live.name };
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
