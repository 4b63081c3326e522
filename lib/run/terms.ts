import { cached } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import { describeError } from '../errors.ts';
import type { History } from '../history/formats.ts';
import { readHistory } from '../history/history-file.ts';
import { storedEstate } from '../history/stored-estate.ts';
import { withRecords } from '../history/waiver-records.ts';
import type { Terms } from '../judge/judge-target.ts';
import { NO_MEMORY, type Past } from '../judge/recall/memory.ts';
import { StateFilter } from '../judge/state-filter.ts';
import { loadPolicies } from '../policy/load.ts';
import type { Store } from '../storage/store.ts';
import { loadWaivers } from '../waivers/load.ts';
import type { Waiver } from '../waivers/schema.ts';

interface Shared {
  waivers: readonly Waiver[];
  /** `null` when the history could not be read. */
  stored?: { store: Store; history: History } | null;
}

/** The targets of one run share one read of the waivers and the history. */
const shared = new WeakMap<RunContext, Promise<Shared>>();

/** Loads what a target is judged by. Waivers or a history that cannot be read are reported when the run finishes. */
export async function loadTerms(context: RunContext, target: Target, { withPast = true } = {}): Promise<Terms> {
  const { config, request } = context;
  const { waivers, stored } = await cached(shared, context, () => loadShared(context));
  return {
    config,
    target,
    filter: new StateFilter(context),
    teams: request.teams?.length ? request.teams : undefined,
    policies: await loadPolicies(config),
    waivers,
    past: withPast ? stored && (await pastOf(target, stored.store, stored.history)) : undefined,
    plan: request.plan,
    now: context.now(),
  };
}

async function loadShared({ config, openStore }: RunContext): Promise<Shared> {
  const waivers = await loadWaivers(config, openStore).catch(() => []);
  if (!config.reports) return { waivers };
  try {
    const store = await openStore(config.reports, config.folder);
    const history = await readHistory(store);
    return { waivers: withRecords(waivers, history), stored: { store, history } };
  } catch {
    return { waivers, stored: null };
  }
}

async function pastOf({ name, kind }: Target, store: Store, history: History): Promise<Past> {
  const memory = history.memories.find(({ target }) => target === name) ?? NO_MEMORY;
  const findings = new Map(history.findings.flatMap((entry) => (entry.target === name ? [[entry.id, entry]] : [])));
  if (!memory.lastRun) return { memory, findings };
  try {
    const estate = await storedEstate(store, memory.lastRun, name);
    if (estate?.kind === kind) return { memory, findings, estate };
    // Said once: this run's estate then takes its place.
    const problem = `The estate of run ${memory.lastRun} is no longer stored, so what was changed by hand since then is not known. Keep "keepDays" longer than the time between runs.`;
    return { memory: { ...memory, lastRun: undefined }, findings, problem };
  } catch (error) {
    return { memory, findings, problem: describeError(error) };
  }
}
