import type { Violation } from '../../../contract/check.ts';
import { about, firewallCheck, objectsBehind, outOfBudget, policyNameOf } from '../../../contract/firewall-check.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Effect, FirewallEngine } from '../../../firewall/engine.ts';
import type { Rule } from '../../../firewall/model.ts';
import { listSome } from '../../../text.ts';
import { isMalicious } from '../firewall/malicious.ts';
import { isPlumbing, isPlumbingRule, isPlumbingService } from '../firewall/plumbing.ts';
import { idOf } from '../paths.ts';
import { group } from '../types/group.ts';
import { firewallRule, type RuleForm } from '../types/rule.ts';

/** How a rule differs from what NSX installed. */
interface Widening {
  installed: Rule;
  /** Completes "NSX installed it to …". */
  purpose: string;
  /** Completes "It now …". */
  now: string;
}

export const widenedBuiltIn = firewallCheck(
  'widened-built-in-rule',
  'A rule that NSX installed, for DHCP, neighbour discovery or malicious addresses, was edited to allow more.',
  function* (engine, { estate, withoutDrift }) {
    for (const rule of engine.partsOf('rule')) {
      const live = rule.origin && !rule.role ? estate.get(firewallRule, rule.origin.key) : undefined;
      const widening = live?.builtIn && wideningOf(rule, live, estate);
      // Where state still has the narrow rule, the drift is the finding. An apply copies the wide one into state.
      if (!widening || withoutDrift().removed.includes(rule)) continue;
      const effect = engine.effectOf({ removed: [rule], added: [widening.installed] });
      if (effect.undecided) yield outOfBudget(`what rule ${rule.name} lets through`, rule.origin);
      yield violationOf(engine, rule, widening, effect);
    }
  },
);

function wideningOf(rule: Rule, live: LiveObject<RuleForm>, estate: Estate): Widening | undefined {
  const { form } = live;
  if (!rule.enabled || rule.action === 'deny') return undefined;
  const named = [...form.source_groups, ...form.destination_groups];
  if (named.some((path) => estate.get(group, path)?.form.criteria.condition.some(isMalicious))) {
    return {
      installed: { ...rule, action: 'deny' },
      purpose: 'drop the traffic of malicious addresses',
      now: 'allows it',
    };
  }
  if (!isPlumbingRule(live) || isPlumbing(rule.services, estate)) return undefined;
  const kept = form.services.filter((path) => isPlumbingService(path, estate));
  const added = form.services.filter((path) => !kept.includes(path) && path !== 'ANY').map(idOf);
  const hasEntries = rule.services !== 'any' && Boolean(rule.services.traffic);
  return {
    installed: { ...rule, services: { services: kept } },
    purpose: 'allow DHCP or neighbour discovery alone',
    now: `allows ${listSome([...added, ...(hasEntries ? ['ports of its own'] : [])], 6) || 'every service'}`,
  };
}

function violationOf(engine: FirewallEngine, rule: Rule, { purpose, now }: Widening, { flows }: Effect): Violation {
  return {
    ...about(rule),
    involves: objectsBehind(engine, [rule]),
    severity: flows.length > 0 ? 'critical' : 'high',
    title: `Built-in rule ${rule.name} in ${policyNameOf(engine, rule)} now ${now}`,
    detail: `NSX installed it to ${purpose}.${flows.length > 0 ? '' : ' Today other rules decide that traffic in the same way, or come first.'}`,
    fix: 'Set the rule back in NSX. If that traffic is needed, allow it with a narrow rule in Terraform first.',
    flows,
  };
}
