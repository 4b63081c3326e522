import { isDeepStrictEqual } from 'node:util';
import { changesBetween } from '../../difference/changes.ts';
import { effectOf, type TrafficEffect } from '../../difference/traffic.ts';
import type { Difference } from '../../difference/types.ts';
import type { Drift } from '../../drift/types.ts';
import type { LiveObject } from '../../estate/form.ts';
import { type JudgeContext, laterEstateOf } from '../context.ts';
import { letsMoreThrough } from './edit-finding.ts';
import type { RememberedDrift } from './memory.ts';

export interface StillOpen {
  difference: Difference;
  effect: TrafficEffect;
}

/** The traffic that a drift of an earlier run opened and that is still open, whatever state says now. */
export function stillOpen(
  { ref, opened, marks }: RememberedDrift,
  current: readonly Drift[],
  context: JudgeContext,
): StillOpen | undefined {
  const type = context.platform.objectTypes.find(({ name }) => name === ref.type);
  if (!opened || !type) return undefined;
  const { undo, fields, drifted } = opened;
  const after = context.estate.at(ref);
  const hasMoved = marks.some(({ of }) => of === 'order') || fields.includes('sequence_number');

  /** Only what had drifted is put back, since Terraform may have changed the rest on purpose. */
  const since = (earlier: LiveObject | undefined): Difference => {
    const values = Object.fromEntries(fields.map((field) => [field, earlier?.form[field] ?? null]));
    const position = hasMoved ? earlier?.position : after?.position;
    const before = earlier && after ? { ...after, position, form: { ...after.form, ...values } } : earlier;
    const changes = before && after ? changesBetween(before.form, after.form, '') : [];
    const named = undo.slice(1).filter((edit) => !context.estate.at(edit.ref));
    return { type, before, after, changes, undo: [{ ref, object: before }, ...named] };
  };
  const difference = since(undo[0]?.object);
  const { before } = difference;
  const isBack = !drifted && !!after;
  const isGoneAgain = !before && !after;
  if (isBack || isGoneAgain) return undefined;
  if (current.some((drift) => expectsTheSame(drift, before, fields))) return undefined;

  const later = laterEstateOf(context);
  const effect = effectOf(difference, later);
  if (!effect || !letsMoreThrough(effect)) return undefined;
  const redrifted = new Set(current.flatMap(({ changes }) => changes.map(({ field }) => field)));
  const untold = difference.changes.filter(({ field }) => !redrifted.has(field));
  const sinceDrift = before && drifted && effectOf(since(drifted), later);
  return sinceDrift && isOtherTraffic(effect, sinceDrift)
    ? undefined
    : { difference: untold.length > 0 ? { ...difference, changes: untold } : difference, effect };
}

/** State still asks for what it did, so today's drift is the same finding. */
function expectsTheSame({ instance, expected }: Drift, before: LiveObject | undefined, fields: string[]): boolean {
  if (!expected || !before) return !expected && !before;
  return !!instance && fields.every((field) => isDeepStrictEqual(expected.form[field], before.form[field]));
}

/** A group of A drifted to A and X, and an apply then made it A and B. X is closed, and B is Terraform's doing. */
function isOtherTraffic(sinceState: TrafficEffect, sinceDrift: TrafficEffect): boolean {
  const isNewSinceDrift = (flow: unknown): boolean => sinceDrift.flows.some((other) => isDeepStrictEqual(flow, other));
  const opened = sinceState.flows.filter(({ effect }) => effect !== 'closed');
  return (
    sinceDrift.flows.some(({ effect }) => effect === 'closed') && opened.length > 0 && opened.every(isNewSinceDrift)
  );
}
