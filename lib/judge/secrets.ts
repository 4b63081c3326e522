import { cached } from '../collections.ts';
import type { Flow } from '../findings/schema.ts';
import { type AddressRange, parseAddressRange } from '../firewall/addresses.ts';

export const HIDDEN = '(sensitive)';

/** Shorter values, such as "443" or "true", occur everywhere by chance. They are hidden in their attribute, and as ports. */
const SHORTEST_TEXT = 6;

const ADDRESS = /(?:\d{1,3}(?:\.\d{1,3}){3}|(?<![\w:])[\da-f]{0,4}(?::[\da-f]{0,4}){2,7})/.source;
const ADDRESSES_IN_TEXT = new RegExp(`(?<![\\d.])${ADDRESS}(?:/\\d{1,3}|-${ADDRESS})?`, 'gi');
const PORTS_IN_TEXT = /(?<=\b(?:tcp|udp|sctp)\/|from port )[\d,-]+/gi;
const PORT_LIST = /^[\d\s,-]+$/;

/** An example from a range of this many addresses says nothing of the range. */
const WIDE = { 4: 2n ** 24n, 6: 2n ** 112n };

/** Values that no output may show. Each is known by what it means, so `10.0.0.7/32` also hides `10.0.0.7`. */
export class Secrets {
  readonly #values: ReadonlySet<string>;
  readonly #texts = new Set<string>();
  /** For the first characters of each text, the lengths to try. So masking costs no more as the secrets grow. */
  readonly #lengths = new Map<string, Set<number>>();
  readonly #ports = new Set<number>();
  readonly #ranges: AddressRange[] = [];
  readonly #rangeIds = new Set<string>();
  readonly #bounds = new Set<bigint>();
  readonly #masked = new Map<string, string>();

  constructor(values: Iterable<string>) {
    this.#values = new Set(values);
    for (const value of this.#values) {
      const ranges = value.split(',').map(parseAddressRange);
      if (ranges.every((range) => range !== undefined)) for (const range of ranges) this.#addRange(range);
      else this.#addText(value);
      if (PORT_LIST.test(value)) for (const port of value.match(/\d+/g) ?? []) this.#ports.add(Number(port));
    }
  }

  get isEmpty(): boolean {
    return this.#texts.size + this.#ports.size + this.#ranges.length === 0;
  }

  /** Whether this is one of the values, however short. */
  has(value: string): boolean {
    return this.#values.has(value);
  }

  hasPort(port: number): boolean {
    return this.#ports.has(port);
  }

  /** The text with each secret in it replaced. */
  mask(text: string): string {
    if (this.isEmpty) return text;
    return cached(this.#masked, text, () =>
      this.#maskTexts(text)
        .replace(ADDRESSES_IN_TEXT, (address) => (this.#isSecretAddress(address) ? HIDDEN : address))
        .replace(PORTS_IN_TEXT, (ports) =>
          ports
            .split(',')
            .map((range) => this.#maskRange(range))
            .join(','),
        ),
    );
  }

  /** For text that is known to be ports, such as "22,8000-8100". */
  maskPorts(text: string): string {
    return PORT_LIST.test(text) ? text.replace(/\d+/g, (port) => (this.hasPort(Number(port)) ? HIDDEN : port)) : text;
  }

  /** An example packet is picked from within a rule's range, or just beside it, and so gives the range away. */
  givesAway({ name, ip = '' }: Flow['from']): boolean {
    const example = name === undefined && this.#ranges.length > 0 && parseAddressRange(ip);
    return (
      !!example && this.#ranges.some(({ first, last }) => first - 1n <= example.first && example.first <= last + 1n)
    );
  }

  /** A range that was cut around a secret port, as in "1-8442,8444-65535", gives it away too. */
  #maskRange(range: string): string {
    const [first, last] = range.split('-');
    if (!first || !last) return this.maskPorts(range);
    const masked = (port: string, beyond: number): string =>
      this.hasPort(Number(port)) || this.hasPort(Number(port) + beyond) ? HIDDEN : port;
    return `${masked(first, -1)}-${masked(last, 1)}`;
  }

  #addRange(range: AddressRange): void {
    this.#rangeIds.add(`${range.first}-${range.last}`);
    this.#ranges.push(range.last - range.first < WIDE[range.family] ? range : { ...range, last: range.first });
    if (range.last - range.first < WIDE[range.family]) this.#bounds.add(range.first).add(range.last);
  }

  #addText(value: string): void {
    if (value.length < SHORTEST_TEXT) return;
    const escaped = [JSON.stringify(value).slice(1, -1), new URLSearchParams({ '': value }).toString().slice(1)];
    for (const spelling of [value, value.toLowerCase(), value.toUpperCase(), ...escaped]) {
      for (const text of [spelling, spelling.replaceAll('+', '%20')].map(folded)) {
        this.#texts.add(text);
        cached(this.#lengths, text.slice(0, SHORTEST_TEXT), () => new Set<number>()).add(text.length);
      }
    }
  }

  #isSecretAddress(text: string): boolean {
    const range = this.#ranges.length > 0 && parseAddressRange(text);
    if (!range) return false;
    const { first, last } = range;
    if (this.#rangeIds.has(`${first}-${last}`)) return true;
    if (first === last) return this.#bounds.has(first);
    // A range that was merged with a secret one, or cut around it, ends at its edge.
    return text.includes('-') && [first, last, first - 1n, last + 1n].some((edge) => this.#bounds.has(edge));
  }

  #maskTexts(text: string): string {
    if (this.#texts.size === 0) return text;
    const plain = folded(text);
    let [masked, copied] = ['', 0];
    for (let at = 0; at + SHORTEST_TEXT <= plain.length; at++) {
      for (const length of this.#lengths.get(plain.slice(at, at + SHORTEST_TEXT)) ?? []) {
        if (at + length <= copied || !this.#texts.has(plain.slice(at, at + length))) continue;
        if (at >= copied) masked += text.slice(copied, at) + HIDDEN;
        copied = at + length;
      }
    }
    return masked + text.slice(copied);
  }
}

/** Letter case and punctuation aside, as when "Pay-Ments" becomes the label `pay_ments`. It keeps the length. */
function folded(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()).replace(/[ -/:-@[-`{-~]/g, '_');
}
