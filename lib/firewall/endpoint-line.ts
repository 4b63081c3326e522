import { append, cached, unique } from '../collections.ts';
import { type Family, formatAddress, parseAddressRange } from './addresses.ts';
import { addressKey, FIRST_IPV6_KEY, familyOfKey, type Host, hostsOf } from './hosts.ts';
import type { Workload } from './model.ts';
import {
  has,
  intersect,
  NOTHING,
  pointsIn,
  prefer,
  type Ranges,
  rank,
  runsOf,
  span,
  subtract,
  union,
} from './ranges.ts';
import { SharedAddresses } from './shared-addresses.ts';

const KEYS = FIRST_IPV6_KEY + (1n << 128n);

/**
 * Numbers everything that can send or receive, so that any set of endpoints is a few ranges:
 *
 *     | hosts | every other address | those addresses again, each as a workload that is not listed |
 *
 * Hosts are in the order of their addresses, so a CIDR is one range in each of the three stretches.
 */
export class EndpointLine {
  /** Listed workloads, at their known addresses. */
  readonly addressed: Ranges;
  /** The same, and workloads with no known address. */
  readonly listed: Ranges;
  /** Listed workloads in an address family that they do not use yet. */
  readonly latent: Ranges;
  /** Addresses that are no workload. */
  readonly bare: Ranges;
  readonly outside: Ranges;
  /** A workload that is in no group, at any internal address: one that is not listed, or appears tomorrow. */
  readonly unlisted: Ranges;
  /** Addresses that a person could send from: no "this network", multicast or reserved ones. */
  readonly routable: Ranges;
  readonly family: Record<Family, Ranges>;
  readonly shared: SharedAddresses;

  readonly #hosts: readonly Host[];
  readonly #hostKeys: readonly bigint[];
  readonly #takenKeys: readonly bigint[];
  /** For each taken key, how many free ones lie below it. */
  readonly #freeBelow: readonly bigint[];
  /** Made once, so that the sets of thousands of groups share them. */
  readonly #points: readonly bigint[];
  readonly #firstBare: bigint;
  readonly #placesOf = new Map<string, number[]>();
  readonly #parsed = new Map<string, Ranges | undefined>();
  /** The hosts with addresses whose workload is known. */
  readonly #named: Ranges;
  #taken: Ranges | undefined;
  readonly #familiar: readonly Ranges[];

  constructor(workloads: readonly Workload[], internalRanges: readonly string[]) {
    const { addressed, unaddressed, latent } = hostsOf(workloads);
    const hosts = [...addressed, ...unaddressed, ...latent];
    this.#hosts = hosts;
    this.#hostKeys = addressed.map(({ key }) => key);
    this.#takenKeys = unique(this.#hostKeys);
    this.#freeBelow = this.#takenKeys.map((key, taken) => key - BigInt(taken));
    this.#points = Array.from({ length: hosts.length + 1 }, (_, place) => BigInt(place));
    this.#firstBare = BigInt(hosts.length);
    this.shared = new SharedAddresses(hosts, (places) => this.#at(places));
    for (const [place, { owners }] of hosts.entries()) {
      if (owners.length === 1) append(this.#placesOf, (owners[0] as Workload).id, place);
    }

    const inFamily = (family: Family, all: string): Ranges =>
      union([this.ofAddresses([all]), this.#at([...hosts.keys()].filter((place) => hosts[place]?.family === family))]);
    this.family = { 4: inFamily(4, '0.0.0.0/0'), 6: inFamily(6, '::/0') };
    this.addressed = span(0, addressed.length - 1);
    const located = addressed.length + unaddressed.filter(({ pool }) => pool).length;
    this.#named = subtract(span(0, located - 1), this.shared.byAddress);
    this.listed = span(0, hosts.length - latent.length - 1);
    this.latent = span(hosts.length - latent.length, hosts.length - 1);
    const free = KEYS - BigInt(this.#takenKeys.length);
    this.bare = span(this.#firstBare, this.#firstBare + free - 1n);
    const internal = this.ofAddresses(internalRanges);
    this.outside = subtract(this.bare, internal);
    this.unlisted = subtract(this.ofAddresses([...internalRanges, 'fc00::/7']), span(0, this.#firstBare + KEYS - 1n));
    this.routable = this.ofAddresses(['1.0.0.0-126.255.255.255', '128.0.0.0-223.255.255.255', '2000::/3', 'fc00::/7']);
    const documentation = this.ofAddresses(['203.0.113.7-203.0.113.254', '2001:db8::7-2001:db8::ffff']);
    this.#familiar = [intersect(documentation, this.outside), internal, this.routable];
  }

  /** Whatever is at an address, a CIDR or `first-last`. Absent when the text is none of these. */
  ofAddress(text: string): Ranges | undefined {
    return cached(this.#parsed, text, () => {
      const range = parseAddressRange(text);
      return range && this.#ofKeys(addressKey(range.family, range.first), addressKey(range.family, range.last));
    });
  }

  /** Text that is no address adds nothing. */
  ofAddresses(texts: readonly string[]): Ranges {
    return union(texts.map((text) => this.ofAddress(text) ?? NOTHING));
  }

  /** The addresses in a set, as ranges of keys: see `addressKey`. */
  keysIn(set: Ranges): Ranges {
    const unlisted = span(this.#firstBare + KEYS, this.#firstBare + 2n * KEYS - 1n);
    const runs = [this.bare, unlisted].flatMap((stretch) => [...runsOf(intersect(set, stretch))]);
    const free = union(runs.map(([start, end]) => span(this.#freeKeyAt(start), this.#freeKeyAt(end - 1n))));
    this.#taken ??= union(this.#takenKeys.map((key) => span(key)));
    const hosts = [...pointsIn(intersect(set, this.addressed))].map((point) =>
      span(this.#hostKeys[Number(point)] as bigint),
    );
    return union([subtract(free, this.#taken), ...hosts]);
  }

  ofWorkloads(ids: readonly string[]): Ranges {
    return this.#at(ids.flatMap((id) => this.#placesOf.get(id) ?? []));
  }

  hostAt(point: bigint): Host | undefined {
    return point < this.#firstBare ? this.#hosts[Number(point)] : undefined;
  }

  /** Addresses whose workload is not known come last. */
  *hostsIn(set: Ranges): Generator<[point: bigint, host: Host]> {
    const hosts = intersect(set, span(0, this.#hosts.length - 1));
    const { byAddress } = this.shared;
    for (const point of [...pointsIn(subtract(hosts, byAddress)), ...pointsIn(intersect(hosts, byAddress))]) {
      yield [point, this.hostAt(point) as Host];
    }
  }

  addressAt(point: bigint): string | undefined {
    const key = point < this.#firstBare ? this.hostAt(point)?.key : this.#freeKeyAt(point);
    if (key === undefined) return undefined;
    return familyOfKey(key) === 4 ? formatAddress(4, key) : formatAddress(6, key - FIRST_IPV6_KEY);
  }

  /** Traffic that stays within a machine meets no firewall. */
  areOneMachine(a: bigint, b: bigint): boolean {
    const [one, other] = [this.hostAt(a), this.hostAt(b)];
    if (one?.pool && other?.pool) return has(this.selfOf(a), b);
    return one || other ? a === b || one?.owners === other?.owners : (a - b) % KEYS === 0n;
  }

  /** Every point that is, or in the other view of its pool may be, one machine with this one. */
  selfOf(point: bigint): Ranges {
    const host = this.hostAt(point);
    if (host) {
      const own = host.owners.length > 1 ? span(point) : this.ofWorkloads(host.owners.map(({ id }) => id));
      return union([own, this.shared.aliasesOf(point)]);
    }
    const bare = this.#firstBare + ((point - this.#firstBare) % KEYS);
    return [bare, bare + 1n, bare + KEYS, bare + KEYS + 1n];
  }

  /** The member that a person would most likely recognise. */
  pick(set: Ranges): bigint | undefined {
    if (set[0] === undefined) return undefined;
    if (set[0] < this.#firstBare) return this.hostAt(set[0])?.pool ? prefer(set, [this.#named])[0] : set[0];
    const [start, end] = prefer(set, this.#familiar) as [bigint, bigint];
    const mayNameNetwork = this.#freeKeyAt(start) % 2n === 0n;
    return mayNameNetwork && start + 1n < end ? start + 1n : start;
  }

  #at(places: readonly number[]): Ranges {
    const set: bigint[] = [];
    let end = -1;
    for (const place of Int32Array.from(places).sort()) {
      if (place <= end) set.pop();
      else set.push(this.#points[place] as bigint);
      end = place + 1;
      set.push(this.#points[end] as bigint);
    }
    return set;
  }

  #ofKeys(first: bigint, last: bigint): Ranges {
    const start = this.#firstBare + first - BigInt(rank(this.#takenKeys, first - 1n));
    const stop = this.#firstBare + last - BigInt(rank(this.#takenKeys, last));
    const hosts = span(rank(this.#hostKeys, first - 1n), rank(this.#hostKeys, last) - 1);
    return union([hosts, span(start, stop), span(start + KEYS, stop + KEYS)]);
  }

  #freeKeyAt(point: bigint): bigint {
    const freeBelow = (point - this.#firstBare) % KEYS;
    return freeBelow + BigInt(rank(this.#freeBelow, freeBelow));
  }
}
