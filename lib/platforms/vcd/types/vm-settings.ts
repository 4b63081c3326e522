import { cached, groupBy, unique } from '../../../collections.ts';
import type { ClaimContext } from '../../../drift/types.ts';
import { type Codec, flag, lowerCase, optionalFlag, setOf, text } from '../../../estate/codecs.ts';
import type { Value } from '../../../estate/form.ts';
import type { Attributes, Field, FieldTable } from '../../../estate/object-type.ts';
import { asList, textAt } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';

/** Cloud Director keeps tags in lower case. */
const tags = setOf(lowerCase);

function setting<V extends Value>(as: Codec<V>, api: Field['api'], rest: Partial<Field<V>> = {}): Field<V> {
  return { as, api, compare: 'if-set', addedLater: true, ...rest };
}

export const vmSettings = {
  computer_name: setting(lowerCase, 'xml.GuestCustomizationSection.ComputerName', { severity: 'low' }),
  os_type: setting(text, 'xml.VmSpecSection.OsType', { severity: 'low' }),
  hardware_version: setting(text, (raw) => {
    const path = 'xml.VmSpecSection.HardwareVersion';
    return textAt(raw, `${path}.#text`) || textAt(raw, path);
  }),
  firmware: setting(lowerCase, 'xml.VmSpecSection.Firmware'),
  efi_secure_boot: setting(optionalFlag, 'xml.BootOptions.EfiSecureBootEnabled', {
    state: 'boot_options.0.efi_secure_boot',
  }),
  cpu_hot_add_enabled: setting(optionalFlag, 'xml.VmCapabilities.CpuHotAddEnabled', { severity: 'low' }),
  memory_hot_add_enabled: setting(optionalFlag, 'xml.VmCapabilities.MemoryHotAddEnabled', { severity: 'low' }),
  expose_hardware_virtualization: setting(flag, 'xml.@nestedHypervisorEnabled'),
  sizing_policy_id: setting(text, 'xml.ComputePolicy.VmSizingPolicy.@id'),
  placement_policy_id: setting(text, 'xml.ComputePolicy.VmPlacementPolicy.@id', { compare: 'if-recorded' }),
  security_tags: setting(tags, 'tags', { compare: 'if-recorded' }),
  /** By which Cloud Director counted it into dynamic groups. An undo leaves these as they were read. */
  tags_as_read: { as: tags, api: 'tags', compare: 'never' },
  tags_known: { as: flag, api: (raw) => raw.tags !== undefined, default: true, compare: 'never' },
} satisfies FieldTable;

/** Older servers leave these out of their replies, which is no sign that they were taken away. */
export const NOT_ALWAYS_REPORTED = [
  'computer_name',
  'os_type',
  'hardware_version',
  'firmware',
  'efi_secure_boot',
  'cpu_hot_add_enabled',
  'memory_hot_add_enabled',
  'sizing_policy_id',
] as const;

interface TagResources {
  names: Set<string>;
  byVm: Map<unknown, { name: string }[]>;
}

const tagResources = new WeakMap<readonly ResourceInstance[], TagResources>();

/** A `vcd_security_tag` says which VMs carry its tag. A VM's own state learns of that only at its next refresh. */
export function expectedTags({ id, security_tags }: Attributes, { instancesOf }: ClaimContext): string[] {
  const instances = instancesOf('vcd_security_tag');
  const { names, byVm } = cached(tagResources, instances, () => {
    const given = instances.map(({ attributes }) => ({
      name: lowerCase.parse(attributes.name),
      vms: asList(attributes.vm_ids),
    }));
    const pairs = given.flatMap(({ name, vms }) => vms.map((vm) => ({ name, vm })));
    return { names: new Set(given.map(({ name }) => name)), byVm: groupBy(pairs, ({ vm }) => vm) };
  });
  const own = tags.parse(security_tags).filter((tag) => !names.has(tag));
  return unique([...own, ...(byVm.get(id) ?? []).map(({ name }) => name)]).sort();
}
