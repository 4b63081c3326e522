import { append, cached } from '../collections.ts';
import { Estate, type Index } from '../estate/estate.ts';
import type { Form, LiveObject, ObjectRef } from '../estate/form.ts';

/** One look by one object's translation: under a key, among the objects of a type or in an index. */
type Look = [reader: LiveObject, where: string | Index, key: string];

class RecordingEstate extends Estate {
  readonly #base: Estate;
  readonly #reader: LiveObject;
  readonly #looks: Look[];

  constructor(base: Estate, reader: LiveObject, looks: Look[]) {
    super();
    this.#base = base;
    this.#reader = reader;
    this.#looks = looks;
  }

  at(ref: ObjectRef): LiveObject | undefined {
    this.#looks.push([this.#reader, ref.type, ref.key]);
    return this.#base.at(ref);
  }

  find<F extends Form>(index: Index<F>, key: string): readonly LiveObject<F>[] {
    this.#looks.push([this.#reader, index, key]);
    return this.#base.find(index, key);
  }
}

/** Which objects' translations looked at what. Looks are sorted only once asked about, which a clean run never does. */
export class Readers {
  readonly #unsorted: Look[] = [];
  readonly #sorted = new Map<string | Index, Map<string, LiveObject[]>>();

  /** The estate, for the translation of `reader`. */
  recording(estate: Estate, reader: LiveObject): Estate {
    return new RecordingEstate(estate, reader, this.#unsorted);
  }

  /** Those that looked at an object, or in a place where an index keeps one of its versions. */
  of(ref: ObjectRef, versions: readonly LiveObject[]): LiveObject[] {
    for (const [reader, where, key] of this.#unsorted.splice(0)) {
      append(
        cached(this.#sorted, where, () => new Map()),
        key,
        reader,
      );
    }
    const throughIndexes = [...this.#sorted].flatMap(([index, byKey]) =>
      typeof index !== 'string' && index.type === ref.type
        ? versions.flatMap(index.keysOf).flatMap((key) => byKey.get(key) ?? [])
        : [],
    );
    return [...(this.#sorted.get(ref.type)?.get(ref.key) ?? []), ...throughIndexes];
  }
}
