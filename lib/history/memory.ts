import type { Finding } from '../findings/schema.ts';
import type { RememberedDeny, RememberedDrift } from '../judge/recall/memory.ts';
import { deletedDenyId } from '../judge/recall/memory.ts';
import type { TargetResult } from '../judge/result.ts';
import type { History } from './formats.ts';
import { isOvertaken } from './overtaken.ts';
import type { Observed } from './run-coverage.ts';

/** The findings that went away only because a hand-made deny was deleted. */
export function replacedIds(results: readonly TargetResult[]): Set<string> {
  const denies = results.flatMap(({ memory }) => memory?.denies ?? []);
  return new Set(denies.flatMap(({ held, finding }) => (held ? finding.id : [])));
}

/** Each target's memory after a run. A target that could not be read keeps the one that it had. */
export function settleMemories(
  before: History['memories'],
  { report: { run, findings }, results, hasWaivers }: Observed,
): History['memories'] {
  const memories = new Map(before.map((memory) => [memory.target, memory]));
  const reported = new Map(hasWaivers ? findings.map((finding) => [finding.id, finding]) : []);
  for (const { target, memory } of results) {
    const { name } = target;
    if (!memory || isOvertaken(run, memories.get(name)?.at)) continue;
    memories.set(name, {
      target: name,
      at: run.startedAt,
      drifts: memory.drifts.flatMap((drift) => settle(drift, reported.get(drift.finding.id))),
      denies: memory.denies.flatMap((deny) => settle(deny, reported.get(deletedDenyId(name, deny)))),
      parts: memory.parts,
    });
  }
  return [...memories.values()];
}

/**
 * A waiver accepts a held finding only after a report has shown it unwaived. An older one was written for the drift
 * itself, and a refresh must not make a passing exception permanent.
 */
function settle<T extends RememberedDrift | RememberedDeny>(item: T, finding: Finding | undefined): T[] {
  if (!item.held || !finding) return [item];
  if (finding.waived) return item.held === 'reported' ? [] : [item];
  return [{ ...item, held: 'reported' }];
}
