import { PRIVATE_RANGES } from '../../../config/schema.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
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

const PRIVATE = PRIVATE_RANGES.flatMap((text) => parseAddressRange(text) ?? []);

function isPublic(text: string): boolean {
  const range = parseAddressRange(text);
  return (
    !!range &&
    !PRIVATE.some(({ family, first, last }) => family === range.family && first <= range.first && range.last <= last)
  );
}

/** Rules can name a gateway's public addresses, and traffic to those enters it just as traffic to private ones does. */
export function gatewayParts(live: LiveObject, enabled: boolean, addresses: readonly string[]): [Firewall, Policy] {
  const own = addresses.filter(isPublic);
  return firewallParts(live, {
    kind: 'gateway',
    enabled,
    inside: own.length > 0 ? [...PRIVATE_RANGES, ...own] : undefined,
  });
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
