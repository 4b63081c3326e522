import * as z from 'zod';
import { DriftwallError } from '../../errors.ts';
import type { Edit } from '../../estate/estate.ts';
import { type LiveObject, refId } from '../../estate/form.ts';
import { nounOf } from '../../estate/object-type.ts';
import type { JudgeContext } from '../context.ts';
import type { DriftDraft } from '../drift-findings.ts';
import { declarers } from '../ownership.ts';
import { type EstateRecord, objectSchema, ownFindingSchema } from './memory.ts';
import type { Vault } from './vault.ts';

const entrySchema = z.object({
  object: objectSchema,
  /** The resource that declared it. */
  owner: z.object({ state: z.string(), address: z.string() }).optional(),
  /** For one that was slipped into a resource's own list: the finding that said so. */
  stray: ownFindingSchema.optional(),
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

/** The live estate as it will be stored, and what it would take to make an earlier one of it. */
export class RecordedEstate {
  readonly record: EstateRecord;
  readonly #objects = new Map<string, LiveObject>();
  readonly #context: JudgeContext;
  readonly #vault: Vault;

  constructor(context: JudgeContext, drafts: readonly DriftDraft[], vault: Vault) {
    const { platform, estate, unread } = context;
    const declarerOf = declarers(context);
    const strays = new Map(drafts.flatMap((draft) => (draft.drift.expected ? [] : [[draft.drift.live, draft]])));
    for (const object of platform.objectTypes.flatMap((type) => estate.all(type))) {
      const [declarer, { id = '', owner: holder } = {}] = [declarerOf(object), strays.get(object)];
      const entry: RecordEntry = {
        object: vault.seal(object, declarer),
        owner: declarer && { state: declarer.state, address: declarer.address },
        stray: holder && { id, state: holder.state, address: holder.address },
      };
      this.#objects.set(JSON.stringify(entry), object);
    }
    const types = platform.objectTypes.filter((type) => unread.isFullyRead(type)).map(({ name }) => name);
    const failed = unread.isEssential ? platform.objectTypes.filter(({ name }) => !types.includes(name)) : [];
    this.record = { types, unread: failed.map(nounOf), lines: [...this.#objects.keys()] };
    this.#context = context;
    this.#vault = vault;
  }

  /** The edits that lead back to an earlier estate, and what that said of each object that it had otherwise. */
  since(earlier: EstateRecord): { edits: Map<string, Edit>; entries: Map<string, RecordEntry> } {
    const { estate, unread, comparison } = this.#context;
    const unmatched = new Map(this.#objects);
    const [edits, entries] = [new Map<string, Edit>(), new Map<string, RecordEntry>()];
    for (const entry of earlier.lines.filter((line) => !unmatched.delete(line)).map(parseEntry)) {
      const ref = this.#vault.openRef(entry.object);
      const object = this.#vault.open(entry.object, !!entry.owner && comparison.ownersOf(ref).length === 0);
      entries.set(refId(ref), entry);
      if (!(estate.at(ref) ? unread.spoils(ref) : unread.mayHide(object))) edits.set(refId(ref), { ref, object });
    }
    for (const object of unmatched.values()) {
      const isNew = !entries.has(refId(object)) && earlier.types.includes(object.type);
      if (isNew) edits.set(refId(object), { ref: object });
    }
    return { edits, entries };
  }
}
