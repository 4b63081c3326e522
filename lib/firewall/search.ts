import { type Box, common, holds, isFilled, largestIn, meets, type Packet, without } from './box.ts';
import { type Clause, precedes } from './clause.ts';
import type { EndpointLine } from './endpoint-line.ts';
import {
  boxAt,
  type Leg,
  narrowedAt,
  packetAt,
  type Region,
  type Trip,
  withBoxAt,
  withinAt,
  withoutRegion,
} from './legs.ts';
import { subtract } from './ranges.ts';
import { pickService, pickSourcePort } from './service-line.ts';
import type { View } from './shared-addresses.ts';
import type { Hit, Stage, StageHits } from './stage.ts';

/** Something that a packet must do at one stage: be decided by a clause that is accepted. */
export interface Goal {
  stage: Stage;
  /** The leg of the trip on which the stage sees the packet. Default: as it was sent. */
  leg?: Leg;
  accepts(clause: Clause): boolean;
  /** Set when only this clause is accepted. The region searched, or `limits`, must lie within its `maybe` boxes. */
  only?: Clause;
  /** Only packets within these are tried. */
  limits?: readonly Box[];
  /** It must hold however the unknowns turn out. A search for such a goal may miss a packet, so proves nothing. */
  surely?: boolean;
}

export function decidedBy(stage: Stage, only: Clause): Goal {
  return { stage, only, accepts: (clause) => clause === only };
}

export function ending(stage: Stage, action: 'allow' | 'deny'): Goal {
  return { stage, accepts: (clause) => clause.action === action };
}

/**
 * A last test for a packet that meets all the goals. It rejects one by returning a region around it, all of which it
 * would reject too.
 */
export type Sieve = (trip: Trip, region: Region) => Region | undefined;

/** Cutting away the largest rule that stops a packet saves steps. In a crowd, only the first few and those that act on it are tried. */
const MOST_BLOCKERS_TO_WEIGH = 32;

interface Task {
  region: Region;
  /** Narrows `region`, if the task is ever reached. */
  limit?: Box;
  /** The leg on which it does. */
  leg?: Leg;
  /** For each goal, the clause through which this task tries to meet it, once one is chosen. */
  through: readonly (Clause | undefined)[];
}

function isMet({ accepts, surely }: Goal, { firsts }: StageHits): boolean {
  if (!surely) return firsts.some(({ clause }) => accepts(clause));
  return firsts.every(({ clause }) => clause.action === 'jump' || accepts(clause));
}

function isSurelyMet(goals: readonly Goal[], trip: Trip): boolean {
  return goals.every((goal) => isMet({ ...goal, surely: true }, goal.stage.read(packetAt(trip, goal.leg))));
}

/** The sure hits that end a packet's way. There is always one, as every stage ends in a clause that matches all. */
function stopsOf({ firsts }: StageHits): [Hit, ...Hit[]] {
  const category = firsts.at(-1)?.clause.order[0];
  return firsts.filter(({ clause, isSure }) => isSure && clause.order[0] === category) as [Hit, ...Hit[]];
}

function mayJumpOver(stop: Clause, jump: Clause): boolean {
  return jump.action === 'jump' && jump.order[0] === stop.order[0] && !precedes(stop, jump);
}

/**
 * Looks for a packet that meets some goals. It tries one packet of a region; if that fails, it cuts away all that must
 * fail for the same reason, and goes on with the rest. When nothing is left, no such packet exists.
 */
export class Search {
  /** The budget ran out, so finding nothing proves nothing. */
  undecided = false;
  /** The clauses that kept packets from the clause that a goal asked for. */
  readonly blockers = new Set<Clause>();
  readonly #line: EndpointLine;
  #steps: number;

  constructor(line: EndpointLine, steps: number) {
    this.#line = line;
    this.#steps = steps;
  }

  find(regions: readonly Region[], goals: readonly Goal[], sieve?: Sieve): Trip | undefined {
    const trip = this.#first(regions, goals, sieve);
    if (!trip || !this.#isPooled(trip) || isSurelyMet(goals, trip)) return trip;
    return this.#inBothViews(regions, goals, sieve);
  }

  /** False when the packet's end is one of several VMs that share addresses, and the other view of them rules it out. */
  mayBeReal(packet: Packet, regions: readonly Box[], goals: readonly Goal[]): boolean {
    return !this.#isPooled(packet) || this.#inBothViews(regions, goals) !== undefined;
  }

  #isPooled({ from, to }: Packet): boolean {
    return Boolean(this.#line.hostAt(from)?.pool ?? this.#line.hostAt(to)?.pool);
  }

  /** A real packet shows both by name and by address (see shared-addresses.ts), so finding none in either view proves there is none. */
  #inBothViews(regions: readonly Region[], goals: readonly Goal[], sieve?: Sieve): Trip | undefined {
    const firstIn = (view: View): Trip | undefined =>
      this.#first(this.#line.shared.inView(view, regions), goals, sieve);
    return firstIn('byAddress') && firstIn('byName');
  }

  #first(regions: readonly Region[], goals: readonly Goal[], sieve?: Sieve): Trip | undefined {
    const through = goals.map(({ only }) => only);
    const narrowed = goals.reduce((left, { limits, leg }) => (limits ? withinAt(left, leg, limits) : left), regions);
    const tasks = narrowed.map((region): Task => ({ region, through })).reverse();
    for (let task = tasks.pop(); task && this.step(); task = tasks.pop()) {
      const region = task.limit ? narrowedAt(task.region, task.leg, task.limit) : task.region;
      const trip = this.sample(region);
      if (!trip) continue;
      const next = this.#afterFailure({ region, through: task.through }, trip, goals, sieve);
      if (!next) return trip;
      for (const one of next.reverse()) tasks.push(one);
    }
    return undefined;
  }

  /** As `find`, but prefers a packet that meets the goals whatever the unknowns turn out to be. */
  findBest(regions: readonly Region[], goals: readonly Goal[], sieve?: Sieve): Trip | undefined {
    const trip = this.find(regions, goals, sieve);
    if (!trip || isSurelyMet(goals, trip)) return trip;
    const strict = goals.map((goal) => ({ ...goal, surely: true, limits: goal.only?.sure }));
    return new Search(this.#line, Math.min(this.#steps, 500)).find(regions, strict, sieve) ?? trip;
  }

  /** Spends one step, if one is left. */
  step(): boolean {
    this.undecided ||= this.#steps-- <= 0;
    return !this.undecided;
  }

  /** A packet between two different machines, if the region has one. */
  sample(region: Region): Trip | undefined {
    if (!isFilled(region)) return undefined;
    const line = this.#line;
    let from = line.pick(region.from);
    let to = line.pick(region.to);
    if (from === undefined || to === undefined) return undefined;
    if (line.areOneMachine(from, to)) {
      const other = line.pick(subtract(region.to, line.selfOf(from)));
      if (other === undefined) from = line.pick(subtract(region.from, line.selfOf(to)));
      else to = other;
    }
    if (from === undefined) return undefined;
    const packet = { from, to, service: pickService(region.service), sourcePort: pickSourcePort(region.sourcePort) };
    if (!region.rewritten) return packet;
    const rewritten = region.rewritten.map(({ side, set }) => (side === 'service' ? pickService(set) : line.pick(set)));
    return rewritten.includes(undefined) ? undefined : { ...packet, rewritten: rewritten as bigint[] };
  }

  /** What is left to try, or nothing if the packet meets every goal. */
  #afterFailure(task: Task, trip: Trip, goals: readonly Goal[], sieve?: Sieve): Task[] | undefined {
    const { region, through } = task;
    for (const [at, goal] of goals.entries()) {
      const packet = packetAt(trip, goal.leg);
      const reading = goal.stage.read(packet);
      if (isMet(goal, reading)) continue;
      const chosen = through[at];
      if (!chosen) return goal.surely ? chooseSure(task, at, goal) : choose(task, at, goal, reading);
      const rival = reading.firsts.find(({ clause }) => clause.action !== 'jump' && !goal.accepts(clause));
      const seen = boxAt(region, goal.leg);
      const hole = goal.surely && rival ? rival.box : this.#blocked(seen, packet, chosen, goal.stage, reading);
      return tasksWithout(task, goal.leg, hole);
    }
    const rejected = sieve?.(trip, region);
    return rejected && withoutRegion(region, rejected).map((rest) => ({ region: rest, through }));
  }

  /** A region around the packet from which nothing reaches `chosen`. */
  #blocked(region: Box, packet: Packet, chosen: Clause, stage: Stage, reading: StageHits): Box {
    const { hits, firsts } = reading;
    const weighed = hits.length > MOST_BLOCKERS_TO_WEIGH ? [...hits.slice(0, MOST_BLOCKERS_TO_WEIGH), ...firsts] : hits;
    const earlier = weighed.filter(({ clause, isSure }) => isSure && stage.alwaysStops(clause, chosen));
    const largest = largestIn(region, earlier);
    const stops = largest ? [largest] : stopsOf(reading);
    for (const { clause } of stops) this.blockers.add(clause);
    if (largest) return largest.box;
    // The packet stops in a category that others jump out of, so keep clear of those jumps.
    let hole = stops.reduce((shared, { box }) => common(shared, box), region);
    for (const jump of stage.meeting(hole, (other) => stops.every(({ clause }) => mayJumpOver(clause, other)))) {
      hole = without(hole, jump.box).find((piece) => holds(piece, packet)) as Box;
    }
    return hole;
  }
}

function tasksWithout({ region, through }: Task, leg: Leg | undefined, hole: Box): Task[] {
  return without(boxAt(region, leg), hole).map((rest) => ({ region: withBoxAt(region, leg, rest), through }));
}

/**
 * Splits a task whose packet was decided by a clause that the goal does not accept. Beyond that clause's box anything
 * may happen. Within it, only an accepted clause that comes before it can help, so each of those gets a task.
 */
function choose(task: Task, at: number, { stage, leg, accepts }: Goal, reading: StageHits): Task[] {
  const [stop] = stopsOf(reading);
  const stopped = narrowedAt(task.region, leg, stop.box);
  const nearby = stage.meeting(boxAt(stopped, leg), (clause) => clause.action === 'jump' || accepts(clause));
  const mayJump = nearby.some(({ clause }) => mayJumpOver(stop.clause, clause));
  const better = nearby.filter(({ clause }) => accepts(clause) && (mayJump || !precedes(stop.clause, clause)));
  return [
    ...tasksWithout(task, leg, stop.box),
    ...better.map(({ clause, box }) => ({ region: stopped, limit: box, leg, through: task.through.with(at, clause) })),
  ];
}

/** A task for each accepted clause, where it surely matches. */
function chooseSure({ region, through }: Task, at: number, { stage, leg, accepts }: Goal): Task[] {
  const seen = boxAt(region, leg);
  return stage
    .meeting(seen, (clause) => accepts(clause) && !clause.conditions)
    .flatMap(({ clause }) =>
      clause.sure
        .filter((box) => meets(box, seen))
        .map((limit) => ({ region, limit, leg, through: through.with(at, clause) })),
    );
}
