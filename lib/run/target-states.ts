import { kindOfResource } from '../config/kinds.ts';
import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import type { ObjectRef } from '../estate/form.ts';
import type { Reading } from '../judge/reading.ts';
import { instancesFor, type LiveTarget } from '../judge/reading.ts';
import type { StateFilter } from '../judge/state-filter.ts';
import { readStates } from '../state/read-states.ts';
import type { ResourceInstance, State, StateProblem } from '../state/types.ts';
import { readTarget } from './read-target.ts';

const MOST_ATTEMPTS = 3;

interface BothSides {
  /** The states that stood still while the platform was read. */
  states: State[];
  stateProblems: StateProblem[];
  /** The others that could be read. */
  unsteady: State[];
  /** What `readTarget` gave or threw. */
  live: PromiseSettledResult<LiveTarget>;
}

/**
 * Reads the states and then the platform, again if an apply came between: the two would not match. What `planned`
 * names is read as if a state named it.
 */
export async function readBothSides(
  context: RunContext,
  target: Target,
  filter: StateFilter,
  objectsBehindFindings?: (reading: Reading) => readonly ObjectRef[],
  planned: readonly ResourceInstance[] = [],
  attempt = 1,
): Promise<BothSides> {
  context.onProgress?.(target.name, 'reading states');
  const read = await readStates(target.states, {
    readsLocked: true,
    folder: context.config.folder,
    environment: context.environment,
    deadline: context.deadline,
    keep: (type) => kindOfResource(type) === target.kind,
  });
  const { problems, locked, changedSinceRead } = read;
  // To a gate, another team's state still says what it owns, even in the middle of an apply.
  const isAnothers = ({ uri }: State): boolean => !filter.includes(uri);
  const states = [...read.states, ...locked.filter(isAnothers)];
  const rank =
    objectsBehindFindings &&
    ((live: LiveTarget) => objectsBehindFindings({ live, states, unsteady: locked, stateProblems: problems }));
  const instances = [...instancesFor(target, states), ...planned];
  const [live] = await Promise.allSettled([readTarget(context, target, instances, rank)]);
  const changed = live.status === 'fulfilled' ? await changedSinceRead() : [];
  if (attempt < MOST_ATTEMPTS && !context.deadline?.aborted && changed.some(({ state }) => filter.includes(state))) {
    return readBothSides(context, target, filter, objectsBehindFindings, planned, attempt + 1);
  }
  if (changed.length === 0) return { states, unsteady: locked, stateProblems: problems, live };
  const stale = new Set(changed.map(({ state }) => state));
  const steady = states.filter((state) => !stale.has(state.uri) || isAnothers(state));
  const unsteady = [...locked, ...states.filter(({ uri }) => stale.has(uri))];
  return { states: steady, unsteady, stateProblems: [...problems, ...changed], live };
}
