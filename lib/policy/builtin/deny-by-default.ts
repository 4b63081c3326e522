import { ruleOf } from '../../firewall/clause.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import { type Gap, gapsIn } from '../../firewall/gaps.ts';
import type { Firewall, Rule } from '../../firewall/model.ts';
import { listSome } from '../../text.ts';
import type { CheckContext, Violation } from '../check.ts';
import { about, firewallCheck, namesOf, objectsBehind, outOfBudget } from '../firewall-check.ts';

function causeOf(engine: FirewallEngine, gap: Gap, rules: readonly Rule[]): string {
  const [rule] = rules;
  const traffic = `${gap.direction === 'out' ? 'outgoing ' : ''}${gap.families.has(4) ? '' : 'IPv6 '}traffic`;
  if (!rule) return `no rule denies other ${traffic}`;
  if (rule.role === 'default') return `the default rule allows ${traffic} that no other rule matches`;
  if (rule.role)
    return `policy ${engine.catalog.find('policy', rule.policy)?.name ?? rule.name} allows ${traffic} that its rules do not match`;
  if (rules.length > 1) return `rules ${listSome(namesOf(rules))} together allow all ${traffic}`;
  return `rule ${rule.name} ${gap.example.isCertain ? 'allows' : 'may allow'} all ${traffic}`;
}

function detailOf(
  { kind, unlistedWorkloads }: Firewall,
  { families, direction }: Gap,
  workloads: readonly string[],
): string {
  const way = direction === 'in' ? 'reach' : 'leave';
  const others = unlistedWorkloads ? 'workloads that the platform does not list' : 'any workload that is added';
  const exposed = kind === 'gateway' ? 'the networks behind it' : listSome(workloads, 5) || others;
  const ipv6 = families.has(4) ? '' : ' IPv4 is not affected, but a guest can give itself an IPv6 address.';
  return `Traffic that no rule asks for can ${way} ${exposed}.${ipv6}`;
}

function violationOf(engine: FirewallEngine, { platform }: CheckContext, firewall: Firewall, gap: Gap): Violation {
  const rules = [...gap.clauses].flatMap((clause) => ruleOf(clause) ?? []);
  const [rule] = rules;
  const fallback = engine
    .partsOf('rule')
    .find((one) => one.firewall === firewall.id && one.role === 'default' && !one.ethernet);
  const workloads = namesOf(gap.workloads);
  const isGateway = firewall.kind === 'gateway';
  const isBackedUp =
    isGateway && engine.partsOf('firewall').some(({ kind, enabled }) => kind === 'distributed' && enabled);
  const where = isGateway ? ` on gateway ${firewall.name}` : '';
  const narrow = `Narrow ${listSome(namesOf(rules))} to the sources and services that are needed, or remove it.`;
  const ownDefault = 'Make the policy deny what its rules do not match, or take its own default away.';
  return {
    ...about(rule ?? fallback ?? firewall),
    ...(!rule && { key: `${firewall.id} unmatched` }),
    involves: objectsBehind(engine, rules),
    severity: gap.direction === 'in' && gap.example.isCertain && !isBackedUp ? 'high' : 'medium',
    title: `No deny by default${where}: ${causeOf(engine, gap, rules)}`,
    detail: detailOf(firewall, gap, workloads),
    fix:
      rule?.role === 'policy-default'
        ? ownDefault
        : rule && !rule.role
          ? narrow
          : (platform.firewall?.denyByDefaultFix(firewall) ?? 'End the rules with one that denies everything.'),
    flows: [engine.flowOf('allowed', gap.example)],
    ...(workloads.length > 0 && { workloads }),
    evidence: { workloads, direction: gap.direction, families: [...gap.families].sort() },
  };
}

export const denyByDefault = firewallCheck(
  'deny-by-default',
  'A workload or gateway accepts traffic that no rule asks for: the default allows it, or rules allow everything.',
  function* (engine, context) {
    for (const filter of engine.filters) {
      const { firewall } = filter;
      const { gaps, undecided } = gapsIn(engine, filter);
      for (const gap of gaps) yield violationOf(engine, context, firewall, gap);
      if (undecided) yield outOfBudget(`whether ${firewall.name} denies by default`, firewall.origin);
    }
  },
);
