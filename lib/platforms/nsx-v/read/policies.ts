import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';
import type { Item } from '../client.ts';
import { policyRule, ruleKey } from '../types/policy-rule.ts';
import { securityPolicy } from '../types/security-policy.ts';
import { isBuiltIn, type Reader } from './context.ts';
import type { Section } from './sections.ts';

export interface ComposerPolicy {
  policy: LiveObject<FormOf<typeof securityPolicy>>;
  rules: LiveObject<FormOf<typeof policyRule>>[];
  /** Where the firewall enforces it. */
  section?: Section;
}

export function sectionNameOf(policyName: string): string {
  return `${policyName} :: NSX Service Composer - Firewall`;
}

export function addPolicies(
  { snapshot }: Reader,
  items: readonly Item[],
  sections: readonly Section[],
): ComposerPolicy[] {
  const sectionsByName = new Map(sections.filter(({ layer }) => layer === 3).map((section) => [section.name, section]));
  return items.flatMap((item) => {
    const { objectId: key, name } = item;
    const builtIn = isBuiltIn(item);
    const section = sectionsByName.get(sectionNameOf(name));
    const policy = snapshot.add(
      securityPolicy,
      { ...item, section_position: section?.position },
      { key, name, builtIn },
    );
    if (!policy) return [];

    const actions = recordsAt(item, 'actionsByCategory')
      .filter((actionsOfCategory) => textAt(actionsOfCategory, 'category') === 'firewall')
      .flatMap((actionsOfCategory) => recordsAt(actionsOfCategory, 'action'))
      .sort((a, b) => Number(a.executionOrder) - Number(b.executionOrder) || 0);
    const counts = new Map<string, number>();
    const rules = actions.flatMap((action, position) => {
      const ruleName = typeof action.name === 'string' ? action.name : '';
      const namesakes = counts.get(ruleName) ?? 0;
      counts.set(ruleName, namesakes + 1);
      const lastingKey = ruleKey(key, ruleName) + (namesakes > 0 ? ` (${namesakes + 1})` : '');
      const parent = { type: securityPolicy.name, key };
      // The built-in policies are installed without firewall rules, so none is built in.
      const identity = {
        key: lastingKey,
        id: textAt(action, 'objectId') || lastingKey,
        name: ruleName,
        parent,
        position,
      };
      return snapshot.add(policyRule, action, identity) ?? [];
    });
    return { policy, rules, section };
  });
}
