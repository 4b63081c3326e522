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
import type { ByHand } from './by-hand.ts';
import { deniesLostBy, draftEdit, letsMoreThrough } from './edit-finding.ts';
import type { SinceLastRun } from './estate-record.ts';
import { maskedEdits } from './masked-edits.ts';
import type { HeldEdit } from './memory.ts';

interface Tonight {
  context: JudgeContext;
  describer: Describer;
  since: SinceLastRun;
  byHand: ByHand;
  /** The drifts that let traffic in, less those that were accepted by a waiver before tonight's edits. */
  reported: readonly DriftDraft[];
  /** The drifts that bear on a firewall, and that no waiver covers. */
  unwaived: readonly DriftDraft[];
}

/**
 * Finds the changes by hand that opened traffic, and that no drift answers for. Each is compared with its object as it
 * was before the change, night after night, until the traffic closes.
 */
export function recallEdits(held: readonly HeldEdit[], tonight: Tonight): { drafts: Draft[]; held: HeldEdit[] } {
  const { context, describer, since } = tonight;
  const heldBefore = new Map(held.map((edit) => [refId(edit.ref), edit]));
  const isShownByDrift = shownBy(tonight.reported);
  const result = { drafts: [] as Draft[], held: held.filter((edit) => isUnread(edit, context)) };

  for (const [edit, effect] of effectsOfEdits(editsSince(heldBefore, tonight), heldBefore, tonight)) {
    const { type, key } = objectOf(edit);
    const [known, entry] = [heldBefore.get(idOf(edit)), since.entries.get(idOf(edit))];
    const own = known?.own ?? entry?.stray ?? { id: findingId(context.target, 'unmanaged', undefined, idOf(edit)) };
    const isOpen = letsMoreThrough(effect) && (!!known || !isShownByDrift(edit, effect));
    // A hand-made deny may be someone's incident response, so even its harmless loss is said, once.
    const isLostDeny =
      !edit.after && !entry?.owner && known?.held !== 'reported' && deniesLostBy(effect.patch, context).length > 0;
    // Nobody put it right, so its traffic closed for another reason: the VM that it exposed may only be away.
    const isWaiting = !!known && !!edit.after && (!since.entries.has(idOf(edit)) || !!effect.opensWith);

    if (isOpen || isLostDeny) result.drafts.push(draftEdit(edit, effect, own, context, describer));
    if (isOpen || isLostDeny || isWaiting) {
      result.held.push({ ref: { type, key }, own, undo: [...edit.undo], held: known?.held ?? 'noticed' });
    }
  }
  return result;
}

/** The changes by hand since the last run, and the earlier ones that are held. */
function editsSince(held: ReadonlyMap<string, HeldEdit>, { context, since, byHand }: Tonight): Difference[] {
  const { estate, platform } = context;
  const back = new Map(since.edits);
  for (const [own, ...named] of [...held.values()].map(({ undo }) => undo)) {
    // What a deleted rule named is put back with it only for as long as that is gone too.
    for (const edit of [own, ...named.filter(({ ref }) => !estate.at(ref))]) {
      if (edit && !isUnread(edit, context)) back.set(refId(edit.ref), edit);
    }
  }
  const changedTypes = new Set([...back.values()].map(({ ref }) => ref.type));
  const types = platform.objectTypes.filter(({ name }) => changedTypes.has(name));
  // What was seen to move on an earlier night is still the one that moved.
  const wasWritten = (object: LiveObject): boolean => held.has(refId(object)) || since.wasApplied(object);
  const differences = differencesBetween(estate.edited([...back.values()]), estate, types, wasWritten);

  const wholeUndoOf = wholeUndos(differences);
  return differences
    .flatMap((difference) => (held.has(idOf(difference)) ? difference : (byHand.partOf(difference) ?? [])))
    .map((edit) => ({ ...edit, undo: wholeUndoOf(edit) }));
}

function effectsOfEdits(
  edits: readonly Difference[],
  held: ReadonlyMap<string, HeldEdit>,
  { context, unwaived }: Tonight,
): Map<Difference, TrafficEffect> {
  const later = laterEstateOf(context);
  const effects = netEffectsOf(edits, later);
  // What was deleted tonight may have let the same traffic in. That does not excuse an older edit.
  const older = edits.filter((edit) => held.has(idOf(edit)));
  for (const [edit, effect] of older.length < edits.length ? netEffectsOf(older, later) : []) {
    if (letsMoreThrough(effect)) effects.set(edit, effect);
  }
  const opening = new Set([...effects].flatMap(([edit, effect]) => (letsMoreThrough(effect) ? edit : [])));
  // A drift with no flows counts too: it and an edit may each hide the other.
  const mayOpen = unwaived.filter(({ effect }) => effect && (letsMoreThrough(effect) || effect.flows.length === 0));
  const undoOpen = [...mayOpen.map(({ drift }) => drift), ...opening].flatMap(({ undo }) => undo);
  // A new object and a drift stay in the report anyway, and are rated anew each night.
  const isReportedAnyway = ({ before, after }: Difference): boolean =>
    !before || (!!after && context.comparison.hasDrifted(after));
  const undone = new Set(undoOpen.map(({ ref }) => refId(ref)));
  const quiet = [...effects.keys()].filter((edit) => !undone.has(idOf(edit)) && !isReportedAnyway(edit));
  return new Map([...effects, ...maskedEdits(quiet, undoOpen, later)]);
}

/** Drift and a new hand-made rule have findings of their own, which will do if they show as much as the edit opened. */
function shownBy(drifts: readonly DriftDraft[]): (edit: Difference, effect: TrafficEffect) => boolean {
  const byObject = new Map<string, DriftDraft>();
  for (const draft of drifts) {
    const refs = [...draft.drift.undo.map(({ ref }) => ref), ...(draft.standsFor ?? [])];
    for (const ref of refs) byObject.set(refId(ref), draft);
  }
  return (edit, { opensFromOutside }) => {
    const draft = byObject.get(idOf(edit));
    if (!draft) return false;
    // An `unmanaged` finding says that a rule is there, but not what was changed in it.
    const tellsOfIt = !edit.before || !!draft.drift.expected || !!draft.standsFor;
    return tellsOfIt && (!opensFromOutside || !!draft.effect?.opensFromOutside);
  };
}

function isUnread({ ref }: Pick<Edit, 'ref'>, { estate, unread }: JudgeContext): boolean {
  return estate.at(ref) ? unread.spoils(ref) : unread.mayHide(ref);
}

function objectOf({ before, after }: Difference): LiveObject {
  return (after ?? before) as LiveObject;
}

function idOf(difference: Difference): string {
  return refId(objectOf(difference));
}
