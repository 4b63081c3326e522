import type { Change } from '../difference/types.ts';
import { refId } from '../estate/form.ts';
import { stringsIn } from '../json.ts';
import type { Drift } from './types.ts';

/** Points each drift that only follows from a missing object at that object, whose undo then includes it. */
export function linkCauses(drifts: readonly Drift[]): void {
  const missing = new Map<string, Drift>();
  for (const drift of drifts) {
    if (drift.kind === 'missing' && drift.expected) missing.set(refId(drift.expected), drift);
  }
  if (missing.size === 0) return;
  const direct = new Map(drifts.map((drift) => [drift, directCause(drift, missing)]));
  // A reference cannot be put back without the object that it names.
  for (const drift of drifts.filter((each) => !direct.get(each))) {
    const lost = drift.changes.flatMap((change) => lostReferences(drift, change, missing));
    drift.undo.push(...lost.flatMap((each) => each?.undo ?? []));
  }
  for (const drift of drifts) {
    const chain = new Set([drift]);
    for (const link of chain) chain.add(direct.get(link) ?? link);
    const root = [...chain].at(-1);
    if (!root || root === drift || direct.get(root)) continue;
    drift.cause = root;
    root.undo.push(...drift.undo);
  }
  restoreWhatUndosName(drifts, [...missing.values()]);
}

/** A rule put back without the deleted service that it names would match anything, so its undo restores that too. */
function restoreWhatUndosName(drifts: readonly Drift[], missing: readonly Drift[]): void {
  const restorers = new Map(missing.map(({ expected, undo }) => [expected?.key, undo.slice(0, 1)]));
  for (const { live, undo } of drifts) {
    const seen = new Set([...stringsIn(live?.form), ...undo.map(({ ref }) => ref.key)]);
    for (const { object } of undo) {
      for (const key of stringsIn(object?.form)) {
        if (!seen.has(key)) undo.push(...(restorers.get(key) ?? []));
        seen.add(key);
      }
    }
  }
}

function directCause(drift: Drift, missing: ReadonlyMap<string, Drift>): Drift | undefined {
  if (drift.kind === 'missing') return drift.expected?.parent && missing.get(refId(drift.expected.parent));
  const causes = drift.changes.flatMap((change) => {
    const lost = gainsNothing(change) ? lostReferences(drift, change, missing) : [];
    return lost.length > 0 ? lost : [undefined];
  });
  return causes.includes(undefined) ? undefined : causes[0];
}

function gainsNothing(change: Change): boolean {
  const expected = new Set(stringsIn(change.expected));
  return stringsIn(change.actual).every((key) => !key || expected.has(key));
}

/** For each reference that a change lost, the drift of its object if that is missing. */
function lostReferences({ type }: Drift, change: Change, missing: ReadonlyMap<string, Drift>): (Drift | undefined)[] {
  const targets = type.fields[change.field ?? '']?.refersTo;
  if (!targets) return [];
  const actual = new Set(stringsIn(change.actual).filter(Boolean));
  return stringsIn(change.expected)
    .filter((key) => !actual.has(key))
    .map((key) => targets.map((target) => missing.get(refId({ type: target, key }))).find(Boolean));
}
