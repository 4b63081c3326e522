import type { Flow } from '../findings/schema.ts';
import type { Clause } from './clause.ts';
import type { Remark } from './paths/way.ts';

/** What is to blame for a packet's verdict: a clause, or something about its route. */
export type Culprit =
  Pick<Clause, 'key' | 'kind' | 'part'> | { key: string; kind: 'route'; part: Remark['part']; note: string };

export interface Breach {
  culprit: Culprit;
  flow: Flow;
}

export interface Breaches {
  breaches: Breach[];
  undecided: boolean;
}

/** Keeps one breach for each culprit, and a certain one if there is any. */
export class Tally {
  readonly #known = new Map<string, Breach>();

  get breaches(): Breach[] {
    return [...this.#known.values()];
  }

  get isEmpty(): boolean {
    return this.#known.size === 0;
  }

  isSettled(culprit: Culprit): boolean {
    const known = this.#known.get(keyOf(culprit));
    return known !== undefined && known.flow.certain !== false;
  }

  add(culprit: Culprit, flow: Flow): void {
    const key = keyOf(culprit);
    if (!this.#known.has(key) || (flow.certain !== false && !this.isSettled(culprit)))
      this.#known.set(key, { culprit, flow });
  }
}

/** One rule on two gateways is two culprits. */
function keyOf({ key, part }: Culprit): string {
  return `${key} ${'firewall' in part ? part.firewall : ''}`;
}
