import { groupBy, unique } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import { type Comparison, compare } from '../drift/compare.ts';
import type { ResourceComparison } from '../drift/resource-comparison.ts';
import { refId } from '../estate/form.ts';
import type { ResourceInstance } from '../state/types.ts';
import { listSome } from '../text.ts';
import type { JudgeProblem } from './context.ts';
import { instancesFor, type Reading } from './reading.ts';
import type { StateFilter } from './state-filter.ts';

export interface Compared {
  instances: ResourceInstance[];
  comparison: Comparison;
  hasAllStates: boolean;
  problems: JudgeProblem[];
}

/** Compares a target's states with its platform, leaving out provider aliases that lead to another manager. */
export function compareTarget(
  target: Target,
  { live, states, stateProblems }: Reading,
  filter?: StateFilter,
): Compared {
  const hasAllStates = stateProblems.length === 0;
  const instances = instancesFor(target, states);
  // A gate must see a hand-made rule whatever became of other teams' states. It weighs that doubt itself.
  const input = {
    ...live,
    hasAllStates: hasAllStates || !!filter?.isNarrowed,
    foreignScopes: target.managedElsewhere?.tagScopes,
  };
  const whole = compare({ ...input, instances });
  const foreign = foreignProviders(whole.resources);
  const local = instances.filter(({ provider }) => !foreign.includes(provider));
  const comparison = foreign.length > 0 ? compare({ ...input, instances: local }) : whole;

  const problems = comparison.problems.map(({ state, message }) => ({
    states: [state],
    message: `${state}: ${message}`,
  }));
  if (foreign.length > 0) {
    problems.push({
      states: unique(instances.flatMap(({ provider, state }) => (foreign.includes(provider) ? state : []))),
      message: `Nothing that ${listSome(foreign)} manages is on this manager. If that provider leads to another, set "provider" on each target. If not, all its resources are missing.`,
    });
  }
  return { instances, comparison, hasAllStates, problems };
}

/** "Clean in 0 resources" would be no verdict at all: for the target, or for a state that a gate names. */
export function nothingCompared({ resources, unchecked }: Comparison, filter: StateFilter): JudgeProblem[] {
  const scopeOf = ({ state }: ResourceInstance): string | undefined => (filter.isNarrowed ? state : undefined);
  const compared = new Set(resources.map(({ instance }) => scopeOf(instance)));
  return [...groupBy(unchecked, scopeOf)]
    .filter(([state]) => !compared.has(state))
    .map(([state, instances]) => ({
      states: state === undefined ? undefined : [state],
      message: `Nothing was compared: ${state ?? 'its states'} ${state ? 'holds' : 'hold'} only ${listSome(unique(instances.map(({ type }) => type)))}, which driftwall does not check.`,
    }));
}

/** Provider aliases of which nothing is on this manager while another alias has objects here: they lead elsewhere. */
function foreignProviders(resources: readonly ResourceComparison[]): string[] {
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
