import { groupBy } from '../collections.ts';
import { fillPositions, keptInOrder } from '../difference/order.ts';
import type { LiveObject } from '../estate/form.ts';
import { canonical } from '../json.ts';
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

type Matches = Map<Claim, LiveObject>;

function matchChildren(claims: readonly Claim[], children: readonly LiveObject[]): (LiveObject | undefined)[] {
  const matches: Matches = new Map();
  const unmatched = new Map(children.map((child) => [child.key, child]));
  for (const claim of claims) {
    const live = unmatched.get(claim.key);
    if (live) matches.set(claim, live);
    unmatched.delete(claim.key);
  }
  // Some platforms reissue a child's id whenever its parent is saved, and some older states hold no ids.
  const liveByName = groupBy(unmatched.values(), ({ name }) => name);
  for (const [name, namesakes] of groupBy(
    claims.filter((claim) => !matches.has(claim)),
    ({ name }) => name,
  )) {
    matchNamesakes(namesakes, liveByName.get(name) ?? [], matches);
  }
  return claims.map((claim) => matches.get(claim));
}

/** Children of one name pair by what they say. The rest pair in order, but only if none was added or removed. */
function matchNamesakes(claims: readonly Claim[], children: readonly LiveObject[], matches: Matches): void {
  const free = new Set(children);
  if (claims.length > 1 || children.length > 1) {
    for (const sameFields of groupBy(claims, ({ form }) => Object.keys(form).join()).values()) {
      const fields = Object.keys(sameFields[0]?.form ?? {});
      const contentOf = ({ form }: Claim | LiveObject): string => canonical(fields.map((field) => form[field]));
      const byContent = groupBy([...free].reverse(), contentOf);
      for (const claim of sameFields) {
        const twin = byContent.get(contentOf(claim))?.pop();
        if (twin && free.delete(twin)) matches.set(claim, twin);
      }
    }
  }
  const rest = claims.filter((claim) => !matches.has(claim));
  if (rest.length !== free.size) return;
  for (const [index, live] of [...free].entries()) matches.set(rest[index] as Claim, live);
}
