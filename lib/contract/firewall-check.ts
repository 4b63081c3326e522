import { unique } from '../collections.ts';
import type { ObjectRef } from '../estate/form.ts';
import type { FirewallEngine } from '../firewall/engine.ts';
import type { Part, Rule, Workload } from '../firewall/model.ts';
import { compareText } from '../text.ts';
import type { Check, CheckContext, Undecided, Violation } from './check.ts';

/** A check that has nothing to say where there is no firewall. */
export function firewallCheck(
  id: string,
  summary: string,
  run: (engine: FirewallEngine, context: CheckContext) => Iterable<Violation | Undecided>,
): Check {
  return { id, summary, run: (context) => (context.firewall ? run(context.firewall, context) : []) };
}

/** The objects behind some rules: the rules themselves, their policies, and the groups and services that they name. */
export function objectsBehind(engine: FirewallEngine, rules: readonly Rule[]): ObjectRef[] {
  const parts = rules.flatMap((rule) => {
    const groups = [rule.sources, rule.destinations, rule.appliesTo].flatMap((list) =>
      list === 'any' ? [] : (list.groups ?? []),
    );
    const services = rule.services === 'any' ? [] : (rule.services.services ?? []);
    return [
      rule,
      engine.catalog.find('policy', rule.policy),
      ...groups.map((id) => engine.catalog.find('group', id)),
      ...services.map((id) => engine.catalog.find('service', id)),
    ];
  });
  return originsOf(parts);
}

export function originsOf(parts: readonly (Part | undefined)[]): ObjectRef[] {
  return unique(parts.flatMap((part) => part?.origin ?? []));
}

export function policyNameOf(engine: FirewallEngine, { policy }: Rule): string {
  return engine.catalog.find('policy', policy)?.name ?? policy;
}

/** "ssh in shop", or "ssh in edge-rules on t1-web": many policies have a rule of the same name. */
export function placedNameOf(engine: FirewallEngine, rule: Rule): string {
  const policy = policyNameOf(engine, rule);
  const gateway = engine.gatewayOf(rule)?.name ?? policy;
  return `${rule.name} in ${policy}${gateway === policy ? '' : ` on ${gateway}`}`;
}

export function namesOf(parts: Iterable<Workload | Rule>): string[] {
  return unique([...parts].map(({ name }) => name)).sort(compareText);
}

/** One object can yield several parts, such as a rule on each of its gateways. A rule's own id may not last. */
export function about(part: Part): Pick<Violation, 'subject' | 'key'> {
  if (part.part !== 'rule') return { subject: part.origin, key: part.id };
  return { subject: part.origin, key: [part.firewall, part.policy, part.origin ? part.role : part.id].join(' ') };
}

export function outOfBudget(question: string, subject?: ObjectRef): Undecided {
  const problem = `Could not decide ${question}: too many overlapping rules. Merge or remove some, then check again.`;
  return { problem, subject };
}
