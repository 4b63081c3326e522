import { groupBy, unique } from '../collections.ts';
import { DriftwallError } from '../errors.ts';
import type { Flow, Hop } from '../findings/schema.ts';
import { within } from './box.ts';
import { ruleOf } from './clause.ts';
import { type Decision, decisionsOn } from './decisions.ts';
import type { FirewallEngine } from './engine.ts';
import { flowOf } from './example.ts';
import type { Firewall } from './model.ts';
import { bestOf } from './paths/journeys.ts';
import { deciderOf, flowAlong, hopsOf, type Journey } from './paths/path-flow.ts';
import type { PathQuestion } from './paths/path-question.ts';
import { checksOf, hasRoute, wayThrough } from './paths/way.ts';
import {
  type Asked,
  askAbout,
  betweenAddresses,
  decisive,
  findAsked,
  onPaths,
  type SeenTraffic,
  type Selection,
  seenByEach,
  surelyGets,
} from './question.ts';
import { EVERYTHING } from './ranges.ts';
import { ending } from './search.ts';
import { trafficBetween } from './zones.ts';

/** `partly`: some packets are allowed and some denied. `may`: it depends on something unknown. */
export type Verdict = 'allow' | 'deny' | 'partly' | 'may' | 'undecided';

export interface FirewallAnswer {
  name: string;
  kind: Firewall['kind'];
  verdict: Verdict;
  /** A packet that is allowed, a packet that is denied, or both. */
  flows: (Flow & { decisions: Decision[] })[];
}

export interface Reach {
  verdict: Verdict;
  /** Each step of the first example, which is an allowed packet if there is one. */
  path: Hop[];
  /** Where the model has paths: a packet that is allowed, a packet that is denied, or both. */
  flows?: (Flow & { path: Hop[] })[];
  /** With `flows`, each firewall that those packets meet. Without, each that sees any of the traffic, judged by itself. */
  firewalls: FirewallAnswer[];
}

function answerOf(engine: FirewallEngine, { filter, seen }: SeenTraffic): { answer: FirewallAnswer; path: Hop[] } {
  const { catalog } = engine;
  const { firewall, stages } = filter;
  const search = engine.newSearch();
  const candidates = {
    allow: [
      findAsked(
        search,
        seen,
        stages.map((stage) => ending(stage, 'allow')),
      ),
    ],
    deny: stages.map((stage) => findAsked(search, seen, [ending(stage, 'deny')])),
  };
  const examples = (['allow', 'deny'] as const).flatMap((action) => {
    const found = candidates[action].filter((candidate) => candidate !== undefined);
    const certain = found.find(({ packet, isSure }) => isSure && surelyGets(engine, filter, packet, action));
    const packet = (certain ?? found[0])?.packet;
    return packet ? { action, packet, isCertain: certain !== undefined } : [];
  });
  const isMixed = examples.length > 1;
  const way = wayThrough(filter);
  const flows = examples.map(({ action, packet, isCertain }) => {
    const decider = stages
      .flatMap((stage) => stage.decidersOf(packet))
      .find((one) => one.action === action && ruleOf(one));
    const example = { packet, firewall, decider, isCertain: isCertain || !isMixed };
    const decisions = decisionsOn(catalog, checksOf(way), packet);
    const isSurelyAllowed = isCertain && action === 'allow';
    return {
      ...flowOf(catalog, action === 'allow' ? 'allowed' : 'denied', example),
      decisions: isSurelyAllowed ? decisions.filter((one) => one.action === action) : decisions,
    };
  });
  const mixed = examples.every(({ isCertain }) => isCertain) ? 'partly' : 'may';
  const verdict = search.undecided ? 'undecided' : isMixed ? mixed : (examples[0]?.action ?? 'undecided');
  const path = examples
    .slice(0, 1)
    .flatMap(({ packet, isCertain }) => hopsOf(catalog, { way, trip: packet, isCertain }));
  return { answer: { name: firewall.name, kind: firewall.kind, verdict, flows }, path };
}

function isPossible(engine: FirewallEngine, { sure, doubtful }: Asked): boolean {
  const possible = trafficBetween(engine.catalog.line, [[EVERYTHING, EVERYTHING]]);
  return engine.newSearch().find(within([...sure, ...doubtful], possible), []) !== undefined;
}

function reachByEach(engine: FirewallEngine, asked: Asked): Reach {
  const answered = seenByEach(engine, asked).map((seen) => ({ ...seen, ...answerOf(engine, seen) }));
  const deciding = decisive(answered);
  const [verdict = 'allow', ...others] = unique(deciding.map(({ answer }) => answer.verdict));
  const rest = { path: deciding.flatMap(({ path }) => path), firewalls: answered.map(({ answer }) => answer) };
  if (others.length === 0) return { verdict, ...rest };
  return { verdict: [verdict, ...others].includes('undecided') ? 'undecided' : 'may', ...rest };
}

/** What each firewall on the examples' paths does with them. */
function firewallsOn(
  { catalog }: FirewallEngine,
  examples: readonly { journey: Journey; flow: Flow }[],
): FirewallAnswer[] {
  const met = examples.flatMap(({ journey: { way, trip }, flow: { path: _, ...flow } }) =>
    [...groupBy(checksOf(way), ({ firewall }) => firewall)].map(([firewall, checks]) => {
      const decisions = decisionsOn(catalog, checks, trip);
      const actionsAt = [...groupBy(decisions, ({ at }) => at).values()].map((all) =>
        unique(all.map(({ action }) => action)).join(),
      );
      const verdict = actionsAt.includes('deny') ? 'deny' : actionsAt.every((one) => one === 'allow') ? 'allow' : 'may';
      return { firewall, verdict: verdict as Verdict, flow: { ...flow, decisions } };
    }),
  );
  return [...groupBy(met, ({ firewall }) => firewall)].map(([{ name, kind }, all]) => {
    const verdicts = unique(all.map(({ verdict }) => verdict));
    const verdict = verdicts.length === 1 ? (verdicts[0] as Verdict) : verdicts.includes('may') ? 'may' : 'partly';
    return { name, kind, verdict, flows: all.map(({ flow }) => flow) };
  });
}

function reachOnPaths(engine: FirewallEngine, question: PathQuestion): Reach {
  const { catalog } = engine;
  const search = engine.newSearch();
  const notDelivered = (how: 'surely' | 'maybe'): Journey | undefined => {
    for (const ask of question.asks) {
      const packet = search.find([question.regionOf(ask)], [], question.delivered(ask, how, search));
      if (packet) return question.whyStopped(ask, packet, search);
    }
    return undefined;
  };
  const allowed = bestOf(question.allowed(search), ({ isCertain }) => isCertain);
  const denied = notDelivered('maybe') ?? (allowed && notDelivered('surely'));
  const examples = (
    [
      ['allow', allowed],
      ['deny', denied],
    ] as const
  ).flatMap(([action, found]) => {
    if (!found) return [];
    // With no example of the opposite verdict, what is in doubt is only which packets were asked about.
    const journey = allowed && denied ? found : { ...found, isCertain: true };
    const decider = hasRoute(journey.way) ? deciderOf(journey, action) : undefined;
    const flow = flowAlong(catalog, action === 'allow' ? 'allowed' : 'denied', journey, decider);
    return { journey, flow: { ...flow, path: hopsOf(catalog, journey) } };
  });
  const mixed = allowed?.isCertain && denied?.isCertain ? 'partly' : 'may';
  const flows = examples.map(({ flow }) => flow);
  return {
    verdict: search.undecided ? 'undecided' : allowed && denied ? mixed : allowed ? 'allow' : 'deny',
    path: flows[0]?.path ?? [],
    flows,
    firewalls: firewallsOn(engine, examples),
  };
}

/** Throws when a name does not stand for exactly one thing with a known address, or no such packet can exist. */
export function reach(engine: FirewallEngine, selection: Selection): Reach {
  const asked = betweenAddresses(engine, askAbout(engine, selection));
  if (!isPossible(engine, asked)) {
    throw new DriftwallError(
      'No such packet can exist: the two ends are one machine, or share no address family with the service.',
    );
  }
  const question = onPaths(engine, asked, selection);
  return question ? reachOnPaths(engine, question) : reachByEach(engine, asked);
}
