import type { Finding } from '../findings/schema.ts';
import { editId } from '../judge/recall/edit-finding.ts';
import type { RememberedDrift } from '../judge/recall/memory.ts';
import type { History } from './formats.ts';
import { isOvertaken } from './overtaken.ts';
import type { Observed } from './run-coverage.ts';

type Held = Pick<RememberedDrift, 'held'>;

/**
 * Each target's memory after a run, and the ids of the held findings that a waiver has now accepted for good. A target
 * that could not be read keeps the memory that it had.
 */
export function settleMemories(
  history: History,
  { report: { run, findings }, results, waivers }: Observed,
  storedEstates: ReadonlySet<string>,
): { memories: History['memories']; accepted: Set<string> } {
  const memories = new Map(history.memories.map((memory) => [memory.target, memory]));
  const reported = new Map(waivers ? findings.map((finding) => [finding.id, finding]) : []);
  const lastDigests = new Map(history.findings.map(({ id, digest }) => [id, digest]));
  const accepted = new Set<string>();
  const settle = <T extends Held>(item: T, id: string): T[] => {
    const finding = reported.get(id);
    if (!item.held || !finding) return [item];
    const held = stageAfter(item, finding, lastDigests.get(id));
    if (!held) accepted.add(id);
    return held ? [{ ...item, held }] : [];
  };

  for (const { target, recalled } of results) {
    const { name } = target;
    if (!recalled || isOvertaken(run, memories.get(name)?.at)) continue;
    const { memory, isSettled } = recalled;
    memories.set(name, {
      ...memory,
      target: name,
      at: run.startedAt,
      lastRun: storedEstates.has(name) && (isSettled || !memory.lastRun) ? run.id : memory.lastRun,
      drifts: memory.drifts.flatMap((drift) => settle(drift, drift.finding.id)),
      edits: memory.edits.flatMap((edit) => settle(edit, editId(name, edit.own))),
      denies: memory.denies.flatMap((deny) => settle(deny, editId(name, deny.finding))),
    });
  }
  return { memories: [...memories.values()], accepted };
}

/**
 * Waiving a held finding accepts it for good, but only as a report has shown it unwaived. Otherwise a week's waiver for
 * some drift would become permanent as soon as someone refreshed the state, and a waiver would accept a second edit
 * that its author never saw.
 */
function stageAfter({ held }: Held, { waived, digest }: Finding, lastDigest: string | undefined): Held['held'] {
  if (!waived) return 'reported';
  return held === 'reported' && digest === lastDigest ? undefined : 'noticed';
}
