import { cached } from '../../../collections.ts';
import type { Policy } from '../types/network-policy.ts';
import { allowedBy, allTraffic } from './allowances.ts';
import { coverOf } from './cover.ts';
import { addresses, EVERY_ADDRESS, oneOf, PEER, ports } from './dimensions.ts';
import { findPoint } from './search.ts';
import { type Direction, isolatesEveryPod, type View } from './view.ts';

export interface Gap {
  /**
   * The policies that open every pod, on every TCP port, to every address or to every pod of the cluster. With none,
   * the default deny itself is missing, unless the search `isUndecided`.
   */
  allowAll: readonly Policy[];
  isUndecided: boolean;
}

const gaps = new WeakMap<View, Map<Direction, Gap | undefined>>();

/** What keeps a namespace from denying one direction by default, if anything does. */
export function gapIn(view: View, direction: Direction): Gap | undefined {
  return cached(
    cached(gaps, view, () => new Map()),
    direction,
    () => {
      const covering = view.policiesNear([]).filter((policy) => isolatesEveryPod(policy, direction));
      const answers = covering.map((policy) => allowsAll(policy, view, direction));
      if (covering.length > 0 && !answers.some(Boolean)) return undefined;
      const allowAll = covering.filter((_, index) => answers[index] === true);
      return { allowAll, isUndecided: allowAll.length === 0 && covering.length > 0 };
    },
  );
}

const ALL_TCP = ports(['tcp']);
const EVERY_PEER_OF_A_KIND = [...EVERY_ADDRESS.map((range) => addresses([range])), oneOf(PEER, [null])];

export function allowsAll(policy: Policy, view: View, direction: Direction): boolean | 'undecided' {
  const boxes = allowedBy(policy, view, direction);
  if (boxes.length === 0) return false;
  const cover = coverOf(boxes);
  // Egress that stays within the cluster still denies all the rest.
  const peers = direction === 'ingress' ? EVERY_PEER_OF_A_KIND : EVERY_PEER_OF_A_KIND.slice(0, -1);
  const denied = peers.map((peer) => findPoint([[...allTraffic(view), peer, ALL_TCP]], cover));
  return denied.includes(undefined) || (denied.includes('undecided') && 'undecided');
}
