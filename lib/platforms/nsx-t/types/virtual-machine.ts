import type { Claim, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { block, flag, listOf, lowerCase, text, textSet } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type Attributes, expectedForm, type FormOf } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { tags } from './common.ts';
import { portsByAttachment, segmentPort } from './segment-port.ts';

export const virtualMachine = defineAssessedType({
  name: 'virtual-machine',
  noun: 'VM',
  inventory: true,
  fields: {
    tag: tags,
    /** Those of its tags that a `stray-tags` object stands for, each with the group that is that object's key. */
    stray_tag: { as: listOf(block({ scope: text, tag: text, group: text })), compare: 'never' },
    display_name: { as: text, compare: 'never' },
    os_name: { as: text, api: 'guest_info.os_name', compare: 'never' },
    computer_name: { as: text, api: 'guest_info.computer_name', compare: 'never' },
    power_state: { as: text, compare: 'never' },
    type: { as: text, default: 'REGULAR', compare: 'never' },
    /** The path of the space of the project that it belongs to. */
    project: { as: text, compare: 'never' },
    vpc: { as: text, compare: 'never' },
    host: { as: text, api: 'host_id', compare: 'never' },
    /** NSX exempts it from the firewall, though no excluded group holds it. */
    is_exempt: { as: flag, compare: 'never' },
    interfaces: { as: listOf(block({ attachment: text, mac: lowerCase, addresses: textSet })), compare: 'never' },
  },
  assess: ({ kind }) =>
    kind === 'missing'
      ? {
          fix: 'NSX no longer lists this VM. If it was made again, point instance_id at the new one and apply. If it is gone for good, take this resource out of the configuration.',
        }
      : undefined,
});

export type Vm = LiveObject<FormOf<typeof virtualMachine>>;

/** One of NSX's or vCenter's own VMs, which NSX never filters. */
export function isAppliance({ form }: Vm): boolean {
  return ['EDGE', 'MP', 'SERVICE', 'INTELLIGENCE', 'VC_SYSTEM'].includes(form.type);
}

/** Owns all the tags of a VM, and of its ports on the segments that it names. */
export const vmTagsResource: ResourceType = {
  names: ['nsxt_policy_vm_tags'],
  object: virtualMachine,
  importId: ({ key, form }) => (form.project ? undefined : key),
  claim({ attributes }, { estate }) {
    const key = attributes.id;
    if (typeof key !== 'string' || !key) throw new DriftwallError('its state holds no id. Apply it again.');
    const vm = estate.get(virtualMachine, key);
    const own = { type: virtualMachine, key, name: vm?.name ?? key, form: expectedForm(virtualMachine, attributes) };
    return vm ? [own, ...recordsIn(attributes.port).flatMap((port) => portClaims(vm, port, estate))] : own;
  },
};

function portClaims(vm: Vm, port: Attributes, estate: Estate): Claim[] {
  const parent = { type: 'segment', key: String(port.segment_path) };
  const keys = vm.form.interfaces
    .flatMap(({ attachment }) => estate.find(portsByAttachment, attachment))
    .flatMap((live) => (live.parent?.key === parent.key ? live.key : []));
  // Without the VM's interfaces, nothing says which port is its own.
  if (keys.length === 0 && vm.form.interfaces.length === 0) return [];
  const form = expectedForm(segmentPort, port);
  return (keys.length > 0 ? keys : [`${parent.key}/ports/${vm.key}`]).map((key) => ({
    type: segmentPort,
    key,
    name: `of ${vm.name}`,
    parent,
    form,
  }));
}
