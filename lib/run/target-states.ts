import { unique } from '../collections.ts';
import { kindOfResource } from '../config/kinds.ts';
import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import { DriftwallError } from '../errors.ts';
import type { StateFilter } from '../judge/state-filter.ts';
import { readStates } from '../state/read-states.ts';
import type { ResourceInstance, State, StateProblem } from '../state/types.ts';
import { listSome } from '../text.ts';
import { type LiveTarget, readTarget } from './read-target.ts';

const MOST_ATTEMPTS = 3;

/** A target's states and its platform, read at one time. */
export interface Sides {
  live: LiveTarget;
  states: readonly State[];
  stateProblems: readonly StateProblem[];
  gate: StateFilter;
}

interface Reading {
  /** The states that stood still while the platform was read. */
  states: State[];
  problems: StateProblem[];
  /** What `readTarget` gave or threw. */
  live: PromiseSettledResult<LiveTarget>;
}

/** Reads the states and then the platform, again if an apply came between: the two would not match. */
export async function readBothSides(
  context: RunContext,
  target: Target,
  gate: StateFilter,
  attempt = 1,
): Promise<Reading> {
  context.onProgress?.(target.name, 'reading states');
  const { states, problems, changedSinceRead } = await readStates(target.states, {
    folder: context.config.folder,
    environment: context.environment,
    deadline: context.deadline,
    keep: (type) => kindOfResource(type) === target.kind,
  });
  const [live] = await Promise.allSettled([readTarget(context, target, instancesFor(target, states))]);
  const changed = live.status === 'fulfilled' ? await changedSinceRead() : [];
  if (attempt < MOST_ATTEMPTS && !context.deadline?.aborted && changed.some(({ state }) => gate.includes(state))) {
    return readBothSides(context, target, gate, attempt + 1);
  }
  const stale = new Set(changed.map(({ state }) => state));
  const steady = states.filter(({ uri }) => !stale.has(uri));
  return { states: steady, problems: [...problems, ...changed], live };
}

export function instancesFor({ provider }: Target, states: readonly State[]): ResourceInstance[] {
  const all = states.flatMap(({ instances }) => instances);
  const own = provider ? all.filter((instance) => instance.provider === provider) : all;
  if (own.length > 0 || all.length === 0) return own;
  const providers = unique(all.map((instance) => instance.provider));
  throw new DriftwallError(`No resource uses the provider ${provider}. Set "provider" to ${listSome(providers, 5)}.`);
}
