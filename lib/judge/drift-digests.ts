import { unique } from '../collections.ts';
import type { TrafficEffect } from '../difference/traffic.ts';
import { digestOf } from '../findings/identity.ts';
import type { Flow } from '../findings/schema.ts';
import { isPathPart } from '../firewall/paths/layout.ts';
import type { Draft } from './finding.ts';

/** All that a drift's digest can say of traffic, from the least open to the most. Each may have closed some too. */
const OPENINGS: readonly [effects: string[], isFromOutside: boolean][] = [
  [[], false],
  [['allowed'], false],
  [['opened'], false],
  [['opened'], true],
];

/**
 * A drift's digest is of its values, and of which ways traffic changed. It leaves the packets out: they are only
 * examples, and differ as VMs come and go.
 */
export function driftDigests(
  values: readonly unknown[],
  flows: readonly Flow[],
  traffic: TrafficEffect | undefined,
): Pick<Draft, 'digest' | 'otherDigests'> {
  const digestWith = (effects: readonly string[], isFromOutside: boolean): string =>
    digestOf([...values, unique(effects).sort(), isFromOutside]);
  const effects = flows.map(({ effect }) => effect);
  // Version 0.1 showed no flow for a NAT rule, nor under a default that allows. A newer waiver has a severity to hold to.
  const hadNoFlows = traffic && [...traffic.patch.removed, ...traffic.patch.added].every(isPathPart);
  const openness = !effects.includes('opened') || hadNoFlows ? 0 : traffic?.opensFromOutside ? 3 : 2;
  return {
    digest: digestWith(effects, traffic?.opensFromOutside ?? false),
    otherDigests: () =>
      OPENINGS.flatMap(([opening, isFromOutside], index) =>
        [opening, [...opening, 'closed']].map((each) => ({
          digest: digestWith(each, isFromOutside),
          isAsBad: index >= openness,
        })),
      ),
  };
}
