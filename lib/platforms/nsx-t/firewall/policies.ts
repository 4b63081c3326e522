import { translator } from '../../../difference/translator.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Endpoints, Policy, Rule } from '../../../firewall/model.ts';
import { gatewayPolicy, type SecurityPolicyForm, securityPolicy } from '../types/policy.ts';
import { DISTRIBUTED_FIREWALL } from '../types/settings.ts';
import { appliedTo, endpointsOf } from './endpoints.ts';
import { AFTER_ALL, isDefaultSection, orderOf } from './order.ts';
import { conditionsOf } from './rules.ts';

/** In the order in which their rules follow the policy's own. */
const STRATEGIES = ['ALLOW_INTRA', 'ALLOW_INGRESS', 'ALLOW_EGRESS', 'DROP_INGRESS', 'DROP_EGRESS'];

function policyPart({ key: id, name, builtIn }: LiveObject, appliesTo: Endpoints): Policy {
  return { part: 'policy', id, name, appliesTo, ...(builtIn && { builtIn }) };
}

/** The rules that NSX adds for a policy's scope. They have no path of their own, so their ids start with the policy's. */
function impliedRules(policy: LiveObject<SecurityPolicyForm>, scope: Endpoints): Rule[] {
  const { key, name, form } = policy;
  if (isDefaultSection(policy) || form.category === 'Ethernet') return [];
  const conditions = conditionsOf(policy);
  const rule = (place: number, word: string, logged: boolean): Rule => ({
    part: 'rule',
    id: key,
    name: `${name} (${word})`,
    firewall: DISTRIBUTED_FIREWALL,
    policy: key,
    order: orderOf(policy, AFTER_ALL + place),
    ...(form.category && { category: form.category }),
    action: /^(?:ALLOWLIST|DROP)/.test(word) ? 'deny' : 'allow',
    enabled: true,
    logged,
    direction: 'both',
    sources: /_(?:INTRA|EGRESS)$/.test(word) ? scope : 'any',
    destinations: /_(?:INTRA|INGRESS)$/.test(word) ? scope : 'any',
    services: 'any',
    appliesTo: scope,
    ...(conditions.length > 0 && { conditions }),
  });
  const strategies = form.application_connectivity_strategy
    .filter(({ strategy }) => STRATEGIES.includes(strategy))
    .map(({ strategy, logging_enabled }) => ({
      ...rule(STRATEGIES.indexOf(strategy), strategy, logging_enabled),
      id: `${key}#${strategy}`,
    }));
  const preference = form.connectivity_preference;
  if (preference === 'NONE') return strategies;
  return [
    ...strategies,
    { ...rule(STRATEGIES.length, preference, preference.endsWith('_LOGGING')), role: 'policy-default' },
  ];
}

export const policyTranslators = [
  translator(securityPolicy, (policy, estate) => {
    if (policy.form.is_antrea) return [];
    const named = endpointsOf(policy.form.scope);
    return [policyPart(policy, named), ...impliedRules(policy, appliedTo(policy, estate))];
  }),
  translator(gatewayPolicy, (policy) => policyPart(policy, 'any')),
];
