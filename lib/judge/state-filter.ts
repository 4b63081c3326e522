import type { Target } from '../config/schema.ts';
import type { RunContext } from '../contract/run.ts';
import type { Unread } from '../estate/snapshot.ts';
import type { StateProblem } from '../state/types.ts';
import { matchesSource, stateUri } from '../state/uri.ts';
import { type JudgeContext, statesOwning } from './context.ts';

/** Narrows a run to what involves the states named with `--state`. Without any, everything passes. */
export class StateFilter {
  readonly isNarrowed: boolean;
  readonly #uris: Set<string>;
  readonly #folder: string;

  constructor({ request, config }: Pick<RunContext, 'request' | 'config'>) {
    this.#folder = config.folder;
    this.#uris = new Set(request.states?.map((uri) => stateUri(uri, config.folder)));
    this.isNarrowed = this.#uris.size > 0;
  }

  includes(state: string): boolean {
    return !this.isNarrowed || this.#uris.has(stateUri(state, this.#folder));
  }

  /** No list at all means that every state is involved. */
  involves(states: readonly string[] | undefined): boolean {
    return !this.isNarrowed || !states || states.some((state) => this.includes(state));
  }

  mayConcern(target: Target): boolean {
    return !this.isNarrowed || target.states.some((source) => this.#isWithin(source));
  }

  /** A pattern that could not be listed concerns the gate when one of its states would be under it. */
  concernsStateProblem({ state }: StateProblem, target: Target): boolean {
    return this.includes(state) || target.states.some((source) => source.uri === state && this.#isWithin(source));
  }

  /** The failed reads that leave the gate's own objects, or the firewall that judges them, unknown. */
  concerningReads(unread: readonly Unread[], context: JudgeContext): readonly Unread[] {
    if (!this.isNarrowed) return unread;
    const resources = context.comparison.resources.filter(({ instance }) => this.includes(instance.state));
    if (resources.some(({ isAllRead }) => !isAllRead)) return unread;
    const ownTypes = new Set(resources.flatMap(({ held }) => held.map(({ type }) => type)));
    const { needs = [], translators = [] } = context.platform.firewall ?? {};
    const usesFirewall = translators.some(({ type }) => ownTypes.has(type.name));
    return unread.filter(({ types, key, parent }) => {
      if (types.length === 0 || (usesFirewall && types.some((type) => needs.includes(type)))) return true;
      const objects = key === undefined ? parent && [parent] : types.map(({ name }) => ({ type: name, key }));
      if (objects) return this.involves(statesOwning(objects, context));
      return types.some(
        (type) => ownTypes.has(type.name) || (usesFirewall && translators.some((each) => each.type === type)),
      );
    });
  }

  #isWithin(source: Target['states'][number]): boolean {
    return [...this.#uris].some((uri) => matchesSource(uri, source, this.#folder));
  }
}
