import type { Finding } from '../findings/schema.ts';
import { editId } from '../judge/recall/edit-finding.ts';
import type { RememberedDrift } from '../judge/recall/memory.ts';
import type { History } from './formats.ts';
import { isOvertaken } from './overtaken.ts';
import type { Observed } from './run-coverage.ts';

/** Each target's memory after a run. A target that could not be read keeps the one that it had. */
export function settleMemories(
  before: History['memories'],
  { report: { run, findings }, results, waivers }: Observed,
  storedEstates: ReadonlySet<string>,
): History['memories'] {
  const memories = new Map(before.map((memory) => [memory.target, memory]));
  const reported = new Map(waivers ? findings.map((finding) => [finding.id, finding]) : []);
  for (const { target, recalled } of results) {
    const { name } = target;
    if (!recalled || isOvertaken(run, memories.get(name)?.at)) continue;
    const { memory, isSettled } = recalled;
    memories.set(name, {
      ...memory,
      target: name,
      at: run.startedAt,
      lastRun: storedEstates.has(name) && (isSettled || !memory.lastRun) ? run.id : memory.lastRun,
      drifts: memory.drifts.flatMap((drift) => settle(drift, reported.get(drift.finding.id))),
      edits: memory.edits.flatMap((edit) => settle(edit, reported.get(editId(name, edit.own)))),
      denies: memory.denies.flatMap((deny) => settle(deny, reported.get(editId(name, deny.finding)))),
    });
  }
  return [...memories.values()];
}

/**
 * Waiving a held finding accepts it for good, but only once a report has shown it unwaived. Otherwise a week's waiver
 * for some drift would become permanent as soon as someone refreshed the state.
 */
function settle<T extends Pick<RememberedDrift, 'held'>>(item: T, finding: Finding | undefined): T[] {
  if (!item.held || !finding) return [item];
  if (finding.waived) return item.held === 'reported' ? [] : [item];
  return [{ ...item, held: 'reported' }];
}
