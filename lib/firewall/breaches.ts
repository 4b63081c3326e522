import { unique } from '../collections.ts';
import { box } from './box.ts';
import { type Clause, compareClauses } from './clause.ts';
import type { FirewallEngine } from './engine.ts';
import { flowOf } from './example.ts';
import { ipStages } from './filter.ts';
import { type Asked, findAsked, narrowed, type SeenTraffic, surelyGets } from './question.ts';
import { decidedBy, ending } from './search.ts';
import type { Stage } from './stage.ts';
import { type Breaches, Tally } from './tally.ts';

/** An allowed flow is blamed on the rule at its destination, or at its source if the destination has no firewall. */
function suspectsFor({ filter, seen }: SeenTraffic, unwanted: 'allow' | 'deny'): [Stage, Asked][] {
  if (unwanted === 'deny') return filter.stages.map((stage) => [stage, seen]);
  const [first, second] = ipStages(filter) as [Stage, Stage?];
  const unguarded = first.clauses.find(({ kind }) => kind === 'no-workload')?.maybe ?? [box({})];
  return second
    ? [
        [first, seen],
        [second, narrowed(seen, unguarded)],
      ]
    : [[first, seen]];
}

/** One packet for each rule that gives some of the traffic the unwanted verdict. None, unless `undecided`, is proof. */
export function breachesOf(engine: FirewallEngine, sighting: SeenTraffic, unwanted: 'allow' | 'deny'): Breaches {
  const { firewall, stages } = sighting.filter;
  const tally = new Tally();
  const isSuspect = ({ action, kind }: Clause): boolean => action === unwanted && kind !== 'no-workload';
  let undecided = false;
  for (const [stage, asked] of suspectsFor(sighting, unwanted)) {
    const others = unwanted === 'allow' ? stages.filter((one) => one !== stage).map((one) => ending(one, 'allow')) : [];
    const nearby = [...asked.sure, ...asked.doubtful].flatMap((region) => stage.meeting(region, isSuspect));
    for (const decider of unique(nearby.map(({ clause }) => clause)).sort(compareClauses)) {
      if (tally.isSettled(decider)) continue;
      const search = engine.newSearch();
      const found = findAsked(search, asked, [{ ...decidedBy(stage, decider), limits: decider.maybe }, ...others]);
      undecided ||= search.undecided;
      if (!found) continue;
      const isCertain = found.isSure && surelyGets(engine, sighting.filter, found.packet, unwanted);
      const example = { packet: found.packet, firewall, decider, isCertain };
      tally.add(decider, flowOf(engine.catalog, unwanted === 'allow' ? 'allowed' : 'denied', example));
    }
  }
  return { breaches: tally.breaches, undecided };
}
