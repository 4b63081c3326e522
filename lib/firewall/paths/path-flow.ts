import { unique } from '../../collections.ts';
import type { Flow, Hop } from '../../findings/schema.ts';
import type { Packet } from '../box.ts';
import type { Catalog } from '../catalog.ts';
import { type Clause, ruleOf } from '../clause.ts';
import { flowOf } from '../example.ts';
import { packetAt, type Trip } from '../legs.ts';
import { formatService } from '../service-line.ts';
import { type Check, checksOf, type Remark, type Step, type Translation, type Way } from './way.ts';

/** A trip that a search found, on its way. */
export interface Journey {
  way: Way;
  trip: Trip;
  isCertain: boolean;
}

const WITHOUT_RULE: Partial<Record<Clause['kind'], string>> = {
  off: 'the firewall is off',
  unmatched: 'no rule matches',
};

/** It lets a packet by because the end that it stands at is none of its business. */
export function isBystander({ kind, part }: Clause, isOneOfMany: boolean): boolean {
  return kind === 'no-workload' || (isOneOfMany && part.part === 'exclusion' && !!part.builtIn && !part.bound);
}

export function hasManyDistributed(way: Way): boolean {
  return (
    unique(checksOf(way).flatMap(({ firewall }) => (firewall.kind === 'distributed' ? firewall.id : []))).length > 1
  );
}

export function decidersAt({ stage, leg }: Check, trip: Trip): Clause[] {
  return stage.decidersOf(packetAt(trip, leg));
}

function nameAt({ line }: Catalog, point: bigint): string {
  const owners = line.hostAt(point)?.owners ?? [];
  return (owners.length === 1 ? owners[0]?.name : line.addressAt(point)) ?? 'any';
}

/** "rule tls, if it meets context profile tls" */
function clauseText(clause: Clause): string {
  const { kind, part } = clause;
  if (kind === 'unmodelled') return `${part.name}, which driftwall does not model`;
  if (kind === 'excluded') return `the exclusion ${part.name}`;
  const conditions = ruleOf(clause)?.conditions?.join(' and ');
  return WITHOUT_RULE[kind] ?? `rule ${part.name}${conditions ? `, if it meets ${conditions}` : ''}`;
}

function checkHop(catalog: Catalog, check: Check, trip: Trip, isOneOfMany: boolean): Hop[] {
  const { firewall, stage, leg } = check;
  const { point, direction, ethernet } = stage.place;
  const deciders = decidersAt(check, trip);
  const [action, ...others] = unique(deciders.map((clause) => clause.action as 'allow' | 'deny'));
  const verdict = others.length > 0 ? 'may' : (action as Hop['verdict']);
  if ((ethernet && verdict === 'allow') || deciders.every((clause) => isBystander(clause, isOneOfMany))) return [];
  const packet = packetAt(trip, leg);
  const where = {
    out: `leaving ${nameAt(catalog, packet.from)}`,
    in: `entering ${nameAt(catalog, packet.to)}`,
    gateway: direction && `${direction}bound`,
  }[point];
  const rule = deciders.map(ruleOf).find(Boolean);
  const why =
    verdict === 'may'
      ? `decided by ${unique(deciders.map(clauseText)).join('; or by ')}`
      : !rule && clauseText(deciders[0] as Clause);
  const note = [where, why].filter(Boolean).join(': ');
  const named = rule && { rule: rule.id, ruleName: rule.name };
  return [{ hop: firewall.name, id: firewall.id, kind: firewall.kind, verdict, ...named, ...(note && { note }) }];
}

function translationHop({ line }: Catalog, { rewrite, before, leg, bypasses }: Translation, trip: Trip): Hop {
  const { part, gives } = rewrite;
  const [old, now] = [packetAt(trip, before), packetAt(trip, leg)];
  const address = (point: bigint): string => line.addressAt(point) ?? line.hostAt(point)?.owners[0]?.name ?? 'any';
  const end = ({ to, service }: Packet): string => `${address(to)} ${formatService(service)}`;
  const translation = [
    gives.to && `${end(old)} → ${end(now)}`,
    gives.from && `source ${address(old.from)} → ${address(now.from)}`,
  ].filter(Boolean);
  return {
    ...{ hop: part.name, id: part.id, kind: part.part, verdict: 'allow' as const, rule: part.id, ruleName: part.name },
    ...(translation.length > 0 && { translation: translation.join(', ') }),
    ...(bypasses && { note: `bypasses the firewall of ${bypasses}` }),
  };
}

function remarkHop({ part, verdict, note }: Remark): Hop {
  return { hop: part.name, id: part.id, kind: 'route', verdict: verdict === 'deny' ? verdict : 'may', note };
}

/** Each step that has a say, in order. What a way assumes is shown only where it leaves the verdict in doubt. */
export function hopsOf(catalog: Catalog, { way, trip, isCertain }: Journey): Hop[] {
  const isOneOfMany = hasManyDistributed(way);
  return way.steps.flatMap((step: Step) => {
    if (step.kind === 'check') return checkHop(catalog, step, trip, isOneOfMany);
    if (step.kind === 'translation') return translationHop(catalog, step, trip);
    return step.verdict === 'assumed' && isCertain ? [] : remarkHop(step);
  });
}

/** The checks of a way, from the one that tells a person most: the destination's, the source's, then the gateways'. */
export function tellingOrder(way: Way): Check[] {
  const checks = checksOf(way).filter(({ stage }) => !stage.place.ethernet);
  return ['in', 'out', 'gateway'].flatMap((point) =>
    checks.filter(({ stage }) => stage.place.point === point).reverse(),
  );
}

export interface Decider {
  check: Check;
  clause: Clause;
}

/** The clause that best explains why a trip is allowed, or the first that may deny it. */
export function deciderOf({ way, trip }: Pick<Journey, 'way' | 'trip'>, action: 'allow' | 'deny'): Decider | undefined {
  const isOneOfMany = hasManyDistributed(way);
  const all = (action === 'allow' ? tellingOrder(way) : checksOf(way)).flatMap((check) => {
    const deciders = decidersAt(check, trip);
    const isSure = deciders.every((clause) => clause.action === action);
    const clause = deciders.find((one) => one.action === action && !isBystander(one, isOneOfMany));
    return clause ? { check, clause, isSure } : [];
  });
  return (action === 'deny' && all.find(({ isSure }) => isSure)) || all[0];
}

/** `shown` is the journey whose hops are told, where that is another: for a closed flow, the one that is now stopped. */
export function flowAlong(
  catalog: Catalog,
  effect: Flow['effect'],
  journey: Journey,
  decider: Decider | undefined,
  shown: Journey | null = journey,
): Flow {
  const { way, trip, isCertain } = journey;
  const packet = { ...packetAt(trip, way.leg), from: trip.from };
  const path = shown ? hopsOf(catalog, shown) : [];
  const stop =
    effect === 'opened' || effect === 'allowed'
      ? path.find(({ verdict, rule }) => verdict === 'deny' && rule)
      : undefined;
  const via = way.leg.to === undefined ? undefined : catalog.line.addressAt(trip.to);
  return {
    ...flowOf(catalog, effect, { packet, firewall: decider?.check.firewall, decider: decider?.clause, isCertain }),
    ...(via && { via }),
    ...(stop && { stoppedBy: stop.rule, stoppedByName: stop.ruleName }),
    ...(path.some(({ kind }) => kind !== 'distributed') && { path }),
  };
}
