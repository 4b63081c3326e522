import type { LiveObject } from '../../../estate/form.ts';
import type { Family } from '../../../firewall/addresses.ts';
import type { Endpoints, Rule } from '../../../firewall/model.ts';
import { DEFAULT_RULE_PREFIX, type RuleForm } from '../types/rule.ts';
import { ruleBasics, UNKNOWN } from './parts.ts';

const FAMILIES: Record<string, Family> = { IPV4: 4, IPV6: 6 };

export function nsxtRule(live: LiveObject<RuleForm>): Rule {
  const { form } = live;
  const unknownIn = (prefix: string): string[] =>
    form.other_criteria.some((name) => name.startsWith(prefix)) ? [UNKNOWN] : [];
  const services = [...form.app_port_profile_ids, ...unknownIn('rawPort')];
  const contexts = form.network_context_profile_ids.map((id) => `context profile ${id}`);
  const parsed: Rule = {
    ...ruleBasics(live),
    action: form.action === 'ALLOW' ? 'allow' : 'deny',
    rejects: form.action === 'REJECT',
    sources: endpoints(
      [...form.source_ids, ...unknownIn('source')],
      form.source_addresses,
      form.source_groups_excluded,
    ),
    destinations: endpoints(
      [...form.destination_ids, ...unknownIn('destination')],
      form.destination_addresses,
      form.destination_groups_excluded,
    ),
    services: services.length > 0 ? { services } : 'any',
    family: FAMILIES[form.ip_protocol],
    conditions: contexts.length > 0 ? contexts : undefined,
  };
  return { ...parsed, role: roleOf(form, parsed) };
}

function endpoints(groups: string[], addresses: string[], negated: boolean): Endpoints {
  return groups.length + addresses.length === 0 ? 'any' : { groups, addresses, negated };
}

function roleOf({ section, name }: RuleForm, { sources, destinations, services }: Rule): Rule['role'] {
  // A system rule that matches everything overrides all the rest, so checks must not pass over it.
  const matchesAll = [sources, destinations, services].every((part) => part === 'any');
  if (section === 'system') return matchesAll ? undefined : 'plumbing';
  return section === 'default' || name.startsWith(DEFAULT_RULE_PREFIX) ? 'default' : undefined;
}
