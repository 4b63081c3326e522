import { groupBy } from '../collections.ts';
import type { RuleRow } from '../findings/schema.ts';
import { compareText } from '../text.ts';
import { compareOrder } from './clause.ts';
import type { Effect } from './effect.ts';
import type { Endpoints, FirewallModel, Part, Rule, Traffic } from './model.ts';
import { formatPortRange } from './ports.ts';
import { protocolName } from './service-line.ts';

export interface DescribedRule
  extends Pick<RuleRow, 'firewall' | 'policy' | 'position' | 'sources' | 'destinations' | 'services' | 'appliesTo'> {
  rule: Rule;
}

type NameOf = (part: Part['part'], id: string) => string;

function listed(items: readonly string[]): string {
  return items.join(', ') || 'nothing';
}

function describeEndpoints(list: Endpoints, nameOf: NameOf): string {
  if (list === 'any') return list;
  const { groups = [], workloads = [], addresses = [], negated } = list;
  const names = [...groups.map((id) => nameOf('group', id)), ...workloads.map((id) => nameOf('workload', id))];
  return `${negated ? 'all but ' : ''}${listed([...names, ...addresses])}`;
}

export function describeTraffic({ protocol, ports, sourcePorts, icmpType, icmpCode }: Traffic): string {
  const name = protocol === 'any' ? protocol : protocolName(protocol);
  const type = icmpType ?? (icmpCode === undefined ? undefined : 'any');
  const details = [ports?.map(formatPortRange).join(','), type, icmpCode].filter((detail) => detail !== undefined);
  return [name, ...details].join('/') + (sourcePorts ? ` from port ${sourcePorts.map(formatPortRange).join(',')}` : '');
}

function describeServices({ services: list, family, ethernet, conditions = [] }: Rule, nameOf: NameOf): string {
  const services =
    list === 'any'
      ? list
      : listed([
          ...(list.services ?? []).map((id) => nameOf('service', id)),
          ...(list.traffic ?? []).map(describeTraffic),
        ]);
  const limits = [...(ethernet ? ['layer 2'] : []), ...(family ? [`IPv${family} only`] : []), ...conditions];
  return limits.length > 0 ? `${services} (${limits.join('; ')})` : services;
}

/** Every rule in words, firewall by firewall, in evaluation order. `position` counts from 1 in each firewall. */
export function describeRules(model: FirewallModel): DescribedRule[] {
  const names = new Map(model.map(({ part, id, name }) => [`${part} ${id}`, name]));
  const nameOf: NameOf = (part, id) => names.get(`${part} ${id}`) ?? id;
  const rules = model
    .filter((part) => part.part === 'rule')
    .sort(
      (a, b) =>
        compareText(a.firewall, b.firewall) ||
        Number(!a.ethernet) - Number(!b.ethernet) ||
        compareOrder(a, b) ||
        compareText(a.id, b.id),
    );
  return [...groupBy(rules, ({ firewall }) => firewall).values()].flatMap((list) =>
    list.map((rule, at) => ({
      rule,
      firewall: nameOf('firewall', rule.firewall),
      policy: nameOf('policy', rule.policy),
      position: at + 1,
      sources: describeEndpoints(rule.sources, nameOf),
      destinations: describeEndpoints(rule.destinations, nameOf),
      services: describeServices(rule, nameOf),
      appliesTo:
        describeEndpoints(rule.appliesTo, nameOf) + (rule.direction === 'both' ? '' : ` (${rule.direction} only)`),
    })),
  );
}

const FUTURE_EVENTS = {
  'new-address': 'a workload gains an address in the other IP version',
  'new-workload': 'a workload is added',
};

/** What to say, after its subject, of a drift that has no flows or that a default hides. */
export function noEffectText({ opensWith, hiddenByDefault }: Effect): string {
  if (hiddenByDefault) {
    const traffic = hiddenByDefault === 'outside' ? 'traffic from outside' : 'traffic';
    return `allows ${traffic} that the default allows too. Only the default hides it: once that denies, this keeps the traffic open`;
  }
  if (!opensWith) return 'has no effect on traffic as the firewall stands';
  return `has no effect on traffic yet, but opens some as soon as ${FUTURE_EVENTS[opensWith]}`;
}
