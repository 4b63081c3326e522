import type { LiveObject } from '../../../estate/form.ts';
import type { Rule } from '../../../firewall/model.ts';
import { GLOBAL, idOf, LOCAL, spaceOf } from '../paths.ts';
import type { PolicyForm } from '../types/policy.ts';

/** `''` stands for any other category, and `Default` for the policies that NSX puts at the foot. */
const CATEGORIES: Record<string, string[]> = {
  'security-policy': ['Ethernet', 'Emergency', 'Infrastructure', 'Environment', 'Application', '', 'Default'],
  'gateway-policy': [
    'Emergency',
    'SystemRules',
    'SharedPreRules',
    'LocalGatewayRules',
    'AutoServiceRules',
    '',
    'Default',
  ],
};

/** Above every sequence number. */
export const AFTER_ALL = 2 ** 32;

/** The distributed firewall's own last policy in a space, for layer 2 or layer 3. */
export function isDefaultSection({ key, form }: LiveObject<PolicyForm>): boolean {
  const isAtFoot = form.is_default && ['Application', 'Ethernet'].includes(form.category);
  return isAtFoot || /default-layer[23]-section$/.test(idOf(key));
}

export function orderOf(policy: LiveObject<PolicyForm>, rule: number): Rule['order'] {
  const categories = CATEGORIES[policy.type] ?? [];
  const { category } = policy.form;
  const isDefault = isDefaultSection(policy);
  const named = categories.indexOf(isDefault && category !== 'Ethernet' ? 'Default' : category);
  const tier = tierOf(spaceOf(policy.key), isDefault);
  return [named < 0 ? categories.indexOf('') : named, tier * AFTER_ALL + (policy.position ?? 0), rule];
}

/** Within a category: a Global Manager's policies, the manager's own, then projects'. Its own default comes last. */
function tierOf(space: string, isDefault: boolean): number {
  if (isDefault) return space === LOCAL ? 4 : space === GLOBAL ? 3 : 2;
  return space === GLOBAL ? -1 : Number(space !== LOCAL);
}
