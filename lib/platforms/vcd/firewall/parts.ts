import type { LiveObject } from '../../../estate/form.ts';
import type { Firewall, Policy, Rule } from '../../../firewall/model.ts';
import type { RuleForm } from '../types/rule.ts';

/** No part has this id, so it may match anything. */
export const UNKNOWN = 'unknown';

/** Each of Cloud Director's firewalls is one list of rules, so it is its own only policy. */
export function firewallParts(
  { key: id, name }: LiveObject,
  traits: Omit<Firewall, 'part' | 'id' | 'name'>,
): [Firewall, Policy] {
  return [
    { part: 'firewall', id, name, ...traits },
    { part: 'policy', id, name, appliesTo: 'any', builtIn: true },
  ];
}

const SECTIONS = ['system', 'user', 'default'];
const DIRECTIONS: Record<string, Rule['direction']> = { IN: 'in', OUT: 'out' };

/** What the rules of all three firewalls have in common. */
export function ruleBasics({
  id,
  name,
  parent,
  position = 0,
  form,
}: LiveObject<RuleForm>): Omit<Rule, 'action' | 'sources' | 'destinations' | 'services'> {
  const firewall = parent?.key ?? '';
  return {
    part: 'rule',
    id,
    name,
    firewall,
    policy: firewall,
    order: [0, SECTIONS.indexOf(form.section), position],
    enabled: form.enabled,
    logged: form.logging,
    direction: DIRECTIONS[form.direction] ?? 'both',
    appliesTo: 'any',
    description: form.description || form.comment || undefined,
  };
}
