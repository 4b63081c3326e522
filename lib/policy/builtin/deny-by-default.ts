import { unique } from '../../collections.ts';
import type { CheckContext, Violation } from '../../contract/check.ts';
import {
  about,
  firewallCheck,
  namesOf,
  objectsBehind,
  outOfBudget,
  policyNameOf,
} from '../../contract/firewall-check.ts';
import type { Severity } from '../../findings/severity.ts';
import { ruleOf } from '../../firewall/clause.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import type { Gap } from '../../firewall/gap-finder.ts';
import { gapsIn } from '../../firewall/gaps.ts';
import type { Firewall, Rule } from '../../firewall/model.ts';
import { listSome } from '../../text.ts';
import { natBypasses } from './nat-bypass.ts';

function causeOf(engine: FirewallEngine, gap: Gap, rules: readonly Rule[]): string {
  const [rule] = rules;
  const traffic = `${gap.direction === 'out' ? 'outgoing ' : ''}${gap.families.has(4) ? '' : 'IPv6 '}${gap.protocol ? `${gap.protocol} ` : ''}traffic`;
  if (!rule) return `no rule denies other ${traffic}`;
  if (rule.role === 'default') return `the default rule allows ${traffic} that no other rule matches`;
  if (rule.role) return `policy ${policyNameOf(engine, rule)} allows ${traffic} that its rules do not match`;
  const { isCertain } = gap.example;
  if (rules.length > 1)
    return `rules ${listSome(namesOf(rules))} in ${listSome(unique(rules.map((one) => policyNameOf(engine, one))))} ${isCertain ? '' : 'may '}together allow all ${traffic}`;
  return `rule ${rule.name} in ${policyNameOf(engine, rule)} ${isCertain ? 'allows' : 'may allow'} all ${traffic}`;
}

function detailOf({ kind, unlistedWorkloads }: Firewall, gap: Gap, workloads: readonly string[]): string {
  const others = unlistedWorkloads ? 'workloads that are in no group' : 'new workloads';
  const exposed = [
    listSome(workloads, 5),
    gap.isOpenToOthers && (kind === 'gateway' ? 'the networks behind it' : others),
  ];
  const who = exposed.filter(Boolean).join(', as well as ');
  const isLatent = gap.workloads.size === 0 && gap.latent.size > 0;
  const note = isLatent ? ' Those named have no such address yet, but a guest can give itself one.' : '';
  return `Traffic that no rule asks for ${gap.example.isCertain ? 'can' : 'may'} ${gap.direction === 'in' ? 'reach' : 'leave'} ${who}.${note}`;
}

function fixOf({ denyByDefaultFix }: CheckContext, firewall: Firewall, rules: readonly Rule[]): string {
  const [rule] = rules;
  if (rule?.role === 'policy-default')
    return 'Make the policy deny what its rules do not match, or remove its own default.';
  if (rule && !rule.role) return `Narrow ${listSome(namesOf(rules))} to the sources and services that are needed.`;
  return denyByDefaultFix?.(firewall) ?? 'End the rules with one that denies everything.';
}

function firewallsBehind(engine: FirewallEngine, { kind }: Firewall): Firewall[] {
  return kind === 'gateway' ? engine.partsOf('firewall').filter((other) => other.kind === 'distributed') : [];
}

/** An open gateway matters less when each workload behind it has a firewall of its own. */
function severityOf(engine: FirewallEngine, firewall: Firewall, { direction, example }: Gap): Severity {
  const isBackedUp = firewallsBehind(engine, firewall).some(({ enabled }) => enabled);
  return direction === 'in' && example.isCertain && !isBackedUp ? 'high' : 'medium';
}

function defaultRuleOf(engine: FirewallEngine, { id }: Firewall): Rule | undefined {
  return engine.partsOf('rule').find((rule) => rule.firewall === id && rule.role === 'default' && !rule.ethernet);
}

/** Traffic that no rule matches is laid to the default rule that should have matched it. */
function aboutUnmatched(engine: FirewallEngine, firewall: Firewall): Pick<Violation, 'subject' | 'key'> {
  return { subject: (defaultRuleOf(engine, firewall) ?? firewall).origin, key: `${firewall.id} unmatched` };
}

function violationOf(engine: FirewallEngine, context: CheckContext, firewall: Firewall, gap: Gap): Violation {
  const rules = [...gap.clauses].flatMap((clause) => ruleOf(clause) ?? []);
  const workloads = namesOf(gap.workloads.size > 0 ? gap.workloads : gap.latent);
  const { direction, protocol } = gap;
  const families = [...gap.families].sort();
  const where = firewall.kind === 'gateway' ? ` on gateway ${firewall.name}` : '';
  return {
    ...(rules[0] ? about(rules[0]) : aboutUnmatched(engine, firewall)),
    involves: objectsBehind(engine, rules),
    severity: severityOf(engine, firewall, gap),
    title: `No deny by default${where}: ${causeOf(engine, gap, rules)}`,
    detail: detailOf(firewall, gap, workloads),
    fix: fixOf(context, firewall, rules),
    flows: [engine.flowOf('allowed', gap.example)],
    ...(workloads.length > 0 && { workloads }),
    // The workloads are left out, since the gap is the same one after a VM is built.
    evidence: { direction, families, ...(protocol && { protocol }) },
    formerEvidence: protocol ? undefined : { workloads, direction, families },
  };
}

export const denyByDefault = firewallCheck(
  'deny-by-default',
  'A workload or gateway accepts traffic that no rule asks for: the default allows it, rules allow every port, or NAT bypasses the firewall.',
  function* (engine, context) {
    for (const filter of engine.filters) {
      const { firewall } = filter;
      const { gaps, undecided } = gapsIn(engine, filter);
      for (const gap of gaps) {
        // A gateway that has no default rule at all leaves that choice to the workloads' own firewall.
        // If that one is off, `firewall-bypass` reports it.
        const hasNoDefault = !ruleOf(gap.cause) && !defaultRuleOf(engine, firewall);
        if (!(hasNoDefault && firewallsBehind(engine, firewall).length > 0))
          yield violationOf(engine, context, firewall, gap);
      }
      if (undecided) yield outOfBudget(`whether ${firewall.name} denies by default`, firewall.origin);
    }
    yield* natBypasses(engine);
  },
);
