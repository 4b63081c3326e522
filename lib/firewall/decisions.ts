import type { Catalog } from './catalog.ts';
import { type Clause, type Place, ruleOf } from './clause.ts';
import type { Trip } from './legs.ts';
import { decidersAt } from './paths/path-flow.ts';
import type { Check } from './paths/way.ts';

/** What decides a packet at one point. Several at one point mean that any of them may. */
export interface Decision {
  at: 'source' | 'destination' | 'gateway';
  action: 'allow' | 'deny';
  by: Clause['kind'];
  /** The name of the exclusion, or of what is not modelled. */
  name?: string;
  rule?: string;
  ruleName?: string;
  policy?: string;
  conditions?: readonly string[];
}

const POINTS: Record<Place['point'], Decision['at']> = { out: 'source', in: 'destination', gateway: 'gateway' };

export function decisionsOn(catalog: Catalog, checks: readonly Check[], trip: Trip): Decision[] {
  return checks.flatMap((check) => {
    const { place } = check.stage;
    const deciders = decidersAt(check, trip);
    if (place.ethernet && deciders.every(({ action }) => action === 'allow')) return [];
    return deciders.map((clause): Decision => {
      const decision = { at: POINTS[place.point], action: clause.action as 'allow' | 'deny', by: clause.kind };
      const rule = ruleOf(clause);
      if (!rule) return clause.part.part === 'firewall' ? decision : { ...decision, name: clause.part.name };
      const policy = catalog.find('policy', rule.policy)?.name;
      return { ...decision, rule: rule.id, ruleName: rule.name, policy, conditions: rule.conditions };
    });
  });
}
