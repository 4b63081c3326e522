import { type Box, box } from '../box.ts';
import { boxAt, type Leg, narrowedAt, REWRITABLE, type Region } from '../legs.ts';
import type { Balancer, Firewall, Nat } from '../model.ts';
import type { PathPart } from '../path-model.ts';
import { EVERYTHING } from '../ranges.ts';
import { ending, type Goal } from '../search.ts';
import type { Stage } from '../stage.ts';
import type { Rewrite } from './rewrites.ts';

/** A firewall judges the packet. */
export interface Check {
  kind: 'check';
  firewall: Firewall;
  stage: Stage;
  /** The index of the stage in its filter. */
  at: number;
  leg: Leg;
}

/** A NAT rule or a balancer matches the packet. */
export interface Translation {
  kind: 'translation';
  rewrite: Rewrite;
  before: Leg;
  leg: Leg;
  /** The name of the gateway whose firewall the packet thereby skips. */
  bypasses?: string;
}

/** Something about the route that stops the packet, may stop it, or is taken to be so on this way and not on another. */
export interface Remark {
  kind: 'remark';
  verdict: 'deny' | 'may' | 'assumed';
  part: Pick<PathPart, 'id' | 'name' | 'origin'> & { part: PathPart['part'] };
  note: string;
}

export type Step = Check | Translation | Remark;

/**
 * Some trips that all take the same steps. Where it is not known which steps a packet takes, it is on several ways,
 * each with a remark on what it assumes. A way goes on past a missing route, to show where the packet was meant to go.
 */
export interface Way {
  region: Region;
  /** The last leg so far. */
  leg: Leg;
  steps: readonly Step[];
}

export function wayFrom(sent: Box): Way {
  return { region: sent, leg: {}, steps: [] };
}

/** The packets as they are at the end of a way. */
export function arriving({ region, leg }: Way): Box {
  return boxAt(region, leg);
}

export function narrowedWay(way: Way, limit: Box): Way {
  return { ...way, region: narrowedAt(way.region, way.leg, limit) };
}

/** The trips of a way that a user means by `packets`, whose `to` and `service` are as sent, or else where they end up. */
export function tripsMeant(way: Way, packets: Box, isSent: boolean): Region {
  if (isSent) return narrowedAt(way.region, {}, packets);
  const sent = narrowedAt(way.region, {}, box({ from: packets.from, sourcePort: packets.sourcePort }));
  return narrowedAt(sent, way.leg, box({ to: packets.to, service: packets.service }));
}

/** The trips of a way that end up within `limits`, or that are sent to an address which one of them names. */
export function tripsWithin(way: Way, limits: readonly Box[] | undefined): Region[] {
  if (!limits) return [way.region];
  const sent = way.leg.to === undefined ? [] : limits.filter(({ to }) => to !== EVERYTHING);
  return [...limits.map((one) => tripsMeant(way, one, false)), ...sent.map((one) => tripsMeant(way, one, true))];
}

export function withSteps(way: Way, ...steps: readonly Step[]): Way {
  return { ...way, steps: [...way.steps, ...steps] };
}

export function remarked(way: Way, verdict: Remark['verdict'], part: Remark['part'], note: string): Way {
  return withSteps(way, { kind: 'remark', verdict, part, note });
}

/** Each stage of a filter that `isHere` accepts. */
export function checksAt(
  { firewall, stages }: { firewall: Firewall; stages: readonly Stage[] },
  leg: Leg,
  isHere: (stage: Stage) => boolean,
): Check[] {
  return stages.flatMap((stage, at) => (isHere(stage) ? { kind: 'check' as const, firewall, stage, at, leg } : []));
}

/** The way of any packet through one firewall that is judged by itself. */
export function wayThrough(filter: Parameters<typeof checksAt>[0]): Way {
  const checks = checksAt(filter, {}, () => true).reverse();
  const isAtSource = ({ stage }: Check): boolean => stage.place.point === 'out';
  return withSteps(wayFrom(box({})), ...checks.filter(isAtSource), ...checks.filter((check) => !isAtSource(check)));
}

export function translated(way: Way, rewrite: Rewrite, bypasses?: string): Way {
  const rewritten = [...(way.region.rewritten ?? [])];
  const leg = { ...way.leg };
  for (const side of REWRITABLE) {
    const set = rewrite.gives[side];
    if (set) leg[side] = rewritten.push({ side, set }) - 1;
  }
  const step: Translation = { kind: 'translation', rewrite, before: way.leg, leg, bypasses };
  const next = {
    region: rewritten.length > 0 ? { ...way.region, rewritten } : way.region,
    leg,
    steps: [...way.steps, step],
  };
  return rewrite.doubt ? remarked(next, 'may', rewrite.part, rewrite.doubt) : next;
}

export function checksOf({ steps }: Way): Check[] {
  return steps.filter((step) => step.kind === 'check');
}

export function translationsOf({ steps }: Way): Translation[] {
  return steps.filter((step) => step.kind === 'translation');
}

export function remarksOf({ steps }: Way, verdict: Remark['verdict']): Remark[] {
  return steps.filter((step) => step.kind === 'remark').filter((remark) => remark.verdict === verdict);
}

/** The NAT rules and balancers that send the packet on to another address. */
export function carriersOf(way: Way): (Nat | Balancer)[] {
  return translationsOf(way).flatMap(({ rewrite }) => (rewrite.gives.to ? rewrite.part : []));
}

export function hasRoute(way: Way): boolean {
  return remarksOf(way, 'deny').length === 0;
}

/** That each of these firewalls lets the packet through. */
export function passing(checks: readonly Check[]): Goal[] {
  return checks.map(({ stage, leg }) => ({ ...ending(stage, 'allow'), leg }));
}
