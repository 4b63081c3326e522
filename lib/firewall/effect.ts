import { groupBy } from '../collections.ts';
import type { Flow } from '../findings/schema.ts';
import type { Severity } from '../findings/severity.ts';
import type { Box } from './box.ts';
import type { Search } from './search.ts';
import type { Zones } from './zones.ts';

/** What some drift does to traffic. No flows, and not `undecided`, is proof that it does nothing today. */
export interface Effect {
  /** A few example packets: opened from outside, opened otherwise, then closed. */
  flows: Flow[];
  /** The outside gets all the way in, or may. */
  opensFromOutside: boolean;
  /** A search ran out of budget, so there may be more. */
  undecided: boolean;
  /** A protection itself was lost, such as a default deny, whatever the flows. */
  takesFirewallAway?: boolean;
  /** For a drift without flows: what would make it open some. */
  opensWith?: keyof Zones['future'];
  /** It opens nothing only because the default allows the same. Its `allowed` flows are what it would open, and from where. */
  hiddenByDefault?: 'outside' | 'inside';
}

/** How a drift moves a packet. `allowed` is as `opened`, with each default that allows taken to deny. */
export type Shift = 'opened' | 'allowed' | 'closed';

/** `inbound` is opened from outside. So is `stopped`, but something else on its path still stops it. */
const KINDS = ['inbound', 'stopped', 'opened', 'closed'] as const;
export type FlowKind = (typeof KINDS)[number];

/** One changed part of a model, and the questions that can be asked about it. */
export interface Cause {
  id: string;
  /** How many of a rule's sides are `any`. Rules for particular traffic make the best examples, so are asked first. */
  breadth: number;
  /** At most one flow of each kind that is wanted. */
  flows(wanted: readonly FlowKind[], opening: Exclude<Shift, 'closed'>, search: Search): [FlowKind, Flow][];
  /** Whether it shifts any packet within `limits`. */
  shifts(shift: 'opened' | 'closed', limits: readonly Box[], search: Search): boolean;
  opensWith?(event: keyof Zones['future'], search: Search): boolean;
}

const MOST_OF_A_KIND = 4;

/** Certain ones first, without repeats. */
function best(flows: readonly Flow[]): Flow[] {
  const certainFirst = flows.toSorted((a, b) => Number(a.certain === false) - Number(b.certain === false));
  const packets = groupBy(certainFirst, ({ from, via, to, service, gateway }) =>
    JSON.stringify([from, via, to, service, gateway]),
  );
  return [...packets.values()].flatMap((same) => same.slice(0, 1)).slice(0, MOST_OF_A_KIND);
}

export function effectOfCauses(causes: readonly Cause[], newSearch: () => Search): Effect {
  const narrowestFirst = causes.toSorted((a, b) => a.breadth - b.breadth);
  let undecided = false;
  const collect = (kinds: readonly FlowKind[], opening: 'opened' | 'allowed'): Record<FlowKind, Flow[]> => {
    const found: Record<FlowKind, Flow[]> = { inbound: [], stopped: [], opened: [], closed: [] };
    for (const cause of narrowestFirst) {
      const wanted = kinds.filter(
        (kind) => found[kind].filter(({ certain }) => certain !== false).length < MOST_OF_A_KIND,
      );
      const search = newSearch();
      for (const [kind, flow] of cause.flows(wanted, opening, search)) found[kind] = best([...found[kind], flow]);
      undecided ||= search.undecided;
    }
    return found;
  };
  const opening = (found: Record<FlowKind, Flow[]>): Flow[] => [
    ...(found.inbound.length > 0 ? found.inbound : found.stopped),
    ...found.opened,
  ];

  const found = collect(KINDS, 'opened');
  const opensFromOutside = found.inbound.length > 0;
  if (opening(found).length > 0) return { flows: [...opening(found), ...found.closed], opensFromOutside, undecided };
  const hidden = collect(['inbound', 'stopped', 'opened'], 'allowed');
  const effect = { flows: [...opening(hidden), ...found.closed], opensFromOutside, undecided };
  if (opening(hidden).length === 0) return effect;
  return { ...effect, hiddenByDefault: hidden.inbound.length > 0 ? 'outside' : 'inside' };
}

export function severityOfEffect({ flows, opensFromOutside, undecided, hiddenByDefault }: Effect): Severity {
  if (opensFromOutside) return 'critical';
  if (hiddenByDefault === 'outside' || flows.some(({ effect }) => effect === 'opened')) return 'high';
  return flows.length > 0 || undecided ? 'medium' : 'info';
}
