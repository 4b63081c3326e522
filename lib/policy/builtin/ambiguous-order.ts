import type { Violation } from '../../contract/check.ts';
import { firewallCheck, objectsBehind, outOfBudget, policyNameOf } from '../../contract/firewall-check.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import { type Tie, tiesIn } from '../../firewall/shadowing.ts';

function violationOf(engine: FirewallEngine, { rules, example }: Tie): Violation {
  const [one, other] = rules;
  const isWithinPolicy = one.policy === other.policy;
  const tied = isWithinPolicy
    ? `Rules ${one.name} and ${other.name} of policy ${policyNameOf(engine, one)}`
    : `Policies ${policyNameOf(engine, one)} and ${policyNameOf(engine, other)}`;
  return {
    subject: engine.catalog.find('policy', one.policy)?.origin ?? one.origin,
    key: `${one.firewall} ${other.policy}`,
    involves: objectsBehind(engine, rules),
    severity: 'medium',
    title: `${tied} have no defined order, and disagree`,
    detail: `Either ${one.name} (${one.action}) or ${other.name} (${other.action}) may come first.`,
    fix: `Give the two ${isWithinPolicy ? 'rules' : 'policies'} different sequence numbers${rules.some(({ action }) => action === 'deny') ? ', with the deny first' : ''}.`,
    flows: example && [engine.flowOf('denied', example)],
    evidence: rules.map(({ name }) => name),
  };
}

export const ambiguousOrder = firewallCheck(
  'ambiguous-order',
  'Two rules have no defined order, and would decide the same packet differently.',
  function* (engine) {
    for (const filter of engine.filters) {
      const { name, origin } = filter.firewall;
      const { ties, undecided } = tiesIn(engine, filter);
      for (const tie of ties) yield violationOf(engine, tie);
      if (undecided) yield outOfBudget(`whether the order of the rules of ${name} matters`, origin);
    }
  },
);
