import { groupBy, unique } from '../collections.ts';
import { type Box, type Packet, within } from './box.ts';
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
export interface Shadow {
  rule: Rule;
  /** The earlier rules that together take all its traffic, in their order. */
  hiders: Rule[];
  /** It is a deny, and they let some of its traffic through. */
  letsThrough: boolean;
  /** The search ran out of budget, so the rule may yet decide something. */
  undecided: boolean;
}

/** Two rules with no defined order that would decide one packet differently. */
export interface Tie {
  rules: readonly [Rule, Rule];
  /** A packet that one of them may deny. Absent when neither denies, or the firewall does not filter it. */
  example?: Example;
}

/** A rule at one of the points where it counts. */
interface Placement {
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

function placementsIn(engine: FirewallEngine, filter: Filter): Placement[] {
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
  for (const [rule, placements] of groupBy(placementsIn(engine, filter), (placement) => placement.rule)) {
    if (rule.role) continue;
    const search = engine.newSearch();
    const decides = ({ stage, traffic, clause }: Placement): boolean =>
      traffic.some((one) => search.find(within([one], clause.maybe), [decidedBy(stage, clause)]));
    if (placements.some(decides)) continue;
    const { blockers, undecided } = search;
    if (blockers.size === 0 && !undecided) continue;
    const hiders = undecided ? [] : hidersOf(engine, placements, blockers);
    yield { rule, hiders, letsThrough: rule.action === 'deny' && letThrough(engine, placements, hiders), undecided };
  }
}

/** A jump allows nothing by itself, so what counts is whether a later rule does. */
function letThrough(engine: FirewallEngine, placements: readonly Placement[], hiders: readonly Rule[]): boolean {
  if (hiders.some(({ action }) => action === 'allow')) return true;
  if (hiders.every(({ action }) => action === 'deny')) return false;
  const search = engine.newSearch();
  const accepts = (clause: Clause): boolean =>
    clause.action === 'allow' && clause.kind !== 'unmodelled' && ruleOf(clause)?.role !== 'plumbing';
  const isAllowed = ({ stage, traffic, clause }: Placement): boolean =>
    search.find(within(traffic, clause.maybe), [{ stage, accepts }]) !== undefined;
  return placements.some(isAllowed) || search.undecided;
}

/**
 * The search names the widest rules above, which is the shortest explanation. It can mislead:
 *
 *     allow tcp/22, deny any, deny tcp/22        the last is hidden by the allow, not by the wider deny
 *
 * So where the widest rules decide none of the hidden rule's traffic, those that do decide it are named.
 */
function hidersOf(engine: FirewallEngine, placements: readonly Placement[], blockers: ReadonlySet<Clause>): Rule[] {
  const search = engine.newSearch();
  const takesSome = ({ key }: Clause): boolean =>
    placements.some(({ stage, traffic, clause }) => {
      const other = stage.clause(key);
      return (
        other &&
        traffic.some((one) => search.find(within(within([one], clause.maybe), other.maybe), [decidedBy(stage, other)]))
      );
    });
  const rulesOf = (clauses: Iterable<Clause>): Rule[] =>
    unique([...clauses].sort(compareClauses).flatMap((clause) => ruleOf(clause) ?? []));
  const byAction = groupBy([...blockers], ({ action }) => action);
  if ([...byAction.values()].every((alike) => alike.some(takesSome))) return rulesOf(blockers);

  const above = placements.flatMap(({ stage, clause }) => {
    // A jump out of an earlier category leads to the rule, rather than past it.
    const canHide = (other: Clause): boolean =>
      precedes(other, clause) && (other.action !== 'jump' || other.order[0] === clause.order[0]);
    return clause.maybe.flatMap((region) => stage.meeting(region, canHide).map((match) => match.clause));
  });
  const takers = unique(above).filter(takesSome);
  return rulesOf(search.undecided ? blockers : takers);
}

function denial({ firewall, stages }: Filter, packet: Packet, clauses: readonly Clause[]): Example | undefined {
  const deciders = stages.flatMap((stage) => stage.decidersOf(packet));
  const decider = clauses.find((clause) => clause.action === 'deny' && deciders.includes(clause));
  return decider && { packet, firewall, decider, isCertain: false };
}

/** For placements whose policies share a number. */
function hasTies(placements: readonly Placement[]): boolean {
  const rules = unique(placements.map(({ rule }) => rule));
  return (
    unique(rules.map(({ policy }) => policy)).length > 1 ||
    unique(rules.map(({ order }) => order[2])).length < rules.length
  );
}

/** One tie for each pair of policies, and one for each policy whose own rules are tied. */
export function tiesIn(engine: FirewallEngine, filter: Filter): { ties: Tie[]; undecided: boolean } {
  const ties = new Map<string, Tie>();
  let undecided = false;
  const ranks = groupBy(placementsIn(engine, filter), ({ rule }) => rule.order.slice(0, 2).join());
  for (const { stage, traffic, clause, rule } of [...ranks.values()].filter(hasTies).flat()) {
    const search = engine.newSearch();
    const isRival = (other: Clause): boolean =>
      other.kind === 'rule' &&
      other.action !== clause.action &&
      compareClauses(clause, other) < 0 &&
      !precedes(clause, other);
    for (const region of within(traffic, clause.maybe)) {
      for (const { clause: other, box } of stage.meeting(region, isRival)) {
        const pair = JSON.stringify([clause.policy, other.policy]);
        if (ties.has(pair)) continue;
        const packet = search.find([region], [decidedBy(stage, clause), { ...decidedBy(stage, other), limits: [box] }]);
        if (packet)
          ties.set(pair, { rules: [rule, other.part as Rule], example: denial(filter, packet, [clause, other]) });
      }
    }
    undecided ||= search.undecided;
  }
  return { ties: [...ties.values()], undecided };
}
