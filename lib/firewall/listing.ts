import { cached, unique } from '../collections.ts';
import { type Box, box, boxAround, merged } from './box.ts';
import { type Clause, ruleOf } from './clause.ts';
import type { FirewallEngine } from './engine.ts';
import { boxAt } from './legs.ts';
import type { Balancer, Nat, Rule } from './model.ts';
import { allowersOn } from './paths/allowers.ts';
import { passageOn, surelyDelivered } from './paths/delivery.ts';
import { decidersAt } from './paths/path-flow.ts';
import { askedOf } from './paths/path-question.ts';
import { carriersOf, checksOf, remarksOf, type Way, wayThrough } from './paths/way.ts';
import { askAbout, decisive, narrowed, onPaths, type Selection, seenByEach } from './question.ts';
import { overlaps } from './ranges.ts';
import type { Search } from './search.ts';

/** All the traffic that one rule allows by one way in. */
export interface Allowance {
  /** Absent where no firewall is on the path. */
  decider?: Clause;
  /** The NAT rules and balancers that carry it in. */
  carriers: readonly (Nat | Balancer)[];
  /** With `carriers`: what is sent to them. */
  sent: readonly Box[];
  /** By its true source, and by where it ends up. */
  traffic: readonly Box[];
  /** Each rule on its path that allows some of it. */
  rules: ReadonlySet<Rule>;
  isCertain: boolean;
}

/** Traffic that earlier denies cut into more pieces than this is listed whole, as "may". */
const MOST_PIECES = 64;

function* waysFor(engine: FirewallEngine, selection: Selection, search: Search): Generator<[Way, isSure: boolean]> {
  const asked = askAbout(engine, selection);
  const { line } = engine.catalog;
  // As among destinations, a subnet or `any` means the workloads there, where it has some.
  const hasWorkloads = [...asked.sure, ...asked.doubtful].some(({ from }) => overlaps(from, line.listed));
  const senders = box({ from: hasWorkloads ? engine.world.routed : undefined });
  const question = onPaths(engine, narrowed(asked, [senders]), selection);
  for (const ask of question?.asks ?? [])
    for (const way of question?.openWays(ask, search) ?? []) yield [way, ask.isSure];
  if (question) return;
  for (const { filter, seen } of decisive(seenByEach(engine, asked))) {
    for (const region of seen.sure) yield [{ ...wayThrough(filter), region }, true];
    for (const region of seen.doubtful) yield [{ ...wayThrough(filter), region }, false];
  }
}

/** Throws when a name does not stand for exactly one thing with a known address. Unless `undecided`, the list is whole. */
export function allowancesFor(
  engine: FirewallEngine,
  selection: Selection,
): { allowances: Allowance[]; undecided: boolean } {
  const found = new Map<string, Allowance & { sent: Box[]; traffic: Box[]; rules: Set<Rule> }>();
  const routing = engine.newSearch();
  let undecided = false;
  for (const [way, isSure] of waysFor(engine, selection, routing)) {
    if (!routing.step()) break;
    const carriers = carriersOf(way);
    const hasRivals = remarksOf(way, 'assumed').length > 0;
    for (const { decider, regions, goals } of allowersOn(way)) {
      const wayIn = [decider?.clause.key, decider?.check.firewall.id, ...carriers.map(({ id }) => id)];
      const pieces: Box[] = [];
      const search = engine.newSearch();
      search.find(regions, goals, (trip, region) => {
        const passage = passageOn({ ...way, region }, trip) ?? { around: region, isSure: false };
        const sure =
          passage.isSure && (hasRivals ? surelyDelivered(engine.world, { ...way, region }, trip) : passage.around);
        const isTooMany = pieces.length >= MOST_PIECES && !region.rewritten;
        const around = isTooMany ? boxAround([...pieces, passage.around]) : sure || passage.around;
        const isCertain = isSure && !!sure && !isTooMany;
        const allowance = cached(found, JSON.stringify([...wayIn, isCertain]), () => ({
          ...{ decider: decider?.clause, carriers, isCertain },
          ...{ sent: [], traffic: [], rules: new Set<Rule>() },
        }));
        pieces.push(around);
        allowance.traffic.push(askedOf({ isSent: false }, way, around));
        if (carriers.length > 0) allowance.sent.push(boxAt(around, {}));
        const checks = checksOf(way).filter(({ stage }) => !stage.place.ethernet);
        const allows = checks.flatMap((check) => decidersAt(check, trip)).filter(({ action }) => action === 'allow');
        for (const rule of unique(allows.flatMap((clause) => ruleOf(clause) ?? []))) allowance.rules.add(rule);
        return around;
      });
      undecided ||= search.undecided;
    }
  }
  const allowances = [...found.values()].map((one) => ({
    ...one,
    sent: merged(one.sent),
    traffic: merged(one.traffic),
  }));
  return { allowances, undecided: undecided || routing.undecided };
}
