import { withoutFields } from '../../../contract/claims.ts';
import type { ChildClaims, Claim, ResourceType } from '../../../drift/types.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { Attributes, ObjectType } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { pathResource } from './common.ts';
import { CONNECTIVITY_FIELDS, gatewayPolicy, securityPolicy } from './policy.ts';
import { firewallRule, inlineRule, inlineRules, MATCH_FIELDS } from './rule.ts';
import { besideCoOwners } from './shared-policy.ts';

const LAST_SEQUENCE_NUMBER = 2 ** 31 - 1;

/** Adopts a policy that NSX installed. Whatever NSX set in it, and the resource cannot, is left alone. */
function predefined(name: string, type: ObjectType): ResourceType {
  return pathResource([name], type, (claim, instance, context) => {
    const [{ attributes }, { estate }] = [instance, context];
    return {
      ...withoutFields(besideCoOwners(claim, instance, context), ...CONNECTIVITY_FIELDS),
      children: [inlineRules(claim.key, attributes.rule, estate), defaultRules(claim.key, attributes, estate)],
    };
  });
}

function defaultRules(policy: string, { default_rule }: Attributes, estate: Estate): ChildClaims {
  const claims = recordsIn(default_rule).map((rule, index) => defaultRule(policy, rule, index, estate));
  return { attribute: 'default_rule', type: firewallRule, claims, ordered: false, owns: () => false };
}

function defaultRule(policy: string, rule: Attributes, index: number, estate: Estate): Claim {
  const claim = { ...inlineRule(policy, rule, index, estate), position: LAST_SEQUENCE_NUMBER };
  const live = estate.get(firewallRule, claim.key);
  if (!live) return { ...claim, form: { ...claim.form, is_default: true } };
  // NSX's own DHCP and neighbour discovery rules may be marked as defaults too, and are narrower.
  const installed = /\/default_rule_(?:NDP|DHCP)$/.test(claim.key) ? [] : MATCH_FIELDS;
  const form = Object.fromEntries(installed.map((name) => [name, firewallRule.blank[name]]));
  const whole = { ...claim, form: { ...form, ...claim.form } };
  // State records only the first element of the scope.
  return !rule.scope || live.form.scope.includes(String(rule.scope)) ? withoutFields(whole, 'scope') : whole;
}

export const predefinedPolicyResources = [
  predefined('nsxt_policy_predefined_security_policy', securityPolicy),
  predefined('nsxt_policy_predefined_gateway_policy', gatewayPolicy),
];
