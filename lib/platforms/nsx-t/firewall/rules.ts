import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Rule } from '../../../firewall/model.ts';
import { idOf, LOCAL, spaceOf } from '../paths.ts';
import { isAny } from '../types/common.ts';
import { gatewayPolicy, type PolicyForm, securityPolicy } from '../types/policy.ts';
import { firewallRule, type RuleForm } from '../types/rule.ts';
import { DISTRIBUTED_FIREWALL } from '../types/settings.ts';
import { appliedTo, endpointsOf, withMacAddresses } from './endpoints.ts';
import { gatewaysIn } from './gateways.ts';
import { isDefaultSection, orderOf } from './order.ts';
import { trafficOf } from './services.ts';

const ACTIONS = { ALLOW: 'allow', DROP: 'deny', REJECT: 'deny', JUMP_TO_APPLICATION: 'jump' } as const;
const DIRECTIONS = { IN: 'in', OUT: 'out', IN_OUT: 'both' } as const;
const FAMILIES = { IPV4: 4, IPV6: 6, IPV4_IPV6: undefined } as const;

const PLUMBING_SERVICE =
  /^\/(?:global-)?infra\/services\/(?:DHCP(?:v6)?[-_ ]|IPv6-ICMP_(?:Neighbor|Router|Multicast|Version))/;

export const ruleTranslator = translator(firewallRule, (rule, estate) => {
  const path = rule.parent?.key ?? '';
  return rule.parent?.type === gatewayPolicy.name ? onGateways(rule, path, estate) : onWorkloads(rule, path, estate);
});

function onWorkloads(rule: LiveObject<RuleForm>, path: string, estate: Estate): Rule[] {
  const policy = estate.get(securityPolicy, path);
  if (!policy) return [];
  const part = {
    ...common(rule, policy),
    firewall: DISTRIBUTED_FIREWALL,
    appliesTo: appliedTo(policy, estate, rule.form.scope),
  };
  if (policy.form.category !== 'Ethernet') return [part];
  const [sources, destinations] = [withMacAddresses(part.sources, estate), withMacAddresses(part.destinations, estate)];
  return [{ ...part, sources, destinations, ethernet: true }];
}

function onGateways(rule: LiveObject<RuleForm>, path: string, estate: Estate): Rule[] {
  const policy = estate.get(gatewayPolicy, path);
  if (!policy) return [];
  const part = common(rule, policy);
  return [...gatewaysIn(rule.form.scope, estate)].map(([firewall, condition]) => ({
    ...part,
    firewall,
    appliesTo: 'any',
    ...(condition && { conditions: [...(part.conditions ?? []), condition] }),
  }));
}

export function scheduleOf({ form }: LiveObject<PolicyForm>): string[] {
  return form.scheduler_path ? [`schedule ${idOf(form.scheduler_path)}`] : [];
}

function common(rule: LiveObject<RuleForm>, policy: LiveObject<PolicyForm>): Omit<Rule, 'firewall' | 'appliesTo'> {
  const { form } = rule;
  const profiles = isAny(form.profiles) ? [] : form.profiles.map((path) => `context profile ${idOf(path)}`);
  const conditions = [...profiles, ...scheduleOf(policy)];
  const services = servicesOf(rule);
  const [family, role] = [FAMILIES[form.ip_version], roleOf(rule, policy, services)];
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
  { key, form, builtIn }: LiveObject<RuleForm>,
  policy: LiveObject<PolicyForm>,
  services: Rule['services'],
): Rule['role'] {
  const isOnGateway = policy.type === gatewayPolicy.name;
  if (form.is_default && !isPlumbing(services)) {
    return isOnGateway || (isDefaultSection(policy) && spaceOf(key) === LOCAL) ? 'default' : 'policy-default';
  }
  const isAutomatic = isOnGateway && ['SystemRules', 'AutoServiceRules'].includes(policy.form.category);
  const isInstalled = builtIn || isDefaultSection(policy);
  return isInstalled && (isAutomatic || isPlumbing(services)) ? 'plumbing' : undefined;
}

/** A built-in rule that someone widened is plumbing no longer. */
function isPlumbing(services: Rule['services']): boolean {
  return services !== 'any' && !services.traffic && !!services.services?.every((path) => PLUMBING_SERVICE.test(path));
}
