import { unique } from '../collections.ts';
import { DriftwallError } from '../errors.ts';
import type { Flow } from '../findings/schema.ts';
import { type Packet, within } from './box.ts';
import { type Clause, type Place, ruleOf } from './clause.ts';
import type { FirewallEngine } from './engine.ts';
import type { Filter } from './filter.ts';
import type { Firewall } from './model.ts';
import {
  type Asked,
  askAbout,
  betweenAddresses,
  decisive,
  findAsked,
  type Selection,
  type Sighting,
  sightingsOf,
  surelyGets,
} from './question.ts';
import { EVERYTHING } from './ranges.ts';
import { ending } from './search.ts';
import { trafficBetween } from './zones.ts';

/** `partly`: some packets are allowed and some denied. `may`: it depends on something unknown. */
export type Verdict = 'allow' | 'deny' | 'partly' | 'may' | 'undecided';

/** What decides a packet at one point. Several at one point mean that any of them may. */
export interface Decision {
  at: 'source' | 'destination' | 'gateway';
  action: 'allow' | 'deny';
  by: Clause['kind'];
  /** The name of the exclusion, or of what is not modelled. */
  name?: string;
  rule?: string;
  ruleName?: string;
  policy?: string;
  conditions?: readonly string[];
}

export interface FirewallAnswer {
  name: string;
  kind: Firewall['kind'];
  verdict: Verdict;
  /** A packet that is allowed, a packet that is denied, or both. */
  flows: (Flow & { decisions: Decision[] })[];
}

export interface Reach {
  verdict: Verdict;
  /** Each firewall that sees any of the traffic, judged by itself. */
  firewalls: FirewallAnswer[];
}

const POINTS: Record<Place['point'], Decision['at']> = { out: 'source', in: 'destination', gateway: 'gateway' };

function decisionsOn({ catalog }: FirewallEngine, { stages }: Filter, packet: Packet): Decision[] {
  return stages.toReversed().flatMap((stage) => {
    const deciders = stage.decidersOf(packet);
    if (stage.place.ethernet && deciders.every(({ action }) => action === 'allow')) return [];
    return deciders.map((clause): Decision => {
      const decision = { at: POINTS[stage.place.point], action: clause.action as 'allow' | 'deny', by: clause.kind };
      const rule = ruleOf(clause);
      if (!rule)
        return clause.kind === 'unmodelled' || clause.kind === 'excluded'
          ? { ...decision, name: clause.part.name }
          : decision;
      const policy = catalog.find('policy', rule.policy)?.name;
      return { ...decision, rule: rule.id, ruleName: rule.name, policy, conditions: rule.conditions };
    });
  });
}

function answerOf(engine: FirewallEngine, { filter, seen }: Sighting): FirewallAnswer {
  const { firewall, stages } = filter;
  const search = engine.newSearch();
  const allowed = [
    findAsked(
      search,
      seen,
      stages.map((stage) => ending(stage, 'allow')),
    ),
  ];
  const denied = stages.map((stage) => findAsked(search, seen, [ending(stage, 'deny')]));
  const examples = (
    [
      ['allow', allowed],
      ['deny', denied],
    ] as const
  ).flatMap(([action, candidates]) => {
    const found = candidates.filter((candidate) => candidate !== undefined);
    const certain = found.find(({ packet, isSure }) => isSure && surelyGets(engine, filter, packet, action));
    const packet = (certain ?? found[0])?.packet;
    return packet ? { action, packet, isCertain: certain !== undefined } : [];
  });
  const isMixed = examples.length > 1;
  const flows = examples.map(({ action, packet, isCertain }) => {
    const decider = stages
      .flatMap((stage) => stage.decidersOf(packet))
      .find((one) => one.action === action && ruleOf(one));
    const example = { packet, firewall, decider, isCertain: isCertain || !isMixed };
    const decisions = decisionsOn(engine, filter, packet);
    const isSurelyAllowed = isCertain && action === 'allow';
    return {
      ...engine.flowOf(action === 'allow' ? 'allowed' : 'denied', example),
      decisions: isSurelyAllowed ? decisions.filter((one) => one.action === action) : decisions,
    };
  });
  const mixed = examples.every(({ isCertain }) => isCertain) ? 'partly' : 'may';
  const verdict = search.undecided ? 'undecided' : isMixed ? mixed : (examples[0]?.action ?? 'undecided');
  return { name: firewall.name, kind: firewall.kind, verdict, flows };
}

/** Throws when a name does not stand for exactly one thing with a known address, or no such packet can exist. */
export function reach(engine: FirewallEngine, selection: Selection): Reach {
  const asked = betweenAddresses(engine, askAbout(engine, selection));
  const answered = sightingsOf(engine, asked).map((sighting) => ({ ...sighting, answer: answerOf(engine, sighting) }));
  if (answered.length === 0 && !isPossible(engine, asked)) {
    throw new DriftwallError(
      'No such packet can exist: the two ends are one machine, or share no address family with the service.',
    );
  }
  const [verdict = 'allow', ...others] = unique(decisive(answered).map(({ answer }) => answer.verdict));
  const firewalls = answered.map(({ answer }) => answer);
  if (others.length === 0) return { verdict, firewalls };
  return { verdict: [verdict, ...others].includes('undecided') ? 'undecided' : 'may', firewalls };
}

function isPossible(engine: FirewallEngine, { sure, doubtful }: Asked): boolean {
  const possible = trafficBetween(engine.catalog.line, [[EVERYTHING, EVERYTHING]]);
  return engine.newSearch().find(within([...sure, ...doubtful], possible), []) !== undefined;
}
