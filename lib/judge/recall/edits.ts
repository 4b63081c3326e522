import { differencesBetween } from '../../difference/between.ts';
import { netEffectsOf, wholeUndos } from '../../difference/net.ts';
import type { TrafficEffect } from '../../difference/traffic.ts';
import type { Difference } from '../../difference/types.ts';
import type { Edit } from '../../estate/estate.ts';
import { type LiveObject, refId } from '../../estate/form.ts';
import { findingId } from '../../findings/identity.ts';
import { type JudgeContext, laterEstateOf } from '../context.ts';
import type { Describer } from '../describer.ts';
import type { DriftDraft } from '../drift-findings.ts';
import type { Draft } from '../finding.ts';
import { deniesLostBy, draftEdit, letsMoreThrough } from './edit-finding.ts';
import type { RecordEntry } from './estate-record.ts';
import type { HeldEdit, OwnFinding } from './memory.ts';

interface SinceLastRun {
  /** What leads back to the last run's estate, by `refId`. */
  edits: ReadonlyMap<string, Edit>;
  entries: ReadonlyMap<string, RecordEntry>;
  isByHand(difference: Difference, earlier: RecordEntry | undefined): boolean;
}

/**
 * Finds the changes by hand that opened traffic, and that no drift answers for. Each is compared with its object as it
 * was before the change, night after night, until the traffic closes.
 */
export function recallEdits(
  held: readonly HeldEdit[],
  { edits, entries, isByHand }: SinceLastRun,
  drifts: readonly DriftDraft[],
  context: JudgeContext,
  describer: Describer,
): { drafts: Draft[]; held: HeldEdit[] } {
  const { estate, unread, platform, target } = context;
  const heldBefore = new Map(held.map((edit) => [refId(edit.ref), edit]));
  const isUnknown = ({ ref }: Pick<Edit, 'ref'>): boolean =>
    estate.at(ref) ? unread.spoils(ref) : unread.mayHide(ref);
  const restored = held.flatMap(({ undo }) =>
    undo.filter((edit, at) => !isUnknown(edit) && (at === 0 || !estate.at(edit.ref))),
  );
  const back = [...new Map([...edits, ...restored.map((edit) => [refId(edit.ref), edit] as const)]).values()];
  const edited = new Set(back.map(({ ref }) => ref.type));
  const types = platform.objectTypes.filter(({ name }) => edited.has(name));
  const differences = differencesBetween(estate.edited(back), estate, types);

  const wholeUndoOf = wholeUndos(differences);
  const byHand = differences
    .filter((one) => heldBefore.has(idOf(one)) || isByHand(one, entries.get(idOf(one))))
    .map((one) => ({ ...one, undo: wholeUndoOf(one) }));
  const effects = netEffectsOf(byHand, laterEstateOf(context));
  const shownByDrift = openedByDrift(drifts);

  const result = { drafts: [] as Draft[], held: held.filter(isUnknown) };
  for (const [difference, effect] of effects) {
    const object = (difference.after ?? difference.before) as LiveObject;
    const [known, entry] = [heldBefore.get(refId(object)), entries.get(refId(object))];
    const own: OwnFinding = known?.own ??
      entry?.stray ?? { id: findingId(target, 'unmanaged', undefined, refId(object)) };
    const isOpen = letsMoreThrough(effect) && (!!known || !shownByDrift(difference, effect));
    // A hand-made deny may be someone's incident response, so even its harmless loss is said, once.
    const isLostDeny =
      !difference.after &&
      !entry?.owner &&
      known?.held !== 'reported' &&
      deniesLostBy(effect.patch, context).length > 0;
    if (!isOpen && !isLostDeny) continue;
    result.drafts.push(draftEdit(difference, effect, own, context, describer));
    const ref = { type: object.type, key: object.key };
    result.held.push({ ref, own, undo: [...difference.undo], held: known?.held ?? 'noticed' });
  }
  return result;
}

function idOf({ before, after }: Difference): string {
  return refId((after ?? before) as LiveObject);
}

/** Drift and a new hand-made rule have findings of their own, which will do if they show as much as the change opened. */
function openedByDrift(drifts: readonly DriftDraft[]): (difference: Difference, effect: TrafficEffect) => boolean {
  const shown = new Map<string, TrafficEffect>();
  const showsEdits = new Set<string>();
  for (const { drift, effect, standsFor } of drifts) {
    if (!effect || !letsMoreThrough(effect)) continue;
    for (const ref of [...drift.undo.map((edit) => edit.ref), ...(standsFor ?? [])]) {
      shown.set(refId(ref), effect);
      if (drift.expected || standsFor) showsEdits.add(refId(ref));
    }
  }
  return (difference, effect) => {
    const own = shown.get(idOf(difference));
    const isAnswerable = !difference.before || showsEdits.has(idOf(difference));
    return isAnswerable && !!own && (own.opensFromOutside || !effect.opensFromOutside);
  };
}
