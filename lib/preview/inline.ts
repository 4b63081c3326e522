// Terraform lines inline rules up by position: after an insertion, each later rule carries its neighbour's id.
import { groupBy } from '../collections.ts';
import { byPosition, fillPositions, keptInOrder, moveOf } from '../difference/order.ts';
import type { Form, LiveObject, ObjectRef } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { canonical } from '../json.ts';
import type { PlannedChildren, PlannedClaim } from './claims.ts';
import { plannedObject, type Step } from './planned-object.ts';

export interface Family {
  parent: ObjectRef;
  /** All of the parent's live children of this type. */
  siblings: readonly LiveObject[];
  /** Those that the list replaces. */
  held: ReadonlySet<LiveObject>;
  /** They are deleted and made again, so they lose their places among the others. */
  areRemade: boolean;
  ranks?: readonly number[];
  newId(): string;
}

/** The steps that turn the live children into the planned list. One inserted rule is one step. */
export function inlineSteps(list: PlannedChildren, family: Family): Step[] {
  const { type, ordered } = list;
  const claims = list.isUnknown ? [anything(list, family.parent)] : list.claims;
  const pairs = list.isUnknown ? [undefined] : pairByContent(list, family.held);
  const positions = ordered ? positionsOf(pairs, family) : pairs.map((live, at) => (live ?? claims[at])?.position);
  const earlier = [...family.held].sort(byPosition);
  const above = new Map(earlier.map((live, index) => [live, earlier[index - 1]]));
  const taken = new Set(family.siblings.map(({ key }) => key));

  const steps = claims.map((claim, index): Step => {
    const [before, position] = [pairs[index], positions[index]];
    const named = before ? claim : withOwnKey(claim, taken, family);
    const after = { ...plannedObject(named, before), parent: family.parent, position };
    const hasMoved = before && before.position !== position;
    return { type, before, after, move: hasMoved ? moveOf('order', above.get(before), claims[index - 1]) : undefined };
  });
  const paired = new Set(pairs);
  return [...steps, ...earlier.filter((live) => !paired.has(live)).map((before) => ({ type, before }))];
}

/** Stands for a list of unknown length, which may do anything that its children can. */
function anything({ type, attribute }: PlannedChildren, parent: ObjectRef): PlannedClaim {
  const fields = Object.keys(type.fields).filter((name) => type.fields[name]?.compare !== 'never');
  const doubts = new Map(fields.map((name) => [name, { cause: 'unknown' as const }]));
  return { type, key: `${parent.key}/#`, name: `(any ${attribute})`, form: {}, doubts };
}

function withOwnKey(claim: PlannedClaim, taken: Set<string>, { newId }: Family): PlannedClaim {
  const isChosenByAuthor = !taken.has(claim.key) && !/[#[][^/]*$/.test(claim.key);
  taken.add(claim.key);
  if (isChosenByAuthor) return claim;
  const id = newId();
  return { ...claim, key: claim.key.replace(/[^/]*$/, id), id: claim.id && id };
}

function pairByContent({ type, claims, ordered }: PlannedChildren, held: Family['held']): (LiveObject | undefined)[] {
  const pairs = claims.map((): LiveObject | undefined => undefined);
  const free = new Set([...held].sort(byPosition));
  const pairBy = (likeness: (item: { key: string; name: string; form: Partial<Form> }) => string): void => {
    const candidates = groupBy([...free].reverse(), likeness);
    for (const [index, claim] of claims.entries()) {
      pairs[index] ??= candidates.get(likeness(claim))?.pop();
      free.delete(pairs[index] as LiveObject);
    }
  };
  if (!ordered) pairBy(({ key }) => key);
  pairBy(({ name, form }) => `${name} ${contentOf(type, form)}`);
  pairBy(({ name }) => name);
  pairBy(({ form }) => contentOf(type, form));
  return pairs;
}

/** What it does, labels aside. */
function contentOf({ fields, blank }: ObjectType, form: Partial<Form>): string {
  const telling = Object.entries(fields).filter(
    ([, { compare, severity }]) => compare !== 'never' && severity !== 'low',
  );
  return canonical(telling.map(([name]) => form[name] ?? blank[name]));
}

/** As many as can keep their live position do, so that they keep their order among siblings that are not in the list. */
function positionsOf(pairs: readonly (LiveObject | undefined)[], family: Family): number[] {
  const others = family.siblings.filter((live) => !family.held.has(live) && !live.builtIn);
  const present = family.areRemade && others.length > 0 ? [] : pairs.filter((live) => live !== undefined);
  const kept = keptInOrder(present.map(({ position = 0 }) => position));
  // Of two that were tied, one must move: the list gives them an order.
  const stayed = new Set(
    new Map(present.filter((_, at) => kept.has(at)).map((live) => [live.position, live])).values(),
  );
  const start = stayed.size > 0 ? 0 : others.reduce((next, { position = 0 }) => Math.max(next, position + 1), 0);
  const positions = fillPositions(pairs.map((live) => (live && stayed.has(live) ? (live.position ?? 0) : undefined)));
  return positions.map((position, index) => start + (positions[family.ranks?.[index] ?? index] ?? position));
}
