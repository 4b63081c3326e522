import { refId, stringsIn } from '../estate/form.ts';
import type { Change, Drift } from './types.ts';

/** Points each drift that only follows from a missing object at that object, whose undo then includes it. */
export function linkCauses(drifts: readonly Drift[]): void {
  const missing = new Map<string, Drift>();
  for (const drift of drifts) {
    if (drift.kind === 'missing' && drift.expected) missing.set(refId(drift.expected), drift);
  }
  if (missing.size === 0) return;
  const direct = new Map(drifts.map((drift) => [drift, directCause(drift, missing)]));
  for (const drift of drifts) {
    const chain = new Set([drift]);
    for (const link of chain) chain.add(direct.get(link) ?? link);
    const root = [...chain].at(-1);
    if (!root || root === drift || direct.get(root)) continue;
    drift.cause = root;
    root.undo.push(...drift.undo);
  }
}

function directCause(drift: Drift, missing: ReadonlyMap<string, Drift>): Drift | undefined {
  if (drift.kind === 'missing') return drift.expected?.parent && missing.get(refId(drift.expected.parent));
  const causes = drift.changes.map((change) => lostReference(drift, change, missing));
  return causes.includes(undefined) ? undefined : causes[0];
}

function lostReference({ type }: Drift, change: Change, missing: ReadonlyMap<string, Drift>): Drift | undefined {
  const targets = type.fields[change.field ?? '']?.refersTo;
  if (!targets) return undefined;
  const expected = new Set(stringsIn(change.expected));
  const actual = new Set(stringsIn(change.actual).filter(Boolean));
  if ([...actual].some((key) => !expected.has(key))) return undefined;
  const lost = [...expected]
    .filter((key) => !actual.has(key))
    .map((key) => targets.map((target) => missing.get(refId({ type: target, key }))).find(Boolean));
  return lost.includes(undefined) ? undefined : lost[0];
}
