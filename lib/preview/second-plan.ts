// A set that names one new object is unknown as a whole. So Terraform is asked again, with a state in which the new
// objects have ids already, and evaluates the same configuration. This file has the reasoning, and runs nothing.
import { isDeepStrictEqual } from 'node:util';
import { kindOfResource } from '../config/kinds.ts';
import { canonical, isRecord, isUnset, stringsIn } from '../json.ts';
import type { Plan, PlannedChange } from '../state/plan-changes.ts';
import type { PlanFile } from '../state/plan-file.ts';
import type { Seed } from '../state/plan-state.ts';
import { HOLES, isHole, markedPaths, type Path, pathsTo, valueAt, withValuesAt } from '../state/plan-values.ts';
import { identified, isMade, type Platforms, standInId } from './identify.ts';

/** One way to number the new objects. */
export interface Trial {
  seeds: Seed[];
  /** Turns this trial's ids, wherever they occur in a text, into the preview's own. */
  restore(text: string): string;
}

/** Whether the configuration sets something in it from what the apply makes. */
export function hasUnknown({ after }: PlannedChange): boolean {
  return pathsTo(after, (value) => value === HOLES.unknown).length > 0;
}

/**
 * Real ids are random, and rules made from a set of paths follow their order. So there are two trials, in which the new
 * ids sort first and last, and only what both agree on counts. Where authors chose every id, one is enough.
 */
export function trialsFor(plan: Plan, platforms: Platforms): Trial[] {
  const { length } = plan.changes;
  const numbered = (start: string, number: number): string => `${start}-${`${number}`.padStart(8, '0')}-planned`;
  const namings = [
    (index: number) => numbered('00000000', index),
    (index: number) => numbered('zzzzzzzz', length - index),
  ];
  const [first, last] = namings.map((idAt): Trial => {
    const ids = new Map(plan.changes.map((change, index) => [idAt(index), standInId(change, index)]));
    const { changes } = identified(plan, platforms, (_, index) => idAt(index));
    return {
      seeds: changes.filter(isMade).flatMap((change) => seedOf(change, platforms) ?? []),
      restore: (text) => text.replace(/[0z]{8}-\d{8}-planned/g, (id) => ids.get(id) ?? id),
    };
  }) as [Trial, Trial];
  if (first.seeds.length === 0) return [];
  return isDeepStrictEqual(first.seeds, last.seeds) ? [first] : [first, last];
}

function seedOf({ address, type, after = {} }: PlannedChange, platforms: Platforms): Seed | undefined {
  const known = withValuesAt(after, pathsTo(after, isHole), () => null);
  const attributes = platforms.get(kindOfResource(type))?.planning?.pending?.(type, known);
  return attributes?.id ? { address, attributes } : undefined;
}

/** Fills the plan's holes with what every trial's second plan says of them, and takes nothing else from those. */
export function filledFrom(plan: Plan, answers: readonly { second: PlanFile; restore: Trial['restore'] }[]): Plan {
  const byAddress = answers.map(({ second }) => new Map(second.resource_changes?.map((each) => [each.address, each])));
  const changes = plan.changes.map((change) => {
    const seconds = byAddress.map((resources) => resources.get(change.address)?.change);
    const [one, ...others] = seconds.map((second, index) => {
      if (!isRecord(second?.after)) return undefined;
      const after = withValuesAt(second.after, markedPaths(second.after_unknown), () => HOLES.unknown);
      return merged(change.after, JSON.parse(answers[index]?.restore(JSON.stringify(after)) ?? ''));
    });
    if (!isRecord(one) || !others.every(isRecord)) return change;
    const isAgreed = (path: Path): boolean =>
      others.every((other) => unordered(valueAt(other, path)) === unordered(valueAt(one, path)));
    const agreed = pathsTo(change.after, isHole).filter(isAgreed);
    const sensitive = markedPaths({ after: seconds[0]?.after_sensitive }).map((path) => [...path]);
    const after = withValuesAt(change.after, agreed, (path) => valueAt(one, path));
    return { ...change, after, sensitive: [...change.sensitive, ...sensitive] };
  });
  return { ...plan, changes };
}

/** Terraform sorts a set of strings, so two trials spell the same set in different orders. */
function unordered(value: unknown): string {
  const isSet = (inner: unknown): boolean => Array.isArray(inner) && inner.every((item) => typeof item === 'string');
  const paths = pathsTo({ value }, isSet);
  return canonical(withValuesAt({ value }, paths, (path) => stringsIn(valueAt({ value }, path)).sort()));
}

const MISMATCH = Symbol('mismatch');

/** `first` with its holes filled from `second`, unless they differ in what both know: then the checkout has changed. */
function merged(first: unknown, second: unknown): unknown {
  // A value that the seeds left empty is no answer, and nor is a set that has one.
  if (isHole(first)) return isHole(second) || [second].flat().some(isUnset) ? first : second;
  if (isUnset(first) || isUnset(second) || isHole(second)) return first;
  if (Array.isArray(first) && Array.isArray(second)) return mergedItems(first, second);
  if (!isRecord(first) || !isRecord(second)) return first === second ? first : MISMATCH;
  const entries = Object.entries(first).map(([key, value]) => [key, merged(value, second[key])]);
  return entries.some(([, value]) => value === MISMATCH) ? MISMATCH : Object.fromEntries(entries);
}

/** A list keeps its order. A set of blocks is sorted anew once its values are known. */
function mergedItems(first: readonly unknown[], second: readonly unknown[]): unknown {
  if (first.length !== second.length) return MISMATCH;
  const inOrder = first.map((item, index) => merged(item, second[index]));
  if (!inOrder.includes(MISMATCH)) return inOrder;
  const free = new Set(second.keys());
  const items = first.map((item) => {
    const match = [...free].find((index) => merged(item, second[index]) !== MISMATCH);
    return match !== undefined && free.delete(match) ? merged(item, second[match]) : MISMATCH;
  });
  return items.includes(MISMATCH) ? MISMATCH : items;
}
