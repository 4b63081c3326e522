import { unique } from '../collections.ts';
import { type Box, holds, meets, type Packet } from './box.ts';
import { advance, EVERYTHING, type Ranges, rank } from './ranges.ts';

/** Finer buckets leave fewer boxes to test exactly, which pays for their memory only where there are many boxes. */
const BUCKETS = { fewest: 1024, most: 4096, boxesForEach: 16 };
/** A set that reaches into more buckets than this rules out too little to be worth looking up. */
const MOST_BUCKETS_TO_READ = 256;
/** Fewer entries than this are quicker to scan. */
const FEWEST_TO_INDEX = 16;

function usedWordsOf(row: Int32Array): Int32Array {
  const used: number[] = [];
  for (let word = 0; word < row.length; word++) if (row[word] !== 0) used.push(word);
  return Int32Array.from(used);
}

/** Cuts one side's line into buckets, and keeps for each a bit vector of the boxes that reach into it. */
class Axis {
  readonly #cuts: readonly bigint[];
  readonly #words: number;
  readonly #rows: Int32Array;
  readonly #usedWords: (Int32Array | undefined)[] = [];

  constructor(sets: readonly Ranges[]) {
    const distinct = unique(sets);
    const buckets = Math.min(Math.max(sets.length / BUCKETS.boxesForEach, BUCKETS.fewest), BUCKETS.most);
    const stride = Math.ceil(distinct.length / buckets);
    // Cutting where the sets themselves have boundaries puts the most buckets where the most sets are.
    const samples = distinct.filter((_, at) => at % stride === 0).map((set, at) => set[at % set.length] as bigint);
    this.#cuts = unique(samples).sort((a, b) => (a < b ? -1 : 1));
    const words = Math.ceil(sets.length / 32);
    const rows = new Int32Array((this.#cuts.length + 2) * words);
    // Each box flips its bit where a run of buckets starts and ends; one pass then carries the flips down the rows.
    const runs = new Map(distinct.map((set) => [set, this.#runsOf(set)]));
    for (const [bit, set] of sets.entries()) {
      for (const bucket of runs.get(set) ?? []) {
        (rows[bucket * words + (bit >>> 5)] as number) ^= 1 << bit;
      }
    }
    for (let at = words; at < rows.length; at++) (rows[at] as number) ^= rows[at - words] as number;
    this.#words = words;
    this.#rows = rows;
  }

  /** The bit vector of a point's bucket, and which of its words are not zero. */
  at(point: bigint): { row: Int32Array; used: Int32Array } {
    const bucket = rank(this.#cuts, point);
    const row = this.#row(bucket);
    this.#usedWords[bucket] ??= usedWordsOf(row);
    return { row, used: this.#usedWords[bucket] };
  }

  near(set: Ranges): Int32Array {
    const found = new Int32Array(this.#words);
    if (set === EVERYTHING) return found.fill(-1);
    const runs = this.#runsOf(set);
    for (let at = 0, read = 0; at < runs.length; at += 2) {
      const [start, end] = [runs[at] as number, runs[at + 1] as number];
      read += end - start;
      if (read > MOST_BUCKETS_TO_READ) return found.fill(-1);
      for (let bucket = start; bucket < end; bucket++) {
        const row = this.#row(bucket);
        for (let word = 0; word < row.length; word++) (found[word] as number) |= row[word] as number;
      }
    }
    return found;
  }

  #row(bucket: number): Int32Array {
    return this.#rows.subarray(bucket * this.#words, (bucket + 1) * this.#words);
  }

  /** The buckets that a set reaches into, as ascending boundaries. */
  #runsOf(set: Ranges): number[] {
    const runs: number[] = [];
    for (let at = 0, first = 0; at < set.length; at += 2) {
      first = advance(this.#cuts, set[at] as bigint, first);
      if (first <= (runs.at(-1) ?? -1)) runs.pop();
      else runs.push(first);
      runs.push(advance(this.#cuts, (set[at + 1] as bigint) - 1n, first) + 1);
    }
    return runs;
  }
}

interface Axes extends Record<'from' | 'to' | 'service', Axis> {
  /** For each bit, the index of its entry. */
  order: readonly number[];
}

/**
 * Finds the entries whose box holds a packet, or meets another box, in their order. The axes only narrow the
 * candidates, and each one left is tested exactly, so a question may bring boundaries that no entry has.
 */
export class BoxIndex<Entry extends { box: Box }> {
  readonly #entries: readonly Entry[];
  #built: Axes | undefined;

  constructor(entries: readonly Entry[]) {
    this.#entries = entries;
  }

  at(packet: Packet): Entry[] {
    const test = ({ box }: Entry): boolean => holds(box, packet);
    if (this.#entries.length < FEWEST_TO_INDEX) return this.#entries.filter(test);
    const axes = this.#axes;
    const [from, to, service] = [axes.from.at(packet.from), axes.to.at(packet.to), axes.service.at(packet.service)];
    const { used } = [from, to].reduce((fewest, one) => (one.used.length < fewest.used.length ? one : fewest), service);
    return this.#inAll(used, from.row, to.row, service.row, test);
  }

  meeting(region: Box, isWanted: (entry: Entry) => boolean): Entry[] {
    const test = (entry: Entry): boolean => isWanted(entry) && meets(entry.box, region);
    if (this.#entries.length < FEWEST_TO_INDEX) return this.#entries.filter(test);
    const { from, to, service } = this.#axes;
    return this.#inAll(undefined, from.near(region.from), to.near(region.to), service.near(region.service), test);
  }

  get #axes(): Axes {
    if (this.#built) return this.#built;
    // With the boxes for any service together, and the rest by service, most words of a service's row are zero.
    const firsts = this.#entries.map(({ box }) => Number(box.service[0]));
    const order = [...firsts.keys()].sort((a, b) => (firsts[a] as number) - (firsts[b] as number));
    const axis = (side: keyof Box): Axis => new Axis(order.map((at) => (this.#entries[at] as Entry).box[side]));
    this.#built = { order, from: axis('from'), to: axis('to'), service: axis('service') };
    return this.#built;
  }

  /** `words` are the only ones in which all three rows can have a bit. Default: any. */
  #inAll(
    words: Int32Array | undefined,
    a: Int32Array,
    b: Int32Array,
    c: Int32Array,
    test: (entry: Entry) => boolean,
  ): Entry[] {
    const { order } = this.#axes;
    const found: number[] = [];
    for (let at = 0; at < (words ?? a).length; at++) {
      const word = words ? (words[at] as number) : at;
      let bits = (c[word] as number) & (a[word] as number);
      if (bits !== 0) bits &= b[word] as number;
      for (; bits !== 0; bits &= bits - 1) {
        const index = order[word * 32 + 31 - Math.clz32(bits & -bits)];
        if (index !== undefined && test(this.#entries[index] as Entry)) found.push(index);
      }
    }
    return found.sort((one, other) => one - other).map((index) => this.#entries[index] as Entry);
  }
}
