import { groupBy, unique } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import type { ResourceComparison } from '../drift/resource-comparison.ts';
import { DriftwallError } from '../errors.ts';
import { refId } from '../estate/form.ts';
import { kindOfResource } from '../platforms/kinds.ts';
import { readStates } from '../state/read-states.ts';
import type { ResourceInstance, State, StateProblem } from '../state/types.ts';
import { listSome } from '../text.ts';
import type { Gate } from './gate.ts';
import { type LiveTarget, readTarget } from './read-target.ts';
import type { RunContext } from './types.ts';

const MOST_ATTEMPTS = 3;

export interface Reading {
  /** The states that stood still while the platform was read. */
  states: State[];
  problems: StateProblem[];
  /** What `readTarget` gave or threw. */
  live: PromiseSettledResult<LiveTarget>;
}

/** Reads the states and then the platform, again if an apply came between: the two would not match. */
export async function readBothSides(context: RunContext, target: Target, gate: Gate, attempt = 1): Promise<Reading> {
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

/** Provider aliases of which nothing is on this manager while another alias has objects here: they lead elsewhere. */
export function foreignProviders(resources: readonly ResourceComparison[]): string[] {
  const byProvider = [...groupBy(resources, ({ instance }) => instance.provider)];
  const foreign = byProvider.filter(
    ([provider, own]) =>
      own.every(({ isAnyPresent, isAllRead }) => isAllRead && !isAnyPresent) &&
      !buildsOn(
        own,
        resources.filter(({ instance }) => instance.provider !== provider),
      ),
  );
  return foreign.length < byProvider.length ? foreign.map(([provider]) => provider) : [];
}

/** An object that belongs within what another alias of the same state manages is on the same manager. */
function buildsOn(own: readonly ResourceComparison[], others: readonly ResourceComparison[]): boolean {
  const held = new Set(others.flatMap(({ instance, held }) => held.map((ref) => `${instance.state} ${refId(ref)}`)));
  return own.some(({ instance, drifts }) =>
    drifts.some(({ expected }) => expected?.parent && held.has(`${instance.state} ${refId(expected.parent)}`)),
  );
}
