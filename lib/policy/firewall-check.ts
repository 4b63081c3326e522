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

export function namesOf(parts: Iterable<Workload | Rule>): string[] {
  return unique([...parts].map(({ name }) => name)).sort(compareText);
}

/** Where the finding is filed. One object can yield several parts, and a rule one on each of its gateways. */
export function about(part: Part): Pick<Violation, 'subject' | 'key'> {
  const isObject = part.part !== 'rule' ? part.origin?.key === part.id : false;
  const key =
    part.part === 'rule' ? `${part.firewall} ${part.role ?? (part.origin ? '' : part.id)}` : isObject ? '' : part.id;
  return { subject: part.origin, ...(key && { key: key.trim() }) };
}

export function outOfBudget(question: string, subject?: ObjectRef): Undecided {
  const problem = `Could not decide ${question}: too many overlapping rules. Merge or remove some, then check again.`;
  return { problem, subject };
}
