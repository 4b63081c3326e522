import type { Box } from '../box.ts';
import type { Spot } from './spots.ts';
import type { World } from './world.ts';

export interface Senders {
  /** The traffic that makes the best example comes first. */
  traffic: readonly Box[];
  isSource?(spot: Spot): boolean;
}

export function sendersIn({ spots: { traffic } }: World, who: 'outside' | 'inside' | 'anyone'): Senders {
  // A public address on one of the platform's own networks is not outside.
  if (who === 'outside') return { traffic: traffic.outside, isSource: ({ kind }) => kind === 'beyond' };
  return { traffic: [...traffic.workloads, ...traffic.others, ...(who === 'anyone' ? traffic.outside : [])] };
}
