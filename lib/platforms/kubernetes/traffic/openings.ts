import type { Policy } from '../types/network-policy.ts';
import { allowedBy, allowedIn, allTraffic } from './allowances.ts';
import { coverOf } from './cover.ts';
import { labelled } from './dimensions.ts';
import { type Box, findPoint, type Point } from './search.ts';
import { type Direction, governs, isolatesWhole, neighboursOf, type View } from './view.ts';

/** A namespace at one moment, with those of its policies that a difference concerns. */
export interface Side {
  view: View;
  suspects: readonly Policy[];
}

/** The pods that get only what some policy allows. */
export function isolatedBy(policies: readonly Policy[], direction: Direction): Box[] {
  const selectors = policies.filter((policy) => governs(policy, direction)).map(({ form }) => form.pod_selector);
  const distinct = new Map(selectors.map((selector) => [selector.join(), selector]));
  return [...distinct.values()].map((selector) => labelled('pod', selector));
}

/**
 * A flow within `scope` that `before` denies and `after` allows, either because one of the suspects allows it, or
 * because one of them no longer isolates its pod.
 */
export function findOpening(
  before: Side,
  after: Side,
  direction: Direction,
  scope: Box,
): Point | 'undecided' | undefined {
  const suspectsOf = ({ suspects }: Side): Policy[] => suspects.filter((policy) => governs(policy, direction));
  const [were, are] = [suspectsOf(before), suspectsOf(after)];
  if (were.length + are.length === 0) return undefined;
  const isolatedIn = ({ view }: Side): Box[] =>
    isolatesWhole(view, direction) ? [[]] : isolatedBy(neighboursOf([...were, ...are], view), direction);
  const everything = [...allTraffic(after.view), ...scope];
  const inScope = (box: Box): Box => [...everything, ...box];
  const wasAllowed = allowedIn(before.view, direction);

  const isIsolated = coverOf(isolatedIn(after));
  const unguarded = findPoint(
    isolatedBy(were, direction).map(inScope),
    (point) => isIsolated(point) ?? wasAllowed(point),
  );
  if (typeof unguarded === 'object') return unguarded;
  // A plug-in's policy, such as a baseline deny, may have isolated pods that no policy here selects.
  const wasIsolated = before.view.isPartial ? [[]] : isolatedIn(before);
  const allowances = are
    .flatMap((policy) => allowedBy(policy, after.view, direction))
    .flatMap((box) => wasIsolated.map((pods) => inScope([...box, ...pods])));
  return findPoint(allowances, wasAllowed) ?? unguarded;
}
