import { type Box, holds, type Packet } from './box.ts';
import { BoxIndex } from './box-index.ts';
import { type Clause, compareClauses, type Place, precedes } from './clause.ts';

/** One of a clause's `maybe` boxes. */
export interface Match {
  clause: Clause;
  box: Box;
}

/** A clause that may match one packet. If it surely does, `box` is a region in which it surely matches too. */
export interface Hit extends Match {
  isSure: boolean;
}

export interface StageHits {
  hits: readonly Hit[];
  /** The hits that may act on the packet, jumps included. There are several only where something is unknown. */
  firsts: readonly Hit[];
}

/** Where this many rules match one packet, the search for each of them is likely to try that same packet. */
const CROWD = 64;
const MOST_REMEMBERED = 64;

function keyOf({ from, to, service, sourcePort }: Packet): string {
  return `${from} ${to} ${service} ${sourcePort}`;
}

function hitOf(match: Match, packet: Packet): Hit {
  const { clause } = match;
  const sure = clause.conditions
    ? undefined
    : clause.doubts.length === 0
      ? match.box
      : clause.sure.find((box) => holds(box, packet));
  return { clause, box: sure ?? match.box, isSure: sure !== undefined };
}

function firstsAmong(hits: readonly Hit[]): Hit[] {
  const firsts: Hit[] = [];
  let category: number | undefined;
  let stops: Clause[] = [];
  let mayJump = false;
  for (const hit of hits) {
    const { clause } = hit;
    if (clause.order[0] !== category) {
      if (stops.length > 0 && !mayJump) break;
      [category, stops, mayJump] = [clause.order[0], [], false];
    }
    if (stops.some((stop) => precedes(stop, clause))) continue;
    firsts.push(hit);
    if (hit.isSure) stops.push(clause);
    mayJump ||= clause.action === 'jump';
  }
  return firsts;
}

/** The ordered clauses at one place. A flow gets through when every stage of its firewall allows it. */
export class Stage {
  readonly place: Place;
  /** In a patched stage, only those that the patch brought. */
  readonly clauses: readonly Clause[];
  readonly #index: BoxIndex<Match>;
  readonly #byKey: ReadonlyMap<string, Clause>;
  readonly #jumpsIn: ReadonlySet<number>;
  readonly #base: { stage: Stage; hidden: ReadonlySet<Clause> } | undefined;
  #crowded: Map<string, StageHits> | undefined;

  constructor(place: Place, clauses: readonly Clause[], base?: { stage: Stage; hidden: ReadonlySet<Clause> }) {
    this.place = place;
    this.clauses = clauses;
    this.#index = new BoxIndex(clauses.flatMap((clause) => clause.maybe.map((box) => ({ clause, box }))));
    this.#byKey = new Map(clauses.map((clause) => [clause.key, clause]));
    const jumps = clauses.filter(({ action }) => action === 'jump').map(({ order }) => order[0]);
    this.#jumpsIn = new Set([...jumps, ...(base ? base.stage.#jumpsIn : [])]);
    this.#base = base;
  }

  /** It shares this stage's index, so it costs as much as the change. */
  patched(removed: readonly Clause[], added: readonly Clause[]): Stage {
    if (removed.length + added.length === 0) return this;
    return new Stage(this.place, added, { stage: this, hidden: new Set(removed) });
  }

  clause(key: string): Clause | undefined {
    const inherited = this.#base?.stage.clause(key);
    return this.#byKey.get(key) ?? (inherited && this.#base?.hidden.has(inherited) ? undefined : inherited);
  }

  /** Whether a packet that `earlier` matches can never reach `later`. A jump could take it past `earlier`. */
  alwaysStops(earlier: Clause, later: Clause): boolean {
    const [category] = earlier.order;
    return precedes(earlier, later) && (category === later.order[0] || !this.#jumpsIn.has(category));
  }

  read(packet: Packet): StageHits {
    const known = this.#crowded?.get(keyOf(packet));
    if (known) return known;
    const own = this.#index.at(packet).map((match) => hitOf(match, packet));
    const hits = this.#withInherited(own, (base) => base.read(packet).hits);
    const reading = { hits, firsts: firstsAmong(hits) };
    if (hits.length >= CROWD) {
      if (!this.#crowded || this.#crowded.size >= MOST_REMEMBERED) this.#crowded = new Map();
      this.#crowded.set(keyOf(packet), reading);
    }
    return reading;
  }

  /** The clauses that may decide a packet: one, unless something unknown has a say. */
  decidersOf(packet: Packet): Clause[] {
    return this.read(packet)
      .firsts.map(({ clause }) => clause)
      .filter(({ action }) => action !== 'jump');
  }

  meeting(region: Box, isWanted: (clause: Clause) => boolean): Match[] {
    const own = this.#index.meeting(region, ({ clause }) => isWanted(clause));
    return this.#withInherited(own, (base) => base.meeting(region, isWanted));
  }

  #withInherited<M extends Match>(own: M[], ask: (base: Stage) => readonly M[]): M[] {
    if (!this.#base) return own;
    const { stage, hidden } = this.#base;
    const kept = ask(stage).filter(({ clause }) => !hidden.has(clause));
    return own.length === 0 ? kept : [...kept, ...own].sort((a, b) => compareClauses(a.clause, b.clause));
  }
}
