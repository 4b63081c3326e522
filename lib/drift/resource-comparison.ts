import { groupBy } from '../collections.ts';
import { changesBetween, summaryOf } from '../difference/changes.ts';
import { byPosition, moveOf } from '../difference/order.ts';
import type { Change } from '../difference/types.ts';
import type { Edit, Estate } from '../estate/estate.ts';
import type { Form, LiveObject, ObjectRef } from '../estate/form.ts';
import type { UnreadObjects } from '../estate/unread-objects.ts';
import type { ResourceInstance } from '../state/types.ts';
import { type Pair, pairChildren } from './pairing.ts';
import type { ChildClaims, Claim, Drift } from './types.ts';

/** Compares one resource instance with the estate. */
export class ResourceComparison {
  readonly drifts: Drift[] = [];
  /** The objects that it manages, whether or not they are there. */
  readonly held: ObjectRef[] = [];
  /** Live children that it would remove: changes, unless another resource holds them. */
  readonly strays: Drift[] = [];
  /** The fields that it compares of each object that is there. */
  readonly claimed: { live: LiveObject; form: Partial<Form>; isMain: boolean }[] = [];
  isAnyPresent = false;
  isAllRead = true;
  /** Its type has no field table, so it got the platform's light check. */
  isLight = false;
  readonly instance: ResourceInstance;
  readonly #estate: Estate;
  readonly #unread: UnreadObjects;

  constructor(instance: ResourceInstance, estate: Estate, unread: UnreadObjects) {
    this.instance = instance;
    this.#estate = estate;
    this.#unread = unread;
  }

  /** `child` tells this claim's drift from that of the resource's other claims. */
  compare(claim: Claim, child: string | undefined): void {
    const ref = { type: claim.type.name, key: claim.key };
    const live = this.#estate.at(ref);
    this.held.push(ref);
    if (live ? this.#unread.spoils(ref) : this.#mayBeHidden(claim)) {
      this.isAllRead = false;
      for (const { type } of claim.children ?? []) this.held.push(...this.#estate.children(type, ref));
    } else if (live) {
      this.isAnyPresent = true;
      const position = claim.position ?? live.position;
      this.#comparePresent({ claim, live, position, moved: false }, live, '', child, []);
    } else {
      const undo = restore(claim, claim.parent, claim.position ?? this.#afterLast(claim));
      this.held.push(...undo.slice(1).map((edit) => edit.ref));
      const { instance } = this;
      this.drifts.push({
        kind: 'missing',
        type: claim.type,
        expected: undo[0]?.object,
        instance,
        child,
        changes: [],
        undo,
      });
    }
  }

  #mayBeHidden({ type, key, parent }: Claim): boolean {
    if (this.#unread.mayHide({ type: type.name, key, parent })) return true;
    return parent !== undefined && !this.#estate.at(parent) && this.#unread.mayHide(parent);
  }

  #afterLast({ type, parent }: Claim): number | undefined {
    return (
      parent && this.#estate.children(type, parent).reduce((last, { position = 0 }) => Math.max(last, position), 0) + 1
    );
  }

  #comparePresent(
    { claim, position }: Pair,
    live: LiveObject,
    prefix: string,
    child: string | undefined,
    moves: Change[],
  ): void {
    this.claimed.push({ live, form: claim.form, isMain: child === undefined });
    const changes = [...changesBetween(claim.form, live.form, prefix), ...(claim.changes ?? []), ...moves];
    if (changes.length > 0) {
      const expected = { ...live, position, form: overlay(live.form, claim.form) };
      const undo = [{ ref: live, object: expected }];
      this.drifts.push({
        kind: 'changed',
        type: claim.type,
        live,
        expected,
        instance: this.instance,
        child,
        changes,
        undo,
      });
    }
    for (const children of claim.children ?? []) this.#compareChildren(children, live, prefix, child);
  }

  #compareChildren(children: ChildClaims, parent: LiveObject, prefix: string, parentChild = ''): void {
    const { type, attribute } = children;
    const liveChildren = this.#estate.children(type, parent).toSorted(byPosition);
    const pairs = pairChildren(children, liveChildren);
    const paired = new Set(pairs.map(({ live }) => live));
    const strays = liveChildren.filter((live) => !paired.has(live) && children.owns(live));
    const namesakes = groupBy([...children.claims, ...strays], ({ name }) => name);
    const childId = ({ name, key }: Claim | LiveObject): string =>
      `${parentChild}/${attribute}/${namesakes.get(name)?.length === 1 ? name : key}`;
    const base = { kind: 'changed', type, instance: this.instance } as const;

    for (const [index, pair] of pairs.entries()) {
      const { claim, live } = pair;
      const path = `${prefix}${attribute}[${index}]`;
      this.held.push(live ?? { type: type.name, key: claim.key });
      if (live ? this.#unread.spoils(live) : this.#unread.mayHide({ type: type.name, key: claim.key, parent })) {
        this.isAllRead = false;
      } else if (live) {
        const moves = pair.moved
          ? [moveOf(`${path}.order`, pairs[index - 1]?.claim, liveChildren[liveChildren.indexOf(live) - 1])]
          : [];
        this.#comparePresent(pair, live, `${path}.`, childId(claim), moves);
      } else {
        const undo = restore(claim, { type: parent.type, key: parent.key }, pair.position);
        const changes = [{ attribute: path, expected: summaryOf(type, overlay(type.blank, claim.form)), actual: null }];
        this.drifts.push({ ...base, expected: undo[0]?.object, child: childId(claim), changes, undo });
      }
    }
    const indexes = new Map(strays.length > 0 ? liveChildren.map((live, index) => [live, index]) : []);
    for (const live of strays) {
      const changes = [
        {
          attribute: `${prefix}${attribute}[${indexes.get(live)}]`,
          expected: null,
          actual: summaryOf(type, live.form),
        },
      ];
      this.strays.push({ ...base, live, child: childId(live), changes, undo: [{ ref: live }] });
    }
  }
}

function overlay(base: Form, fields: Partial<Form>): Form {
  return { ...base, ...Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) } as Form;
}

/** The edits that put a missing object back, itself first and then its inline children. */
function restore(claim: Claim, parent: ObjectRef | undefined, position: number | undefined): Edit[] {
  const { type, key, id = key, name, form, children = [] } = claim;
  const ref = { type: type.name, key };
  const object = { ...ref, id, name, parent, position, form: overlay(type.blank, form) };
  const inline = children.flatMap(({ claims }) => claims.flatMap((child, index) => restore(child, ref, index)));
  return [{ ref, object }, ...inline];
}
