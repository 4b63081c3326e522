import { groupBy } from '../../../collections.ts';
import { DriftwallError } from '../../../errors.ts';
import type { ObjectRef } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { firewallRule, firewallSection, operandsOf } from '../types/firewall-rule.ts';
import { vmContainer } from '../types/inventory.ts';
import { redirectRule } from '../types/unmodelled.ts';
import type { Catalogue } from './catalogue.ts';
import { noteVm, type Reader } from './context.ts';

/** A section of the enforced firewall. */
export interface Section {
  raw: Attributes;
  name: string;
  layer: 2 | 3;
  position: number;
  isDefault: boolean;
  rules: Attributes[];
}

export function sectionsOf(configuration: Attributes): Section[] {
  const sections = ([3, 2] as const).flatMap((layer) =>
    recordsAt(configuration, `layer${layer}Sections.section`).map((raw, position, { length }) => ({
      raw,
      name: textAt(raw, '@name'),
      layer,
      position,
      isDefault: position === length - 1,
      rules: recordsAt(raw, 'rule'),
    })),
  );
  if (sections.some(({ layer, isDefault, rules }) => layer === 3 && isDefault && rules.length > 0)) return sections;
  throw new DriftwallError(
    "the reply lacks the default rule, so it is not the whole firewall. Check the account's role.",
  );
}

/** Adds the sections that are not Service Composer's, with their rules. */
export function addSections(reader: Reader, sections: readonly Section[], { services }: Catalogue): void {
  const forms = new Map(services.map(({ key, form }) => [key, form]));
  const namesakes = groupBy(sections, ({ layer, name }) => `${layer}/${name}`);
  for (const { raw, name, layer, position, isDefault, rules } of sections) {
    const id = textAt(raw, '@id');
    const key = namesakes.get(`${layer}/${name}`)?.length === 1 ? `layer${layer}/${name}` : id;
    reader.snapshot.add(firewallSection, { ...raw, layer }, { key, id, name, position, builtIn: isDefault });

    const roleOf = (rule: Attributes): string | undefined => {
      if (!isDefault) return undefined;
      if (rule === rules.at(-1)) return 'default';
      // The name alone is not enough: one of these rules, widened, is as hand-made as any.
      const used = recordsAt(rule, 'services.service');
      const isAsInstalled = used.length > 0 && used.every((each) => isPlumbing(each, forms.get(textAt(each, 'value'))));
      return /^Default Rule (?:NDP|DHCP)$/.test(textAt(rule, 'name')) && isAsInstalled ? 'plumbing' : undefined;
    };
    const placed = rules.map((rule, index) => ({ raw: { ...rule, layer, role: roleOf(rule) }, position: index }));
    addRules(reader, { type: firewallSection.name, key }, placed);
  }
}

/** Whether a rule's service is DHCP or IPv6's own ICMP. `listed` is what it refers to, unless it is inline or unread. */
function isPlumbing(used: Attributes, listed?: Catalogue['services'][number]['form']): boolean {
  // A service group can hold anything, whatever its name.
  if (!listed && used.value)
    return /^application-/.test(textAt(used, 'value')) && /DHCP|IPv6-ICMP/.test(textAt(used, 'name'));
  const protocol = listed?.protocol ?? textAt(used, 'protocol');
  const ports = `${listed?.ports ?? textAt(used, 'destinationPort')}`.split(/[,-]/);
  const isDhcp =
    /^(?:UDP|17)$/.test(protocol) && [/^6[78]$/, /^54[67]$/].some((pair) => ports.every((port) => pair.test(port)));
  return !listed?.other_elements.length && (isDhcp || /^(?:IPV6ICMP|58)$/.test(protocol));
}

export function addRules(
  reader: Reader,
  parent: ObjectRef,
  rules: readonly { raw: Attributes; position: number }[],
): void {
  const namesakes = groupBy(rules, ({ raw }) => textAt(raw, 'name'));
  for (const { raw, position } of rules) {
    const [id, name] = [textAt(raw, '@id'), textAt(raw, 'name')];
    // Restoring a saved configuration reissues every id, so a name lasts longer.
    const key = `${parent.key}/${name && namesakes.get(name)?.length === 1 ? name : `#${id}`}`;
    const withAction = { ...raw, action: raw.action || 'none' };
    reader.snapshot.add(firewallRule, withAction, { key, id, name: name || id, parent, position, builtIn: !!raw.role });
  }
}

export function addRedirectRules({ snapshot }: Reader, rules: readonly Attributes[]): void {
  for (const raw of rules) {
    const id = textAt(raw, '@id');
    snapshot.add(redirectRule, raw, { key: id, name: textAt(raw, 'name') || id });
  }
}

/** The objects that these rules name, by id. */
export function operandsIn(rules: readonly Attributes[]): Map<string, Attributes> {
  const operands = rules.flatMap(operandsOf);
  return new Map(
    operands.flatMap((each) => (textAt(each, 'isValid') === 'false' ? [] : [[textAt(each, 'value'), each]])),
  );
}

const VM_CONTAINER =
  /^(?:VirtualWire|Vnic|ClusterComputeResource|Datacenter|HostSystem|ResourcePool|VirtualApp|DistributedVirtualPortgroup|Network)$/;

/** Adds what only a rule tells of: VMs, and the parts of vCenter that hold them. */
export function addOperands(reader: Reader, operands: ReadonlyMap<string, Attributes>): void {
  for (const [key, operand] of operands) {
    const [type, name] = [textAt(operand, 'type'), textAt(operand, 'name')];
    if (type === 'VirtualMachine') noteVm(reader, key, name);
    else if (VM_CONTAINER.test(type)) reader.snapshot.add(vmContainer, { name }, { key, name: name || key });
  }
}
