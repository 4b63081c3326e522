import type { Rule } from '../../firewall/model.ts';
import { tiesIn } from '../../firewall/shadowing.ts';
import { firewallCheck, objectsBehind, outOfBudget } from '../firewall-check.ts';

export const ambiguousOrder = firewallCheck(
  'ambiguous-order',
  'Two rules have no defined order, and would decide the same packet differently.',
  function* (engine) {
    for (const filter of engine.filters) {
      const { firewall } = filter;
      const { ties, undecided } = tiesIn(engine, filter);
      for (const { rules, packet } of ties) {
        const [one, other] = rules;
        const policyOf = ({ policy }: Rule) => engine.catalog.find('policy', policy);
        const [first, second] = rules.map((rule) => policyOf(rule)?.name ?? rule.policy);
        const isWithin = one.policy === other.policy;
        const decider = filter.stages
          .flatMap((stage) => stage.decidersOf(packet))
          .find(({ part, action }) => action === 'allow' && (part === one || part === other));
        yield {
          subject: policyOf(one)?.origin ?? one.origin,
          key: `${firewall.id} ${policyOf(other)?.origin?.key ?? other.policy}`,
          involves: objectsBehind(engine, rules),
          severity: 'medium',
          title: isWithin
            ? `Rules ${one.name} and ${other.name} of policy ${first} have no defined order, and disagree`
            : `Policies ${first} and ${second} have no defined order, and disagree`,
          detail: `Either ${one.name} (${one.action}) or ${other.name} (${other.action}) may come first.`,
          fix: `Give the two ${isWithin ? 'rules' : 'policies'} different sequence numbers.`,
          flows: [engine.flowOf(decider ? 'allowed' : 'denied', { packet, firewall, decider, isCertain: false })],
          evidence: rules.map(({ name }) => name),
        };
      }
      if (undecided) yield outOfBudget(`whether the order of the rules of ${firewall.name} matters`, firewall.origin);
    }
  },
);
