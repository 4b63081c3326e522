import type { Finding } from '../../findings/schema.ts';
import type { Compared } from '../compare-target.ts';
import type { JudgeContext } from '../context.ts';
import type { Draft } from '../finding.ts';
import { recallDenies } from './deleted-denies.ts';
import type { Memory, Seen } from './memory.ts';
import { recallDrifts } from './recorded-drift.ts';

/** Finds what left the comparison without being cured. `memory` is what the next run needs to do the same. */
export function recall(
  before: Memory,
  judged: Seen['judged'],
  { target, estate, platform, unread, firewall }: JudgeContext,
  { instances, hasAllStates, problems }: Compared,
): { drafts: Draft[]; memory: Memory } {
  // A state with a resource that could not be compared counts as unread.
  const uncompared = new Set(problems.flatMap(({ states }) => states ?? []));
  const seen: Seen = {
    judged,
    estate,
    platform,
    isRead: (ref) => !unread.mayHide(ref),
    instances: instances.filter(({ state }) => !uncompared.has(state)),
    hasAllStates: hasAllStates && uncompared.size === 0,
    model: firewall?.translation.model,
    firewall: firewall?.engine,
  };
  const { findings: recorded, drifts } = recallDrifts(before.drifts, seen);
  const { findings: deleted, denies, parts } = recallDenies(target, before, seen);
  const draftOf = (held: Finding): Draft => ({ ...held, owner: held, states: held.state ? [held.state] : [] });
  return { drafts: [...recorded, ...deleted].map(draftOf), memory: { drifts, denies, parts } };
}
