import { cached } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import type { LiveObject, ObjectRef } from '../estate/form.ts';
import { tagsOf } from '../estate/tags.ts';
import { statePattern, stateUri } from '../state/uri.ts';
import type { JudgeContext } from './context.ts';
import type { Draft } from './finding.ts';
import { Holdings } from './holdings.ts';

/** Says which teams a finding or an object belongs to. Nothing when it is no team's. */
export class Teams {
  readonly #teams: { name: string; holdings: Holdings }[];
  readonly #workloadNames = new Map<Holdings, Set<string>>();

  constructor({ teams, folder }: Pick<Config, 'teams' | 'folder'>, context: JudgeContext) {
    this.#teams = teams.map(({ name, states, tags }) => {
      const patterns = states.map((uri) => statePattern({ uri }, folder));
      const known = new Map<string, boolean>();
      const hasState = (state: string): boolean =>
        cached(known, state, () => patterns.some(({ matches }) => matches(stateUri(state, folder))));
      return { name, holdings: new Holdings(context, hasState, taggedWith(tags, context)) };
    });
  }

  ofDraft(draft: Draft): string[] | undefined {
    const exposed = [...(draft.workloads ?? []), ...(draft.flows ?? []).flatMap(({ to }) => to.name ?? [])];
    return this.#named((holdings) => {
      const names = exposed.length > 0 && cached(this.#workloadNames, holdings, () => holdings.workloadNames());
      return (names && exposed.some((name) => names.has(name))) || holdings.isConcernedBy(draft);
    });
  }

  ofObject(object: ObjectRef): string[] | undefined {
    return this.#named((holdings) => holdings.holds(object));
  }

  #named(isTheirs: (holdings: Holdings) => boolean): string[] | undefined {
    const names = this.#teams.flatMap(({ name, holdings }) => (isTheirs(holdings) ? name : []));
    return names.length > 0 ? names : undefined;
  }
}

function taggedWith(tags: readonly string[], { platform, estate }: JudgeContext): LiveObject[] {
  if (tags.length === 0) return [];
  // NSX ignores letter case in tags, and writes one without a scope as `|tag`.
  const plain = (tag: string): string => tag.toLowerCase().replace(/^\|/, '');
  const wanted = new Set(tags.map(plain));
  return platform.objectTypes
    .flatMap((type) => estate.all(type))
    .filter((object) => tagsOf(object, estate).some((tag) => wanted.has(plain(tag))));
}
