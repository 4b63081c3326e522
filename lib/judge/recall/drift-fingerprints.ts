import { cached, groupBy } from '../../collections.ts';
import { byPosition } from '../../difference/order.ts';
import type { Drift } from '../../drift/types.ts';
import { type LiveObject, refId } from '../../estate/form.ts';
import { digestOf } from '../../findings/identity.ts';
import type { Finding } from '../../findings/schema.ts';
import type { JudgeContext } from '../context.ts';
import { HIDDEN } from '../secrets.ts';
import type { RememberedDrift } from './memory.ts';

export type Mark = RememberedDrift['marks'][number];
type Subject = Pick<RememberedDrift, 'ref' | 'name' | 'parent'>;

/** The live objects of one type under one parent. */
interface Siblings {
  keyBefore: Map<string, string>;
  byName: Map<string, LiveObject[]>;
}

/** Hashes what the platform holds where it has drifted. A later run that gets the same hash knows that it still does. */
export class DriftFingerprints {
  readonly #context: JudgeContext;
  readonly #siblings = new Map<string, Siblings>();

  constructor(context: JudgeContext) {
    this.#context = context;
  }

  /** A change to a sensitive value gets none, since even its hash would let it be guessed. */
  marksOf(subject: Subject, drift: Drift, { changes = [] }: Finding): Mark[] {
    return aspectsOf(drift)
      .filter((_, index) => changes[index]?.expected !== HIDDEN && changes[index]?.actual !== HIDDEN)
      .map((aspect) => ({ ...aspect, hash: this.#hash(subject, aspect) }));
  }

  isStillThere(subject: Subject, mark: Mark): boolean {
    return this.#hash(subject, mark) === mark.hash;
  }

  #hash(subject: Subject, { of, field = '' }: Omit<Mark, 'hash'>): string {
    const live = this.#context.estate.at(subject.ref);
    if (of === 'field') return digestOf(live && [live.form[field]]);
    if (of === 'order') return digestOf(this.#siblingsOf(subject).keyBefore.get(subject.ref.key));
    // What is made again often has another key, and shows only as one more of its name.
    return digestOf(live ? 'present' : (this.#siblingsOf(subject).byName.get(subject.name)?.length ?? 0));
  }

  #siblingsOf({ ref, parent }: Subject): Siblings {
    return cached(this.#siblings, `${ref.type} ${parent ? refId(parent) : ''}`, () => {
      const { estate, platform } = this.#context;
      const type = platform.objectTypes.find(({ name }) => name === ref.type);
      const siblings = type ? (parent ? estate.children(type, parent) : estate.all(type)).toSorted(byPosition) : [];
      return {
        keyBefore: new Map(siblings.map(({ key }, index) => [key, siblings[index - 1]?.key ?? ''])),
        byName: groupBy(siblings, ({ name }) => name),
      };
    });
  }
}

/** What each change of a drift is about: a field, the object's place, or whether it is there. */
export function aspectsOf({ live, expected, changes }: Drift): Omit<Mark, 'hash'>[] {
  if (!live || !expected) return [{ of: 'presence', attribute: changes[0]?.attribute }];
  return changes.map(({ field, attribute }) => ({ of: field ? 'field' : 'order', field, attribute }));
}
