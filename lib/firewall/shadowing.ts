import { groupBy, unique } from '../collections.ts';
import { type Box, common, type Packet, within } from './box.ts';
import { type Clause, compareClauses, precedes, ruleOf } from './clause.ts';
import type { FirewallEngine } from './engine.ts';
import type { Example } from './example.ts';
import { type Filter, withoutBypasses } from './filter.ts';
import type { Rule } from './model.ts';
import { union } from './ranges.ts';
import { decidedBy } from './search.ts';
import type { Stage } from './stage.ts';
import { trafficBetween } from './zones.ts';

/** A rule that can never decide a packet. */
interface Shadow {
  rule: Rule;
  /** The earlier rules that together take all its traffic, in their order. */
  hiders: Rule[];
  /** The search ran out of budget, so the rule may yet decide something. */
  undecided: boolean;
}

/** Two rules with no defined order that would decide one packet differently. */
export interface Tie {
  rules: readonly [Rule, Rule];
  /** A packet that one of them may deny. Absent when neither denies, or the firewall does not filter it. */
  example?: Example;
}

interface Seat {
  /** Without exclusions or the off switch: those are no fault of a rule. */
  stage: Stage;
  traffic: readonly Box[];
  clause: Clause;
  rule: Rule;
}

/** Tomorrow's workloads count, so that a rule is not hidden merely because today's are all covered. */
function trafficAt({ catalog: { line } }: FirewallEngine, { place }: Stage): Box[] {
  const workloads = union([line.listed, line.unlisted]);
  const anyone = union([workloads, line.bare]);
  return trafficBetween(line, [
    [place.point === 'out' ? workloads : anyone, place.point === 'in' ? workloads : anyone],
  ]);
}

function seatsIn(engine: FirewallEngine, filter: Filter): Seat[] {
  return withoutBypasses(filter).stages.flatMap((stage, at) => {
    const traffic = trafficAt(engine, stage);
    return (filter.stages[at]?.clauses ?? []).flatMap((clause) => {
      const rule = ruleOf(clause);
      return rule ? { stage, traffic, clause, rule } : [];
    });
  });
}

/** The platform's own rules are not judged, as users cannot act on them. */
export function* shadowsIn(engine: FirewallEngine, filter: Filter): Generator<Shadow> {
  for (const [rule, seats] of groupBy(seatsIn(engine, filter), (seat) => seat.rule)) {
    if (rule.role) continue;
    const search = engine.newSearch();
    const decides = ({ stage, traffic, clause }: Seat): boolean =>
      traffic.some((one) => search.find(within([one], clause.maybe), [decidedBy(stage, clause)]));
    if (seats.some(decides)) continue;
    const hiders = unique([...search.blockers].sort(compareClauses).flatMap((clause) => ruleOf(clause) ?? []));
    if (hiders.length > 0 || search.undecided) yield { rule, hiders, undecided: search.undecided };
  }
}

function denial({ firewall, stages }: Filter, packet: Packet, clauses: readonly Clause[]): Example | undefined {
  const deciders = stages.flatMap((stage) => stage.decidersOf(packet));
  const decider = clauses.find((clause) => clause.action === 'deny' && deciders.includes(clause));
  return decider && { packet, firewall, decider, isCertain: false };
}

/** For seats whose policies share a number. */
function hasTies(seats: readonly Seat[]): boolean {
  const rules = unique(seats.map(({ rule }) => rule));
  return (
    unique(rules.map(({ policy }) => policy)).length > 1 ||
    unique(rules.map(({ order }) => order[2])).length < rules.length
  );
}

/** One tie for each pair of policies, and one for each policy whose own rules are tied. */
export function tiesIn(engine: FirewallEngine, filter: Filter): { ties: Tie[]; undecided: boolean } {
  const ties = new Map<string, Tie>();
  let undecided = false;
  const ranks = groupBy(seatsIn(engine, filter), ({ rule }) => rule.order.slice(0, 2).join());
  for (const { stage, traffic, clause, rule } of [...ranks.values()].filter(hasTies).flat()) {
    const search = engine.newSearch();
    const isRival = (other: Clause): boolean =>
      other.action !== clause.action && compareClauses(clause, other) < 0 && !precedes(clause, other);
    for (const region of within(traffic, clause.maybe)) {
      for (const { clause: other, box } of stage.meeting(region, isRival)) {
        const pair = JSON.stringify([clause.policy, other.policy]);
        if (ties.has(pair)) continue;
        const packet = search.find([common(region, box)], [decidedBy(stage, clause), decidedBy(stage, other)]);
        if (packet)
          ties.set(pair, { rules: [rule, other.part as Rule], example: denial(filter, packet, [clause, other]) });
      }
    }
    undecided ||= search.undecided;
  }
  return { ties: [...ties.values()], undecided };
}
