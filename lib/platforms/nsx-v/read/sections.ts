import { groupBy } from '../../../collections.ts';
import { DriftwallError } from '../../../errors.ts';
import type { ObjectRef } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { elementsAt, textAt } from '../client.ts';
import { firewallRule, firewallSection, operandsOf } from '../types/firewall-rule.ts';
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
    elementsAt(configuration, `layer${layer}Sections.section`).map((raw, position, { length }) => ({
      raw,
      name: textAt(raw, '@name'),
      layer,
      position,
      isDefault: position === length - 1,
      rules: elementsAt(raw, 'rule'),
    })),
  );
  if (sections.some(({ layer, isDefault, rules }) => layer === 3 && isDefault && rules.length > 0)) return sections;
  throw new DriftwallError(
    "the reply lacks the default rule, so it is not the whole firewall. Check the account's role.",
  );
}

/** Adds the sections that are not Service Composer's, with their rules. */
export function addSections(reader: Reader, sections: readonly Section[], { services }: Catalogue): void {
  const plumbing = new Set(services.filter(({ form }) => isPlumbing(form)).map(({ key }) => key));
  const namesakes = groupBy(sections, ({ layer, name }) => `${layer}/${name}`);
  for (const { raw, name, layer, position, isDefault, rules } of sections) {
    const id = textAt(raw, '@id');
    const key = namesakes.get(`${layer}/${name}`)?.length === 1 ? `layer${layer}/${name}` : id;
    reader.snapshot.add(firewallSection, { ...raw, layer }, { key, id, name, position, builtIn: isDefault });

    const roleOf = (rule: Attributes): string | undefined => {
      if (!isDefault) return undefined;
      if (rule === rules.at(-1)) return 'default';
      // The name alone is not enough: one of these rules, widened, is as hand-made as any.
      const used = elementsAt(rule, 'services.service').map((each) => textAt(each, 'value'));
      const isAsInstalled = used.length > 0 && used.every((each) => plumbing.has(each) || services.length === 0);
      return /^Default Rule (?:NDP|DHCP)$/.test(textAt(rule, 'name')) && isAsInstalled ? 'plumbing' : undefined;
    };
    const placed = rules.map((rule, index) => ({ raw: { ...rule, layer, role: roleOf(rule) }, position: index }));
    addRules(reader, { type: firewallSection.name, key }, placed);
  }
}

function isPlumbing({ protocol, ports, other_elements }: Catalogue['services'][number]['form']): boolean {
  const isDhcp =
    protocol === 'UDP' && ports.length > 0 && ports.every((port) => /^(?:67|68|67-68|546|547|546-547)$/.test(port));
  return other_elements.length === 0 && (isDhcp || protocol === 'IPV6ICMP');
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
    for (const operand of operandsOf(raw)) {
      const isVm = textAt(operand, 'type') === 'VirtualMachine' && textAt(operand, 'isValid') !== 'false';
      if (isVm) noteVm(reader, textAt(operand, 'value'), textAt(operand, 'name'));
    }
  }
}
