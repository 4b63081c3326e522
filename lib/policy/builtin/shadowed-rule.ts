import { type Shadow, shadowsIn } from '../../firewall/shadowing.ts';
import { listSome } from '../../text.ts';
import type { Violation } from '../check.ts';
import { about, firewallCheck, namesOf, objectsBehind, outOfBudget, policyNameOf } from '../firewall-check.ts';

function judge({ rule: { name, action }, hiders, letsThrough }: Shadow): Pick<Violation, 'severity' | 'title' | 'fix'> {
  const against = listSome(namesOf(hiders.filter((hider) => hider.action !== action)));
  if (!against) {
    const title = `Rule ${name} is redundant: its traffic is already decided the same way by ${listSome(namesOf(hiders))}`;
    return { severity: 'low', title, fix: `Remove ${name}. No traffic changes.` };
  }
  return {
    severity: letsThrough ? 'high' : 'medium',
    title: `Rule ${name} never ${{ allow: 'allows', deny: 'denies', jump: 'skips' }[action]} anything: it is hidden by ${against}`,
    fix: `Move ${name} above ${against}, or narrow what hides it. If it is no longer wanted, remove it.`,
  };
}

export const shadowedRule = firewallCheck(
  'shadowed-rule',
  'Earlier rules take all the traffic of a rule. It is worst when an allow hides a deny.',
  function* (engine) {
    for (const filter of engine.filters) {
      for (const shadow of shadowsIn(engine, filter)) {
        const { rule, hiders, undecided } = shadow;
        if (undecided) {
          yield outOfBudget(`whether earlier rules hide rule ${rule.name}`, rule.origin);
          continue;
        }
        const described = hiders.map((hider) => `${hider.name} (${hider.action}, in ${policyNameOf(engine, hider)})`);
        yield {
          ...about(rule),
          ...judge(shadow),
          involves: objectsBehind(engine, [rule, ...hiders]),
          detail: `Every packet that it matches is taken first by ${listSome(described, 8)}.`,
          evidence: namesOf(hiders),
        };
      }
    }
  },
);
