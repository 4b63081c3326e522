import { unique } from '../../collections.ts';
import { type Clause, compareClauses } from '../clause.ts';
import { boxAt, type Region, withinAt } from '../legs.ts';
import { decidedBy, type Goal } from '../search.ts';
import { type Decider, hasManyDistributed, isBystander, tellingOrder } from './path-flow.ts';
import { checksOf, passing, type Way } from './way.ts';

/** What to search for to find the trips of a way that one clause allows. */
export interface Allower {
  /** Absent for the trips that meet no firewall at all. */
  decider?: Decider;
  regions: readonly Region[];
  goals: Goal[];
}

/** An allowed trip is blamed on the rule at its destination; with no firewall there, at its source; else at a gateway. */
export function* allowersOn(way: Way): Generator<Allower> {
  const isOneOfMany = hasManyDistributed(way);
  const checks = checksOf(way);
  let regions: readonly Region[] = [way.region];
  for (const check of tellingOrder(way)) {
    const { stage, leg } = check;
    const isAllow = ({ action }: Clause): boolean => action === 'allow';
    const clauses = unique(
      regions.flatMap((region) => stage.meeting(boxAt(region, leg), isAllow).map(({ clause }) => clause)),
    );
    const others = passing(checks.filter((one) => one !== check));
    for (const clause of clauses.sort(compareClauses).filter((one) => !isBystander(one, isOneOfMany))) {
      yield {
        decider: { check, clause },
        regions,
        goals: [{ ...decidedBy(stage, clause), leg, limits: clause.maybe }, ...others],
      };
    }
    const unguarded = clauses.filter((one) => isBystander(one, isOneOfMany)).flatMap(({ maybe }) => maybe);
    regions = withinAt(regions, leg, unguarded);
    if (regions.length === 0) return;
  }
  yield { regions, goals: passing(checks) };
}
