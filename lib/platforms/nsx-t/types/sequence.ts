import { groupBy } from '../../../collections.ts';
import { positionsAround, type Renumbered, stayedInOrder } from '../../../difference/order.ts';
import type { Assessment, AssessmentContext, Claim, ClaimContext, Drift } from '../../../drift/types.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { ObjectType } from '../../../estate/object-type.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { collectionOf } from '../paths.ts';

/** `is` is also absent when a policy has left its category. */
interface Numbered extends Renumbered {
  instance: ResourceInstance;
}

/**
 * Compares the sequence numbers of standalone rules, or of policies, as an order among their managed siblings. Only one
 * that has left that order, or whose number alone was edited, gets its number compared, along with the position that
 * would put it back.
 */
export function orderAmong(
  names: readonly string[],
  type: ObjectType,
): (claim: Claim, instance: ResourceInstance, context: ClaimContext) => Claim {
  const known = new WeakMap<ClaimContext, Map<ResourceInstance, number>>();
  return (claim, instance, context) => {
    const positions = known.get(context) ?? displaced(names.flatMap(context.instancesOf), type, context);
    const position = known.set(context, positions).get(context)?.get(instance);
    if (position === undefined) return claim;
    return { ...claim, position, form: { ...claim.form, sequence_number: numberOf(instance) } };
  };
}

function numberOf({ attributes }: ResourceInstance): number {
  return Number(attributes.sequence_number) || 0;
}

function displaced(
  instances: readonly ResourceInstance[],
  type: ObjectType,
  { estate }: ClaimContext,
): Map<ResourceInstance, number> {
  const numbered = instances.flatMap((instance): Numbered | never[] => {
    const { path, category, sequence_number } = instance.attributes;
    if (sequence_number === undefined) return [];
    const live = estate.get(type, String(path));
    const isSibling = !category || live?.form.category === category;
    return { instance, was: numberOf(instance), is: isSibling ? live?.position : undefined };
  });
  const families = groupBy(
    numbered,
    ({ instance: { attributes } }) => `${collectionOf(String(attributes.path))} ${attributes.category}`,
  );
  return new Map(
    [...families.values()].flatMap((family) => [...editedAlone(family, type, estate), ...displacedAmong(family)]),
  );
}

/** One new number among unchanged ones is no renumbering, unless it only makes room for a hand-made sibling. */
function editedAlone(family: readonly Numbered[], type: ObjectType, estate: Estate): [ResourceInstance, number][] {
  const [edited, ...more] = family.filter((item) => !isUnchanged(item));
  const live = edited && more.length === 0 && estate.get(type, String(edited.instance.attributes.path));
  if (!live) return [];
  const managed = new Set(family.map(({ instance }) => instance.attributes.path));
  const others = siblingsOf(live, type, estate).filter(({ key }) => !managed.has(key));
  return others.length === 0 || hasPassed(others, edited.was, live) ? [[edited.instance, edited.was]] : [];
}

function siblingsOf(live: LiveObject, type: ObjectType, estate: Estate): LiveObject[] {
  return (live.parent ? estate.children(type, live.parent) : estate.all(type)).filter(
    ({ key, form, builtIn }) =>
      key !== live.key &&
      !builtIn &&
      form.category === live.form.category &&
      collectionOf(key) === collectionOf(live.key),
  );
}

function hasPassed(siblings: readonly LiveObject[], from: number, { position: to = 0 }: LiveObject): boolean {
  return siblings.some(({ position = 0 }) => position === to || (position - from) * (position - to) < 0);
}

/** A new number that passes no sibling is as good as a label. */
export function onlyRenumbered(
  { type, changes, expected, live }: Drift,
  { estate }: AssessmentContext,
): Assessment | undefined {
  if (!live || !expected || changes.length !== 1 || changes[0]?.field !== 'sequence_number') return undefined;
  const siblings = siblingsOf(live, type, estate);
  const from = expected.position ?? 0;
  const wasTied = siblings.some(({ position }) => position === from);
  return wasTied || hasPassed(siblings, from, live) ? undefined : { severity: 'low' };
}

function displacedAmong(family: readonly Numbered[]): [ResourceInstance, number][] {
  if (family.every(isUnchanged)) return [];
  const wanted = family.toSorted((a, b) => a.was - b.was || (a.is ?? 0) - (b.is ?? 0));
  const stayed = stayedInOrder(wanted.filter(({ is }) => is !== undefined));
  const positions = positionsAround(wanted, stayed);
  return wanted.flatMap((item, index) => (stayed.has(item) ? [] : [[item.instance, positions[index] ?? 0]]));
}

function isUnchanged({ was, is }: Numbered): boolean {
  return was === is;
}
