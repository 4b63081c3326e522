import { cached, groupBy } from '../../collections.ts';
import { byPosition } from '../../difference/order.ts';
import type { Drift } from '../../drift/types.ts';
import { type LiveObject, type ObjectRef, refId } from '../../estate/form.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { digestOf } from '../../findings/identity.ts';
import type { Finding } from '../../findings/schema.ts';
import { HIDDEN } from '../sensitive.ts';
import type { RememberedDrift, Seen } from './memory.ts';

export type Mark = RememberedDrift['marks'][number];

/** The live objects of one type under one parent. */
interface Family {
  keyBefore: Map<string, string>;
  byName: Map<string, LiveObject[]>;
}

/** Takes marks of live objects, and tells which marks of an earlier run are still there although no drift shows. */
export class DriftFingerprints {
  readonly #seen: Seen;
  readonly #types: Map<string, ObjectType>;
  readonly #addresses: Map<string, Set<string>>;
  readonly #drifting: Map<string, Seen['judged'][number][]>;
  readonly #families = new Map<string, Family>();

  constructor(seen: Seen) {
    this.#seen = seen;
    this.#types = new Map(seen.platform.objectTypes.map((type) => [type.name, type]));
    const states = [...groupBy(seen.instances, ({ state }) => state)];
    this.#addresses = new Map(states.map(([state, held]) => [state, new Set(held.map(({ address }) => address))]));
    this.#drifting = groupBy(seen.judged, ({ drift }) => refId(subjectOf(drift)));
  }

  typeOf({ ref }: Pick<RememberedDrift, 'ref'>): ObjectType | undefined {
    return this.#types.get(ref.type);
  }

  remember(finding: Finding, drift: Drift): RememberedDrift[] {
    if (!drift.instance) return [];
    const { type, key, name, parent } = subjectOf(drift);
    const object = { ref: { type, key }, name, parent: parent && { type: parent.type, key: parent.key } };
    // Even a hash of a sensitive value would let it be guessed.
    const isShown = (_: unknown, index: number): boolean => {
      const { expected, actual } = finding.changes?.[index] ?? {};
      return expected !== HIDDEN && actual !== HIDDEN;
    };
    const marks = subjectsOf(drift)
      .filter(isShown)
      .map((mark) => ({ ...mark, hash: this.#hash(object, mark) }));
    return marks.length > 0 ? [{ ...object, finding, marks }] : [];
  }

  canJudge({ ref, parent, finding }: RememberedDrift): boolean {
    const { isRead, hasAllStates } = this.#seen;
    return isRead(ref) && (!parent || isRead(parent)) && (hasAllStates || this.#addresses.has(finding.state ?? ''));
  }

  recordedInState(remembered: RememberedDrift): Mark[] {
    const { kind, state = '', address = '' } = remembered.finding;
    const drifting = this.#drifting.get(refId(remembered.ref)) ?? [];
    const stillShown = drifting.flatMap(({ drift }) => subjectsOf(drift));
    // A refresh drops a missing resource from state. Any other that left was moved, destroyed or let go on purpose.
    const isInState = this.#addresses.get(state)?.has(address) ?? false;
    if (isInState === (kind === 'missing')) return [];
    if (remembered.parent && this.#isMissing(remembered.parent)) return [];
    return remembered.marks.filter(
      (mark) =>
        !stillShown.some(({ of, field }) => of === 'presence' || (of === mark.of && field === mark.field)) &&
        this.#hash(remembered, mark) === mark.hash,
    );
  }

  #isMissing(ref: ObjectRef): boolean {
    return this.#drifting.get(refId(ref))?.some(({ drift }) => drift.kind === 'missing') ?? false;
  }

  #hash(object: Pick<RememberedDrift, 'ref' | 'name' | 'parent'>, { of, field = '' }: Omit<Mark, 'hash'>): string {
    const live = this.#seen.estate.at(object.ref);
    if (of === 'field') return digestOf(live && [live.form[field]]);
    if (of === 'order') return digestOf(this.#familyOf(object).keyBefore.get(object.ref.key));
    // What is made again often has another key, and shows only as one more of its name.
    return digestOf(live ? 'present' : (this.#familyOf(object).byName.get(object.name)?.length ?? 0));
  }

  #familyOf(object: Pick<RememberedDrift, 'ref' | 'parent'>): Family {
    const { ref, parent } = object;
    return cached(this.#families, `${ref.type} ${parent ? refId(parent) : ''}`, () => {
      const { estate } = this.#seen;
      const type = this.typeOf(object);
      const siblings = type ? (parent ? estate.children(type, parent) : estate.all(type)).toSorted(byPosition) : [];
      return {
        keyBefore: new Map(siblings.map(({ key }, index) => [key, siblings[index - 1]?.key ?? ''])),
        byName: groupBy(siblings, ({ name }) => name),
      };
    });
  }
}

function subjectOf({ live, expected }: Drift): LiveObject {
  return (live ?? expected) as LiveObject;
}

/** What each change of a drift is about. */
function subjectsOf({ live, expected, changes }: Drift): Omit<Mark, 'hash'>[] {
  if (!live || !expected) return [{ of: 'presence', attribute: changes[0]?.attribute }];
  return changes.map(({ field, attribute }) => ({ of: field ? 'field' : 'order', field, attribute }));
}
