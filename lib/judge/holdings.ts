import { unique } from '../collections.ts';
import { type LiveObject, type ObjectRef, refId } from '../estate/form.ts';
import type { EndpointList } from '../firewall/model.ts';
import type { JudgeContext } from './context.ts';
import type { Draft } from './finding.ts';

/** What is one team's or one state's, and which findings concern that. */
export class Holdings {
  readonly #context: JudgeContext;
  readonly #hasState: (state: string) => boolean;
  readonly #tagged: ReadonlySet<string>;
  #workloads?: Required<Pick<EndpointList, 'groups' | 'workloads'>>;

  /** `tagged` are theirs although no state of theirs manages them. */
  constructor(context: JudgeContext, hasState: (state: string) => boolean, tagged: readonly LiveObject[] = []) {
    this.#context = context;
    this.#hasState = hasState;
    this.#tagged = new Set(tagged.map(refId));
  }

  isConcernedBy(draft: Draft): boolean {
    const { states, subject, involves = [], owner } = draft;
    if (states.some(this.#hasState)) return true;
    const objects = [subject, draft.about?.parent, ...(owner ? [] : involves)];
    return objects.some((object) => object && this.#tagged.has(refId(object))) || this.isOpenedBy(draft);
  }

  /** Whether it is theirs itself, or through its parent. */
  holds(object: ObjectRef): boolean {
    const { comparison, estate } = this.#context;
    const isTheirs = (one: ObjectRef): boolean =>
      this.#tagged.has(refId(one)) || comparison.ownersOf(one).some(({ state }) => this.#hasState(state));
    const parent = comparison.ownersOf(object).length === 0 && estate.at(object)?.parent;
    return isTheirs(object) || (!!parent && isTheirs(parent));
  }

  /** The names of the VMs that they manage or have tagged, and of those in their groups. */
  workloadNames(): Set<string> {
    const catalog = this.#context.firewall?.engine.catalog;
    const hosts = catalog?.line.hostsIn(catalog.endpoints(this.#ends()).sure) ?? [];
    return new Set([...hosts].flatMap(([, { owners }]) => owners.map(({ name }) => name)));
  }

  /** The search is asked, since a rule may name their workloads in any way, or be about every workload. */
  isOpenedBy({ effect }: Draft): boolean {
    const engine = this.#context.firewall?.engine;
    if (!engine || !effect?.flows.some((flow) => flow.effect === 'opened')) return false;
    const ends = this.#ends();
    return ends.groups.length + ends.workloads.length > 0 && engine.opensTo(effect.patch, ends);
  }

  #ends(): Required<Pick<EndpointList, 'groups' | 'workloads'>> {
    const theirs = (kind: 'group' | 'workload'): string[] =>
      unique(
        (this.#context.firewall?.engine.partsOf(kind) ?? []).flatMap(({ id, origin }) =>
          origin && this.holds(origin) ? id : [],
        ),
      );
    this.#workloads ??= { groups: theirs('group'), workloads: theirs('workload') };
    return this.#workloads;
  }
}
