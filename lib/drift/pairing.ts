import { groupBy } from '../collections.ts';
import { fillPositions, keptInOrder } from '../difference/order.ts';
import type { LiveObject } from '../estate/form.ts';
import type { ChildClaims, Claim } from './types.ts';

export interface Pair {
  claim: Claim;
  live?: LiveObject;
  /** Where state would have it among the live children. */
  position?: number;
  moved: boolean;
}

/** Matches a resource's inline children with the live ones, in the order of `claims`. */
export function pairChildren({ claims, ordered }: ChildClaims, children: readonly LiveObject[]): Pair[] {
  const matches = matchChildren(claims, children);
  if (!ordered) {
    return claims.map((claim, index) => {
      const live = matches[index];
      return { claim, live, position: live ? live.position : claim.position, moved: false };
    });
  }
  const present = matches.filter((live) => live !== undefined);
  const kept = keptInOrder(present.map(({ position }) => position ?? 0));
  const stayed = new Set(present.filter((_, index) => kept.has(index)));
  const positions = fillPositions(matches.map((live) => (live && stayed.has(live) ? (live.position ?? 0) : undefined)));
  return claims.map((claim, index) => {
    const live = matches[index];
    return { claim, live, position: positions[index], moved: live !== undefined && !stayed.has(live) };
  });
}

function matchChildren(claims: readonly Claim[], children: readonly LiveObject[]): (LiveObject | undefined)[] {
  const unmatched = new Map(children.map((child) => [child.key, child]));
  const byKey = claims.map(({ key }) => {
    const live = unmatched.get(key);
    unmatched.delete(key);
    return live;
  });
  // Some platforms reissue a child's id whenever its parent is saved.
  const liveByName = groupBy(unmatched.values(), ({ name }) => name);
  const claimsByName = groupBy(
    claims.filter((_, index) => !byKey[index]),
    ({ name }) => name,
  );
  return claims.map(({ name }, index) => {
    const namesakes = liveByName.get(name);
    return byKey[index] ?? (namesakes?.length === 1 && claimsByName.get(name)?.length === 1 ? namesakes[0] : undefined);
  });
}
