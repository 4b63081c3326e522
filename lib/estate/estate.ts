import { append } from '../collections.ts';
import { type Form, type LiveObject, type ObjectRef, refId } from './form.ts';
import type { ObjectType } from './object-type.ts';

/** A way to look up the objects of one type. Declare it once, at module level; each estate builds it on first use. */
export interface Index<F extends Form = Form> {
  type: string;
  keysOf(object: LiveObject<F>): readonly string[];
}

export function indexOn<F extends Form>(type: ObjectType<F>, keysOf: Index<F>['keysOf']): Index<F> {
  return { type: type.name, keysOf };
}

/** Puts `object` in the place that `ref` names, or empties that place. */
export interface Edit {
  ref: ObjectRef;
  object?: LiveObject;
}

const builtInIndexes = new Map<string, { all: Index; byParent: Index }>();

function indexesOf(type: string): { all: Index; byParent: Index } {
  const indexes = builtInIndexes.get(type) ?? {
    all: { type, keysOf: () => [''] },
    byParent: { type, keysOf: ({ parent }) => (parent ? [refId(parent)] : []) },
  };
  builtInIndexes.set(type, indexes);
  return indexes;
}

/** Everything that was read from one target, in normal form. Every read goes through `at` or `find`. */
export abstract class Estate {
  abstract at(ref: ObjectRef): LiveObject | undefined;
  abstract find<F extends Form>(index: Index<F>, key: string): readonly LiveObject<F>[];

  get<F extends Form>(type: ObjectType<F>, key: string): LiveObject<F> | undefined {
    return this.at({ type: type.name, key }) as LiveObject<F> | undefined;
  }

  all<F extends Form>(type: ObjectType<F>): readonly LiveObject<F>[] {
    return this.find(indexesOf(type.name).all as Index<F>, '');
  }

  /** In the order that they were read. */
  children<F extends Form>(type: ObjectType<F>, parent: ObjectRef): readonly LiveObject<F>[] {
    return this.find(indexesOf(type.name).byParent as Index<F>, refId(parent));
  }

  /** This estate as it would be after `edits`. It costs as much as the edits, not as the estate. */
  edited(edits: readonly Edit[]): Estate {
    return new EditedEstate(this, edits);
  }
}

export class LiveEstate extends Estate {
  readonly #byType = new Map<string, Map<string, LiveObject>>();
  readonly #built = new Map<Index, Map<string, LiveObject[]>>();

  constructor(objects: Iterable<LiveObject>) {
    super();
    for (const object of objects) {
      const ofType = this.#byType.get(object.type) ?? new Map<string, LiveObject>();
      this.#byType.set(object.type, ofType.set(object.key, object));
    }
  }

  at({ type, key }: ObjectRef): LiveObject | undefined {
    return this.#byType.get(type)?.get(key);
  }

  find<F extends Form>(index: Index<F>, key: string): readonly LiveObject<F>[] {
    const entries = this.#built.get(index) ?? this.#build(index);
    return (entries.get(key) ?? []) as LiveObject<F>[];
  }

  #build(index: Index): Map<string, LiveObject[]> {
    const entries = new Map<string, LiveObject[]>();
    for (const object of this.#byType.get(index.type)?.values() ?? []) {
      for (const key of new Set(index.keysOf(object))) append(entries, key, object);
    }
    this.#built.set(index, entries);
    return entries;
  }
}

class EditedEstate extends Estate {
  readonly #base: Estate;
  readonly #replaced: Set<LiveObject | undefined>;
  readonly #replacements: LiveEstate;
  readonly #editedTypes: Set<string>;

  constructor(base: Estate, edits: readonly Edit[]) {
    super();
    this.#base = base;
    this.#replaced = new Set(edits.map(({ ref }) => base.at(ref)));
    this.#replacements = new LiveEstate(edits.flatMap(({ object }) => object ?? []));
    this.#editedTypes = new Set(edits.map(({ ref }) => ref.type));
  }

  at(ref: ObjectRef): LiveObject | undefined {
    const original = this.#base.at(ref);
    return this.#replacements.at(ref) ?? (this.#replaced.has(original) ? undefined : original);
  }

  find<F extends Form>(index: Index<F>, key: string): readonly LiveObject<F>[] {
    const original = this.#base.find(index, key);
    if (!this.#editedTypes.has(index.type)) return original;
    return [...original.filter((object) => !this.#replaced.has(object)), ...this.#replacements.find(index, key)];
  }
}
