import { about, firewallCheck, objectsBehind } from '../../contract/firewall-check.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import type { Rule } from '../../firewall/model.ts';
import { overlaps, type Ranges } from '../../firewall/ranges.ts';
import { listSome } from '../../text.ts';
import { isUnbound } from './empty-policy.ts';

function emptySidesOf({ catalog }: FirewallEngine, rule: Rule, workloads: Ranges | undefined): string[] {
  const isEmpty = {
    source: catalog.endpoints(rule.sources).maybe.length === 0,
    destination: catalog.endpoints(rule.destinations).maybe.length === 0,
    service: catalog.services(rule.services).maybe.length === 0,
    'applied-to':
      rule.appliesTo !== 'any' && !!workloads && !overlaps(catalog.endpoints(rule.appliesTo).maybe, workloads),
  };
  return Object.entries(isEmpty).flatMap(([side, empty]) => (empty ? side : []));
}

export const deadRule = firewallCheck(
  'dead-rule',
  'An enabled rule matches nothing, because its source, destination, service or applied-to is empty.',
  function* (engine) {
    const distributed = engine.filters.filter(({ firewall }) => firewall.kind === 'distributed');
    const workloadsOf = new Map(distributed.map(({ firewall, zones }) => [firewall.id, zones.inside]));
    for (const rule of engine.partsOf('rule')) {
      const policy = engine.catalog.find('policy', rule.policy);
      if (!rule.enabled || rule.role || (policy && isUnbound(policy))) continue;
      const sides = emptySidesOf(engine, rule, workloadsOf.get(rule.firewall));
      if (sides.length === 0) continue;
      yield {
        ...about(rule),
        involves: objectsBehind(engine, [rule]),
        severity: 'low',
        title: `Rule ${rule.name} matches nothing: its ${listSome(sides, 4)} ${sides.length > 1 ? 'are' : 'is'} empty`,
        detail: sides.includes('applied-to') ? 'Only workloads count in an applied-to; addresses do not.' : undefined,
        fix: `If the rule is still wanted, give it what it lacks: check ${sides.join() === 'service' ? 'its services' : "its groups' criteria and the workloads' tags"}. If not, remove it.`,
        evidence: sides,
      };
    }
  },
);
