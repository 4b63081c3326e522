import type { Target } from '../config/schema.ts';
import type { Drift } from '../drift/types.ts';
import type { Estate } from '../estate/estate.ts';
import type { ObjectRef } from '../estate/form.ts';
import type { FirewallEngine } from '../firewall/engine.ts';
import type { FirewallModel } from '../firewall/model.ts';
import type { Platform } from '../platforms/platform.ts';
import type { Finding } from '../report/schema.ts';
import type { RunContext } from '../run/types.ts';
import type { ResourceInstance } from '../state/types.ts';
import { openStore } from '../storage/store.ts';
import { recallDenies } from './deleted-denies.ts';
import type { History, Memory } from './formats.ts';
import { readHistory } from './history-file.ts';
import { recallDrifts } from './recorded-drift.ts';

/** What a run found on one target. */
export interface Seen {
  judged: readonly { finding: Finding; drift: Drift }[];
  estate: Estate;
  platform: Platform;
  /** False when a failed read leaves the object, or its absence, unknown. */
  isRead(ref: ObjectRef): boolean;
  instances: readonly ResourceInstance[];
  /** False when a state could not be read, so that a resource's absence from `instances` proves nothing. */
  hasAllStates: boolean;
  model?: FirewallModel;
  firewall?: FirewallEngine;
}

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
