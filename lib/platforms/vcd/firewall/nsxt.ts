import type { LiveObject } from '../../../estate/form.ts';
import { type Family, parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints, Rule } from '../../../firewall/model.ts';
import { isDefaultRule, matchesAll, type RuleForm } from '../types/rule.ts';
import { ruleBasics, UNKNOWN } from './parts.ts';
import { servicesOf } from './services.ts';

const FAMILIES: Record<string, Family> = { IPV4: 4, IPV6: 6 };

export function nsxtRule(live: LiveObject<RuleForm>): Rule {
  const { form } = live;
  const unknownIn = (prefix: string): string[] =>
    form.other_criteria.some((name) => name.startsWith(prefix)) ? [UNKNOWN] : [];
  const endsOf = (side: 'source' | 'destination'): Endpoints =>
    endpoints([...form[`${side}_ids`], ...unknownIn(side)], form[`${side}_addresses`], form[`${side}_groups_excluded`]);
  const typedIn = servicesOf(form.ports);
  const named = [...form.app_port_profile_ids, ...typedIn.services, ...unknownIn('rawPort')];
  const { traffic } = typedIn;
  const match: Pick<Rule, 'sources' | 'destinations' | 'services'> = {
    sources: endsOf('source'),
    destinations: endsOf('destination'),
    services: named.length + traffic.length === 0 ? 'any' : { services: named, ...(traffic.length > 0 && { traffic }) },
  };
  const conditions = [
    ...form.network_context_profile_ids.map((id) => `context profile ${id}`),
    ...(form.applied_to ? [`the interface to ${form.applied_to}`] : []),
    ...(form.ends_hidden && Object.values(match).includes('any') ? ['any addresses or ports typed into it'] : []),
  ];
  return {
    ...ruleBasics(live),
    ...match,
    action: form.action === 'ALLOW' ? 'allow' : 'deny',
    rejects: form.action === 'REJECT',
    family: FAMILIES[form.ip_protocol],
    conditions: conditions.length > 0 ? conditions : undefined,
    role: roleOf(form),
    notes: form.comment || undefined,
    number: Number(form.logging_id) || undefined,
  };
}

function endpoints(named: string[], typedIn: string[], negated: boolean): Endpoints {
  if (named.length + typedIn.length === 0) return 'any';
  const addresses = typedIn.filter(parseAddressRange);
  return { groups: addresses.length < typedIn.length ? [...named, UNKNOWN] : named, addresses, negated };
}

function roleOf(form: RuleForm): Rule['role'] {
  // A system rule that matches everything overrides all the rest, so checks must not pass over it.
  if (form.section === 'system') return matchesAll(form) ? undefined : 'plumbing';
  return isDefaultRule(form) ? 'default' : undefined;
}
