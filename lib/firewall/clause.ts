import { compareText } from '../text.ts';
import type { Box } from './box.ts';
import type { Exclusion, Firewall, Rule, Unmodelled } from './model.ts';
import type { Ranges } from './ranges.ts';

/** Where a list of rules is consulted. */
export interface Place {
  /** As a flow leaves its source, enters its destination, or crosses a gateway. */
  point: 'out' | 'in' | 'gateway';
  ethernet: boolean;
  /** At a gateway, which way packets cross it. Absent where that must be told from their addresses. */
  direction?: 'in' | 'out';
  /** See `Zones`. */
  inside: Ranges;
}

/** A rule as it counts at one place. An exclusion, the off switch and the end of the rules are clauses too, that allow. */
export interface Clause {
  /** Unique at its place. */
  key: string;
  kind: 'no-workload' | 'off' | 'excluded' | 'unmodelled' | 'rule' | 'unmatched';
  part: Rule | Exclusion | Firewall | Unmodelled;
  action: Rule['action'];
  order: Rule['order'];
  policy: string;
  /** It matches nothing beyond these. */
  maybe: readonly Box[];
  /** It matches all of these if its `conditions` hold. */
  sure: readonly Box[];
  /** Sorted and joined. Empty when it has none. */
  conditions: string;
  /** Names what is unknown about its sources, destinations, services or scope: one entry for each of those. */
  doubts: readonly string[];
  /** With several doubts, what each side surely matches. `sure` is empty as soon as one side is, and would hide a change to another. */
  sureSides?: readonly (readonly Box[])[];
}

export function ruleOf({ part }: Clause): Rule | undefined {
  return part.part === 'rule' ? part : undefined;
}

/** A default rule that allows, or the end of the rules. */
export function isOpenDefault(clause: Clause): boolean {
  const role = ruleOf(clause)?.role;
  return (
    clause.kind === 'unmatched' || (clause.action === 'allow' && (role === 'default' || role === 'policy-default'))
  );
}

type Ordered = Pick<Rule, 'order' | 'policy'>;

/** False both ways round when the two are tied. */
export function precedes(a: Ordered, b: Ordered): boolean {
  const gap = a.order[0] - b.order[0] || a.order[1] - b.order[1];
  return gap < 0 || (gap === 0 && a.policy === b.policy && a.order[2] < b.order[2]);
}

/** Agrees with `precedes`, and keeps tied policies whole. */
export function compareOrder(a: Ordered, b: Ordered): number {
  return (
    a.order[0] - b.order[0] || a.order[1] - b.order[1] || compareText(a.policy, b.policy) || a.order[2] - b.order[2]
  );
}

export function compareClauses(a: Clause, b: Clause): number {
  return compareOrder(a, b) || compareText(a.key, b.key);
}
