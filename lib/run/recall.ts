import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import type { Finding } from '../findings/schema.ts';
import type { History } from '../history/formats.ts';
import { readHistory } from '../history/history-file.ts';
import { recallDenies } from '../judge/recall/deleted-denies.ts';
import type { Memory, Seen } from '../judge/recall/memory.ts';
import { recallDrifts } from '../judge/recall/recorded-drift.ts';
import { openStore } from '../storage/open.ts';

const NO_MEMORY: Memory = { drifts: [], denies: [], parts: [] };

/** The targets of one run share one read of the history. */
const histories = new WeakMap<RunContext, Promise<History | undefined>>();

/**
 * Finds what left the comparison without being cured: drift that state has since recorded, and hand-made denies that
 * were deleted. `memory` is what the next run needs to do the same.
 */
export async function recall(
  context: RunContext,
  { name }: Target,
  seen: Seen,
): Promise<{ findings: Finding[]; memory?: Memory | null }> {
  const { reports, folder } = context.config;
  if (!reports) return { findings: [] };
  // A history that cannot be read is reported once, when the run finishes.
  const reading =
    histories.get(context) ??
    openStore(reports, folder)
      .then(readHistory)
      .catch(() => undefined);
  histories.set(context, reading);
  const history = await reading;
  if (!history) return { findings: [], memory: null };

  const before = history.memories.find(({ target }) => target === name) ?? NO_MEMORY;
  const { findings: recorded, drifts } = recallDrifts(before.drifts, seen);
  const { findings: deleted, denies, parts } = recallDenies(name, before, seen);
  return { findings: [...recorded, ...deleted], memory: { drifts, denies, parts } };
}
