import { groupBy } from '../../../collections.ts';
import { fillPositions, keptInOrder } from '../../../difference/order.ts';
import type { Assessment, AssessmentContext, Claim, ClaimContext, Drift } from '../../../drift/types.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { ObjectType } from '../../../estate/object-type.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { collectionOf } from '../paths.ts';

interface Numbered {
  instance: ResourceInstance;
  expected: number;
  /** Absent when the object is gone, or has left its category. */
  live?: number;
}

type Present = Required<Numbered>;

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
    return { instance, expected: numberOf(instance), live: isSibling ? live?.position : undefined };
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
  return others.length === 0 || hasPassed(others, edited.expected, live) ? [[edited.instance, edited.expected]] : [];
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
  const wanted = family.toSorted((a, b) => a.expected - b.expected || (a.live ?? 0) - (b.live ?? 0));
  const kept = new Set<Numbered>(inOrder(wanted.filter((item): item is Present => item.live !== undefined)));
  // After a renumbering, the numbers in state no longer say where an object belongs among the live ones.
  const positions = [...kept].every(isUnchanged)
    ? wanted.map(({ expected }) => expected)
    : fillPositions(wanted.map((item) => (kept.has(item) ? item.live : undefined)));
  return wanted.flatMap((item, index) => (kept.has(item) ? [] : [[item.instance, positions[index] ?? 0]]));
}

function isUnchanged({ expected, live }: Numbered): boolean {
  return expected === live;
}

/** The most siblings that kept their order. Two that now share a number have lost it. */
function inOrder(wanted: readonly Present[]): Present[] {
  const actual = wanted.toSorted((a, b) => a.live - b.live || b.expected - a.expected);
  const ranks = new Map(actual.map((item, rank) => [item, rank]));
  const kept = keptInOrder(wanted.map((item) => ranks.get(item) ?? 0));
  const unchanged = wanted.filter(isUnchanged);
  return unchanged.length >= kept.size ? unchanged : wanted.filter((_, index) => kept.has(index));
}
