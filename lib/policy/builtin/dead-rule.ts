import { about, firewallCheck, objectsBehind, placedNameOf } from '../../contract/firewall-check.ts';
import { reachable } from '../../firewall/catalog.ts';
import type { FirewallEngine } from '../../firewall/engine.ts';
import type { Endpoints, Rule } from '../../firewall/model.ts';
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

/** A quarantine rule is meant to match nothing until a VM is tagged, and a blocklist until an address is added. */
function isWaiting({ catalog }: FirewallEngine, rule: Rule, sides: readonly string[]): boolean {
  const lists: Record<string, Endpoints> = {
    source: rule.sources,
    destination: rule.destinations,
    'applied-to': rule.appliesTo,
  };
  return sides.every((side) => {
    const list = lists[side];
    if (!list || list === 'any' || list.negated) return false;
    const groups = reachable(list.groups, (id) => catalog.find('group', id)?.groups).map((id) =>
      catalog.find('group', id),
    );
    const isUnfilled = groups.length > 0 && catalog.endpoints(list).maybe.length === 0;
    return groups.some((group) => group?.dynamic) || (rule.action === 'deny' && isUnfilled);
  });
}

function fixOf({ action }: Rule, sides: readonly string[], waits: boolean): string {
  const what = sides.join() === 'service' ? 'its services' : "its groups' criteria and the workloads' tags";
  if (waits) return `Leave it as it is if it waits for members. If it should match something now, check ${what}.`;
  if (action === 'deny') return `Give it what it lacks: check ${what}.`;
  return `If the rule is still wanted, give it what it lacks: check ${what}. If not, remove it.`;
}

export const deadRule = firewallCheck(
  'dead-rule',
  'An enabled rule matches nothing, because its source, destination, service or applied-to is empty.',
  function* (engine) {
    const distributed = engine.filters.filter(({ firewall }) => firewall.kind === 'distributed');
    const workloadsOf = new Map(distributed.map(({ firewall, zones }) => [firewall.id, zones.inside]));
    // A manager that lists no workload at all says nothing about who is in its groups.
    const isUninhabited = distributed.length > 0 && distributed.every(({ zones }) => zones.inside.length === 0);
    for (const rule of engine.partsOf('rule')) {
      const policy = engine.catalog.find('policy', rule.policy);
      if (!rule.enabled || rule.role || (policy && isUnbound(policy))) continue;
      const sides = emptySidesOf(engine, rule, workloadsOf.get(rule.firewall)).filter(
        (side) => !isUninhabited || side === 'service',
      );
      if (sides.length === 0) continue;
      const waits = isWaiting(engine, rule, sides);
      yield {
        ...about(rule),
        involves: objectsBehind(engine, [rule]),
        severity: waits ? 'info' : 'low',
        title: `Rule ${placedNameOf(engine, rule)} matches nothing${waits ? ' yet' : ''}: its ${listSome(sides, 4)} ${sides.length > 1 ? 'are' : 'is'} empty`,
        detail: sides.includes('applied-to') ? 'Only workloads count in an applied-to; addresses do not.' : undefined,
        fix: fixOf(rule, sides, waits),
        evidence: sides,
      };
    }
  },
);
