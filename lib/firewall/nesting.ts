import { type Ranges, union } from './ranges.ts';

/** What one group lists itself. `members` is absent when they are not exactly known. */
export interface Level {
  members: Ranges | undefined;
  nested: readonly string[];
}

/**
 * The members of groups at any depth, each worked out once, so that a chain of 1,000 groups is not walked 1,000 times.
 * Groups that form a cycle have the same members: they are found together, as in Tarjan's algorithm.
 */
export class Nesting {
  readonly #levelOf: (id: string) => Level;
  readonly #settled = new Map<string, Ranges | undefined>();

  constructor(levelOf: (id: string) => Level) {
    this.#levelOf = levelOf;
  }

  /** Nothing when the members of the group, or of one nested in it, are not exactly known. */
  membersOf(id: string): Ranges | undefined {
    if (!this.#settled.has(id)) this.#settleFrom(id);
    return this.#settled.get(id);
  }

  #settleFrom(root: string): void {
    const open: (Level & { id: string })[] = [];
    const placeOf = new Map<string, number>();
    /** `lowest` is the earliest place in `open` that the group leads back to. */
    const trail: { place: number; lowest: number; next: number }[] = [];
    const enter = (id: string): void => {
      const place = open.push({ id, ...this.#levelOf(id) }) - 1;
      placeOf.set(id, place);
      trail.push({ place, lowest: place, next: 0 });
    };
    enter(root);
    for (let visit = trail.at(-1); visit; visit = trail.at(-1)) {
      const child = open[visit.place]?.nested[visit.next++];
      if (child === undefined) {
        trail.pop();
        const parent = trail.at(-1);
        if (visit.lowest === visit.place) this.#settle(open.splice(visit.place));
        else if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest);
      } else if (!this.#settled.has(child)) {
        const place = placeOf.get(child);
        if (place === undefined) enter(child);
        else visit.lowest = Math.min(visit.lowest, place);
      }
    }
  }

  #settle(cycle: readonly (Level & { id: string })[]): void {
    const below = cycle.flatMap(({ nested }) => nested.filter((id) => this.#settled.has(id)));
    const sets = [...cycle.map(({ members }) => members), ...below.map((id) => this.#settled.get(id))];
    const all = sets.every((set) => set !== undefined) ? union(sets) : undefined;
    for (const { id } of cycle) this.#settled.set(id, all);
  }
}
