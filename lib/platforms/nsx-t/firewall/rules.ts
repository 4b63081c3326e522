import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Rule } from '../../../firewall/model.ts';
import { idOf, isProject, isVpc, LOCAL, spaceOf } from '../paths.ts';
import { isAny, tagText } from '../types/common.ts';
import { gatewayPolicy, type PolicyForm, securityPolicy } from '../types/policy.ts';
import { firewallRule, type RuleForm } from '../types/rule.ts';
import { DISTRIBUTED_FIREWALL, space } from '../types/settings.ts';
import { appliedTo, endpointsOf, withMacAddresses } from './endpoints.ts';
import { gatewaysIn } from './gateways.ts';
import { categoryOf, isDefaultSection, orderOf } from './order.ts';
import { isPlumbing, isPlumbingRule } from './plumbing.ts';
import { trafficOf } from './services.ts';

const ACTIONS = { ALLOW: 'allow', DROP: 'deny', REJECT: 'deny', JUMP_TO_APPLICATION: 'jump' } as const;
const DIRECTIONS = { IN: 'in', OUT: 'out', IN_OUT: 'both' } as const;
const FAMILIES = { IPV4: 4, IPV6: 6, IPV4_IPV6: undefined } as const;

export const ruleTranslator = translator(firewallRule, (rule, estate) => {
  const path = rule.parent?.key ?? '';
  return rule.parent?.type === gatewayPolicy.name ? onGateways(rule, path, estate) : onWorkloads(rule, path, estate);
});

function onWorkloads(rule: LiveObject<RuleForm>, path: string, estate: Estate): Rule[] {
  const policy = estate.get(securityPolicy, path);
  if (!policy || policy.form.is_antrea || isInactive(policy, estate)) return [];
  const part = {
    firewall: DISTRIBUTED_FIREWALL,
    appliesTo: appliedTo(policy, estate, rule.form.scope),
    ...common(rule, policy, estate),
  };
  if (policy.form.category !== 'Ethernet') return [part];
  const [sources, destinations] = [withMacAddresses(part.sources, estate), withMacAddresses(part.destinations, estate)];
  return [{ ...part, sources, destinations, ethernet: true }];
}

/** A project can switch off the default policy that NSX gave it. */
function isInactive({ key, form }: LiveObject<PolicyForm>, estate: Estate): boolean {
  return (
    form.is_default && isProject(spaceOf(key)) && estate.get(space, spaceOf(key))?.form.default_rules_active === false
  );
}

function onGateways(rule: LiveObject<RuleForm>, path: string, estate: Estate): Rule[] {
  const policy = estate.get(gatewayPolicy, path);
  if (!policy) return [];
  const part = common(rule, policy, estate);
  if (isVpc(path)) return [{ ...part, firewall: spaceOf(path), appliesTo: 'any' }];
  return [...gatewaysIn(rule.form.scope, estate)].map(([firewall, condition]) => ({
    ...part,
    firewall,
    appliesTo: 'any',
    ...(condition && { conditions: [...(part.conditions ?? []), condition] }),
  }));
}

/** What must hold for any of a policy's rules to count. */
export function conditionsOf({ name, form }: LiveObject<PolicyForm>): string[] {
  return [
    ...(form.scheduler_path ? [`schedule ${idOf(form.scheduler_path)}`] : []),
    ...(form.realization_error ? [`the failed realization of policy ${name}`] : []),
  ];
}

function common(
  rule: LiveObject<RuleForm>,
  policy: LiveObject<PolicyForm>,
  estate: Estate,
): Omit<Rule, 'firewall' | 'appliesTo'> {
  const { form } = rule;
  const profiles = isAny(form.profiles) ? [] : form.profiles.map((path) => `context profile ${idOf(path)}`);
  const conditions = [...profiles, ...conditionsOf(policy)];
  const [services, category] = [servicesOf(rule), categoryOf(policy)];
  const [family, role] = [FAMILIES[form.ip_version], roleOf(rule, policy, isPlumbing(services, estate))];
  return {
    part: 'rule',
    id: rule.key,
    name: rule.name,
    policy: policy.key,
    order: orderOf(policy, rule.position ?? 0),
    action: ACTIONS[form.action],
    rejects: form.action === 'REJECT',
    enabled: !form.disabled,
    logged: form.logged,
    direction: DIRECTIONS[form.direction],
    sources: endpointsOf(form.source_groups, form.sources_excluded),
    destinations: endpointsOf(form.destination_groups, form.destinations_excluded),
    services,
    ...(family && { family }),
    ...(conditions.length > 0 && { conditions }),
    ...(role && { role }),
    ...(form.description && { description: form.description }),
    ...(form.notes && { notes: form.notes }),
    ...(form.tag.length > 0 && { tags: form.tag.map(tagText) }),
    ...(category && { category }),
    ...(form.rule_id > 0 && { number: form.rule_id }),
  };
}

/** `ANY` beside inline entries stands for no named service. */
function servicesOf({ key, form }: LiveObject<RuleForm>): Rule['services'] {
  const named = isAny(form.services) ? [] : form.services;
  if (Object.values(form.service_entries).every((entries) => entries.length === 0)) {
    return named.length > 0 ? { services: named } : 'any';
  }
  const { services, traffic, isWhole } = trafficOf(form.service_entries);
  return { services: [...named, ...services, ...(isWhole ? [] : [`${key}/service-entries`])], traffic };
}

function roleOf(
  rule: LiveObject<RuleForm>,
  policy: LiveObject<PolicyForm>,
  hasPlumbingServices: boolean,
): Rule['role'] {
  const { key, form, builtIn } = rule;
  const isOnGateway = policy.type === gatewayPolicy.name;
  if (form.is_default && !hasPlumbingServices && !isPlumbingRule(rule)) {
    return isOnGateway || (isDefaultSection(policy) && spaceOf(key) === LOCAL) ? 'default' : 'policy-default';
  }
  const isAutomatic = isOnGateway && ['SystemRules', 'AutoServiceRules'].includes(policy.form.category);
  const isInstalled = builtIn || isDefaultSection(policy);
  return isInstalled && (isAutomatic || hasPlumbingServices) ? 'plumbing' : undefined;
}
