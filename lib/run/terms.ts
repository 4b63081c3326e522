import { cached } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import type { History } from '../history/formats.ts';
import { readHistory } from '../history/history-file.ts';
import type { Terms } from '../judge/judge-target.ts';
import { StateFilter } from '../judge/state-filter.ts';
import { loadPolicies } from '../policy/load.ts';
import { loadWaivers } from '../waivers/load.ts';

/** The targets of one run share one read of the history. */
const histories = new WeakMap<RunContext, Promise<History | undefined>>();

/** Loads what a target is judged by. Waivers or a history that cannot be read are reported when the run finishes. */
export async function loadTerms(context: RunContext, target: Target): Promise<Terms> {
  const { config, request, openStore } = context;
  return {
    config,
    target,
    filter: new StateFilter(context),
    policies: await loadPolicies(config),
    waivers: await loadWaivers(config, openStore).catch(() => []),
    memory: await memoryOf(context, target),
    plan: request.plan,
    now: context.now(),
  };
}

async function memoryOf(context: RunContext, { name }: Target): Promise<Terms['memory']> {
  const { reports, folder } = context.config;
  if (!reports) return undefined;
  const history = await cached(histories, context, () =>
    context
      .openStore(reports, folder)
      .then(readHistory)
      .catch(() => undefined),
  );
  return history
    ? (history.memories.find(({ target }) => target === name) ?? { drifts: [], denies: [], parts: [] })
    : null;
}
