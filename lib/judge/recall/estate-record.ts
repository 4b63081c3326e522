import * as z from 'zod';
import { cached } from '../../collections.ts';
import { DriftwallError } from '../../errors.ts';
import type { Edit } from '../../estate/estate.ts';
import { type LiveObject, type ObjectRef, refId } from '../../estate/form.ts';
import { nounOf } from '../../estate/object-type.ts';
import { digestOfJson } from '../../findings/identity.ts';
import type { ResourceInstance } from '../../state/types.ts';
import type { JudgeContext } from '../context.ts';
import type { DriftDraft } from '../drift-findings.ts';
import { declarers } from '../ownership.ts';
import { type EstateRecord, objectSchema, ownFindingSchema } from './memory.ts';
import type { Vault } from './vault.ts';

const entrySchema = z.object({
  object: objectSchema,
  /** The resource that wrote it. A `stamp` that has changed means that Terraform has written that resource since. */
  owner: z.object({ state: z.string(), address: z.string(), stamp: z.string().optional() }).optional(),
  /** For one that was slipped into a resource's own list: the finding that said so. */
  stray: ownFindingSchema.optional(),
  /** It was reported as unmanaged, with traffic that it lets in, and nobody had waived that. */
  isOpening: z.literal(true).optional(),
});

/** One line of a stored estate. */
export type RecordEntry = z.output<typeof entrySchema>;

export function parseEntry(line: string): RecordEntry {
  try {
    return entrySchema.parse(JSON.parse(line));
  } catch {
    throw new DriftwallError('A stored estate is damaged: one of its objects is not as expected. Move it away.');
  }
}

/** How an earlier estate differs from the live one. The maps are by `refId`, and hold only the objects that differ. */
export interface SinceLastRun {
  /** What would make the earlier estate of the live one. */
  edits: Map<string, Edit>;
  entries: Map<string, RecordEntry>;
  /** Whether the resource that manages an object is not as it was. */
  wasApplied(object: ObjectRef): boolean;
}

/** The live estate as it will be stored, and what it would take to make an earlier one of it. */
export class RecordedEstate {
  readonly record: EstateRecord;
  readonly #objectsByLine = new Map<string, LiveObject>();
  readonly #stamps = new Map<ResourceInstance, string>();
  readonly #declarerOf: ReturnType<typeof declarers>;
  readonly #context: JudgeContext;
  readonly #vault: Vault;

  /** `opening` are those of the drifts that let traffic in, and are not waived. */
  constructor(context: JudgeContext, drifts: readonly DriftDraft[], opening: readonly DriftDraft[], vault: Vault) {
    const { platform, estate, unread } = context;
    this.#context = context;
    this.#vault = vault;
    this.#declarerOf = declarers(context);
    const strays = new Map(drifts.flatMap((draft) => (draft.drift.expected ? [] : [[draft.drift.live, draft]])));
    const unmanaged = new Set(opening.flatMap(({ drift }) => (drift.kind === 'unmanaged' ? drift.live : [])));
    for (const object of platform.objectTypes.flatMap((type) => estate.all(type))) {
      const [writer, stray] = [this.writerOf(object), strays.get(object)];
      const entry: RecordEntry = {
        object: vault.seal(object, writer),
        owner: writer && { state: writer.state, address: writer.address, stamp: this.#stampOf(object, writer) },
        stray: stray?.owner && { id: stray.id, state: stray.owner.state, address: stray.owner.address },
        isOpening: unmanaged.has(object) || undefined,
      };
      this.#objectsByLine.set(JSON.stringify(entry), object);
    }
    const types = platform.objectTypes.filter((type) => unread.isFullyRead(type)).map(({ name }) => name);
    const failed = unread.isEssential ? platform.objectTypes.filter(({ name }) => !types.includes(name)) : [];
    this.record = { types, unread: failed.map(nounOf), lines: [...this.#objectsByLine.keys()] };
  }

  /** The resource that declares an object, even if it is of a type that is not compared field by field. */
  writerOf(object: ObjectRef): ResourceInstance | undefined {
    return (
      this.#declarerOf(object) ?? this.#context.comparison.mentionsOf(object).find(({ mode }) => mode === 'managed')
    );
  }

  /** Given no earlier estate, nothing differs. */
  since(earlier: EstateRecord = this.record): SinceLastRun {
    const { estate, unread, comparison } = this.#context;
    const unmatched = new Map(this.#objectsByLine);
    const [edits, entries] = [new Map<string, Edit>(), new Map<string, RecordEntry>()];
    for (const entry of earlier.lines.filter((line) => !unmatched.delete(line)).map(parseEntry)) {
      const ref = this.#vault.openRef(entry.object);
      const object = this.#vault.open(entry.object, !!entry.owner && comparison.ownersOf(ref).length === 0);
      entries.set(refId(ref), entry);
      if (estate.at(ref) ? unread.spoils(ref) : unread.mayHide(object)) continue;
      // A data source ends its `unmanaged` finding, but not the traffic. So it counts as new, and is held as an edit.
      const isOnlyLookedUp = entry.isOpening && comparison.mentionsOf(ref).length > 0 && !this.writerOf(ref);
      edits.set(refId(ref), isOnlyLookedUp ? { ref } : { ref, object });
    }
    for (const object of unmatched.values()) {
      const isNew = !entries.has(refId(object)) && earlier.types.includes(object.type);
      if (isNew) edits.set(refId(object), { ref: object });
    }
    const wasApplied = (ref: ObjectRef): boolean => {
      const [entry, writer, object] = [entries.get(refId(ref)), this.writerOf(ref), estate.at(ref)];
      return !!entry && !!writer && !!object && entry.owner?.stamp !== this.#stampOf(object, writer);
    };
    return { edits, entries, wasApplied };
  }

  /** Only an object with an order, or with no compared fields, needs one. Elsewhere the fields show what was applied. */
  #stampOf(object: LiveObject, writer: ResourceInstance): string | undefined {
    if (object.position === undefined && this.#context.comparison.ownersOf(object).length > 0) return undefined;
    return cached(this.#stamps, writer, () => {
      // Even a hash would let a sensitive value be guessed.
      const hidden = Object.fromEntries(writer.sensitive.map(([attribute]) => [attribute, null]));
      return digestOfJson(JSON.stringify({ ...writer.attributes, ...hidden }));
    });
  }
}
