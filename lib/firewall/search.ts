import { type Box, common, holds, isFilled, largestIn, meets, type Packet, within, without } from './box.ts';
import { type Clause, precedes } from './clause.ts';
import type { EndpointLine } from './endpoint-line.ts';
import type { View } from './pools.ts';
import { subtract } from './ranges.ts';
import { pickService, pickSourcePort } from './service-line.ts';
import type { Hit, Reading, Stage } from './stage.ts';

/** Something that a packet must do at one stage: be decided by a clause that is accepted. */
export interface Goal {
  stage: Stage;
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

interface Task {
  region: Box;
  /** Narrows `region`, if the task is ever reached. */
  limit?: Box;
  /** For each goal, the clause through which this task tries to meet it, once one is chosen. */
  through: readonly (Clause | undefined)[];
}

function isMet({ accepts, surely }: Goal, { firsts }: Reading): boolean {
  if (!surely) return firsts.some(({ clause }) => accepts(clause));
  return firsts.every(({ clause }) => clause.action === 'jump' || accepts(clause));
}

function isSurelyMet(goals: readonly Goal[], packet: Packet): boolean {
  return goals.every((goal) => isMet({ ...goal, surely: true }, goal.stage.read(packet)));
}

/** The sure hits that end a packet's way. There is always one, as every stage ends in a clause that matches all. */
function stopsOf({ firsts }: Reading): [Hit, ...Hit[]] {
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

  find(regions: readonly Box[], goals: readonly Goal[]): Packet | undefined {
    const packet = this.#first(regions, goals);
    if (!packet || !this.#isPooled(packet) || isSurelyMet(goals, packet)) return packet;
    return this.#inBothViews(regions, goals);
  }

  /** Whether a packet that was found may stand for a real one, where `regions` may hold more than is meant. */
  mayBeReal(packet: Packet, regions: readonly Box[], goals: readonly Goal[]): boolean {
    return !this.#isPooled(packet) || this.#inBothViews(regions, goals) !== undefined;
  }

  #isPooled({ from, to }: Packet): boolean {
    return Boolean(this.#line.hostAt(from)?.pool ?? this.#line.hostAt(to)?.pool);
  }

  /** A real packet shows in both views of a pool, so one view without any is proof. */
  #inBothViews(regions: readonly Box[], goals: readonly Goal[]): Packet | undefined {
    const firstIn = (view: View): Packet | undefined => this.#first(this.#line.pools.inView(view, regions), goals);
    return firstIn('byAddress') && firstIn('byName');
  }

  #first(regions: readonly Box[], goals: readonly Goal[]): Packet | undefined {
    const through = goals.map(({ only }) => only);
    const narrowed = goals.reduce((left, { limits }) => (limits ? within(left, limits) : left), regions);
    const tasks = narrowed.map((region): Task => ({ region, through })).reverse();
    for (let task = tasks.pop(); task && this.step(); task = tasks.pop()) {
      const region = task.limit ? common(task.region, task.limit) : task.region;
      const packet = this.sample(region);
      if (!packet) continue;
      const next = this.#afterFailure({ region, through: task.through }, packet, goals);
      if (!next) return packet;
      for (const one of next.reverse()) tasks.push(one);
    }
    return undefined;
  }

  /** As `find`, but prefers a packet that meets the goals whatever the unknowns turn out to be. */
  findBest(regions: readonly Box[], goals: readonly Goal[]): Packet | undefined {
    const packet = this.find(regions, goals);
    if (!packet || isSurelyMet(goals, packet)) return packet;
    const strict = goals.map((goal) => ({ ...goal, surely: true, limits: goal.only?.sure }));
    return new Search(this.#line, Math.min(this.#steps, 500)).find(regions, strict) ?? packet;
  }

  /** Spends one step, if one is left. */
  step(): boolean {
    this.undecided ||= this.#steps-- <= 0;
    return !this.undecided;
  }

  /** A packet between two different machines, if the region has one. */
  sample(region: Box): Packet | undefined {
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
    return { from, to, service: pickService(region.service), sourcePort: pickSourcePort(region.sourcePort) };
  }

  /** What is left to try, or nothing if the packet meets every goal. */
  #afterFailure(task: Task, packet: Packet, goals: readonly Goal[]): Task[] | undefined {
    for (const [at, goal] of goals.entries()) {
      const reading = goal.stage.read(packet);
      if (isMet(goal, reading)) continue;
      const chosen = task.through[at];
      if (!chosen) return goal.surely ? chooseSure(task, at, goal) : choose(task, at, goal, reading);
      const rival = reading.firsts.find(({ clause }) => clause.action !== 'jump' && !goal.accepts(clause));
      const hole = goal.surely && rival ? rival.box : this.#blocked(task.region, packet, chosen, goal.stage, reading);
      return without(task.region, hole).map((region) => ({ region, through: task.through }));
    }
    return undefined;
  }

  /** A region around the packet from which nothing reaches `chosen`. */
  #blocked(region: Box, packet: Packet, chosen: Clause, stage: Stage, reading: Reading): Box {
    const earlier = reading.hits.filter(({ clause, isSure }) => isSure && stage.alwaysStops(clause, chosen));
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

/** Where the clause that stopped the packet matches, only an accepted clause that comes first can do better. */
function choose({ region, through }: Task, at: number, { stage, accepts }: Goal, reading: Reading): Task[] {
  const [stop] = stopsOf(reading);
  const stopped = common(region, stop.box);
  const nearby = stage.meeting(stopped, (clause) => clause.action === 'jump' || accepts(clause));
  const mayJump = nearby.some(({ clause }) => mayJumpOver(stop.clause, clause));
  const better = nearby.filter(({ clause }) => accepts(clause) && (mayJump || !precedes(stop.clause, clause)));
  return [
    ...without(region, stop.box).map((rest) => ({ region: rest, through })),
    ...better.map(({ clause, box }) => ({ region: stopped, limit: box, through: through.with(at, clause) })),
  ];
}

function chooseSure({ region, through }: Task, at: number, { stage, accepts }: Goal): Task[] {
  return stage
    .meeting(region, (clause) => accepts(clause) && !clause.conditions)
    .flatMap(({ clause }) =>
      clause.sure
        .filter((box) => meets(box, region))
        .map((limit) => ({ region, limit, through: through.with(at, clause) })),
    );
}
