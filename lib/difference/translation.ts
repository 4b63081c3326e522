import { isDeepStrictEqual } from 'node:util';
import { append } from '../collections.ts';
import type { Edit, Estate } from '../estate/estate.ts';
import { type LiveObject, type ObjectRef, refId } from '../estate/form.ts';
import type { FirewallModel, ModelPatch, Part } from '../firewall/model.ts';
import { Readers } from './readers.ts';
import type { Translator } from './translator.ts';

/** An estate's firewall model, and what any edit of the estate would do to that model. */
export class Translation {
  readonly model: FirewallModel;
  readonly #estate: Estate;
  readonly #translators: readonly Translator[];
  readonly #parts: Map<LiveObject | undefined, Part[]>;
  readonly #readers: Readers;

  /** With `earlier`, only the objects at `affected` are translated, and the others keep the parts that it has. */
  constructor(
    translators: readonly Translator[],
    estate: Estate,
    earlier?: { translation: Translation; affected: readonly ObjectRef[] },
  ) {
    this.#estate = estate;
    this.#translators = translators;
    const affected = earlier?.affected;
    this.#parts = new Map(earlier ? earlier.translation.#parts : []);
    // The two share one record of who read what. A reader too many only costs a needless translation.
    this.#readers = earlier ? earlier.translation.#readers : new Readers();
    if (earlier) for (const ref of earlier.affected) this.#parts.delete(earlier.translation.#estate.at(ref));
    const objects =
      affected?.flatMap((ref) => estate.at(ref) ?? []) ?? translators.flatMap(({ type }) => estate.all(type));
    for (const object of new Set(objects)) {
      this.#parts.set(object, this.#translate(object, this.#readers.recording(estate, object)));
    }
    this.model = [...this.#parts.values()].flat();
  }

  partsOf(object: LiveObject | undefined): readonly Part[] {
    return this.#parts.get(object) ?? [];
  }

  /** The translation of `estate`, which is this one's after `edits`. It costs little more than the edits. */
  edited(estate: Estate, edits: readonly Edit[]): Translation {
    const affected = edits.flatMap((edit) => this.#affectedBy(edit));
    return new Translation(this.#translators, estate, { translation: this, affected });
  }

  /** Translates again only the edited objects, and those whose translation looked at one. */
  patchFor(edits: readonly Edit[]): ModelPatch {
    const edited = this.#estate.edited(edits);
    const affected = new Map(edits.flatMap((edit) => this.#affectedBy(edit)).map((ref) => [refId(ref), ref]));
    const removed: Part[] = [];
    const added: Part[] = [];
    for (const ref of affected.values()) {
      const object = edited.at(ref);
      const before = this.partsOf(this.#estate.at(ref));
      const after = object ? this.#translate(object, edited) : [];
      for (const part of without(before, after)) removed.push(part);
      for (const part of without(after, before)) added.push(part);
    }
    return { removed, added };
  }

  #affectedBy({ ref, object }: Edit): ObjectRef[] {
    const versions = [this.#estate.at(ref), object].filter((version) => version !== undefined);
    return [ref, ...this.#readers.of(ref, versions)];
  }

  #translate(object: LiveObject, estate: Estate): Part[] {
    const origin = { type: object.type, key: object.key };
    return this.#translators
      .flatMap((translator) => (translator.type.name === object.type ? translator.toParts(object, estate) : []))
      .map((part) => ({ origin, ...part }));
  }
}

function without(parts: readonly Part[], others: readonly Part[]): Part[] {
  const byId = new Map<string, Part[]>();
  for (const other of others) append(byId, other.id, other);
  return parts.filter((part) => !byId.get(part.id)?.some((other) => isDeepStrictEqual(part, other)));
}
