import type { LiveObject } from '../../../estate/form.ts';
import type { Rule } from '../../../firewall/model.ts';
import { GLOBAL, idOf, isVpc, LOCAL, spaceOf } from '../paths.ts';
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
export function isDefaultSection(policy: LiveObject<PolicyForm>): boolean {
  const isAtFoot = policy.form.is_default && ['Application', 'Ethernet'].includes(categoryOf(policy));
  return isAtFoot || /default-layer[23]-section$/.test(idOf(policy.key));
}

/** A VPC's policies need not name a category, and are then in the one for an application's or a gateway's own rules. */
export function categoryOf({ type, key, form }: LiveObject<PolicyForm>): string {
  if (form.category || !isVpc(key)) return form.category;
  if (type === 'security-policy') return 'Application';
  return form.is_default ? 'Default' : 'LocalGatewayRules';
}

export function orderOf(policy: LiveObject<PolicyForm>, rule: number): Rule['order'] {
  const categories = CATEGORIES[policy.type] ?? [];
  const category = categoryOf(policy);
  const isDefault = isDefaultSection(policy);
  const named = categories.indexOf(isDefault && category !== 'Ethernet' ? 'Default' : category);
  const tier = tierOf(spaceOf(policy.key), isDefault);
  return [named < 0 ? categories.indexOf('') : named, tier * AFTER_ALL + (policy.position ?? 0), rule];
}

/** Within a category: a Global Manager's policies, the manager's own, projects', then VPCs'. Then the defaults. */
function tierOf(space: string, isDefault: boolean): number {
  if (space === LOCAL) return isDefault ? 6 : 0;
  if (space === GLOBAL) return isDefault ? 5 : -1;
  if (isVpc(space)) return isDefault ? 3 : 2;
  return isDefault ? 4 : 1;
}
