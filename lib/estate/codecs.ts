import * as z from 'zod';
import { cached } from '../collections.ts';
import { formatAddressRange, parseAddressRange } from '../firewall/addresses.ts';
import { formatPortRange, mergePortRanges, parsePortRange } from '../firewall/ports.ts';
import { asList, canonical, isRecord, isUnset } from '../json.ts';
import { compareText } from '../text.ts';
import type { Value } from './form.ts';

export { asList, isUnset };

/**
 * Checks one value from state or from a platform, and reduces it to normal form: values that mean the same come out
 * equal. Every codec takes the strings of flat state and XML, and reads `undefined`, `null` and `""` as unset.
 */
export type Codec<V extends Value = Value> = z.ZodType<V, unknown>;

/** Returns `undefined` for what it does not understand. */
type Reader<V> = (input: unknown) => V | undefined;

const readers = new WeakMap<Codec, Reader<Value>>();

/** A codec that is one plain function. */
export function codecOf<V extends Value>(expected: string, read: Reader<V>): Codec<V> {
  const codec = z.transform((input: unknown, context): V => {
    const value = read(input);
    if (value !== undefined) return value;
    context.issues.push({ code: 'custom', message: `expected ${expected}`, input: undefined });
    return z.NEVER;
  });
  readers.set(codec, read);
  return codec;
}

/** A codec's own function, where it is one. A large estate has a million values, and this spares each a call to zod. */
export function readerOf(codec: Codec): Reader<Value> | undefined {
  return readers.get(codec);
}

const MOST_REMEMBERED = 200;

/** For a field whose values mostly repeat across an estate, such as `{}` or port 443: each is decoded once. */
export function repetitive<V extends Value>(codec: Codec<V>): Codec<V> {
  const known = new Map<string, V | undefined>();
  readers.set(codec, (input) => {
    if (known.size >= MOST_REMEMBERED) known.clear();
    return cached(known, JSON.stringify(input), () => codec.safeParse(input).data);
  });
  return codec;
}

/** A codec for a single value. `read` returns `undefined` for what it does not understand. */
export function scalar<V extends Value>(expected: string, unset: V, read: (text: string) => V | undefined): Codec<V> {
  return codecOf(expected, (input) => {
    if (isUnset(input)) return unset;
    return typeof input === 'object' ? undefined : read(String(input));
  });
}

const BOOLEANS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

function readBoolean(input: string): boolean | undefined {
  return BOOLEANS.get(input.trim().toLowerCase());
}

function readNumber(input: string): number | undefined {
  return Number.isFinite(Number(input)) ? Number(input) : undefined;
}

export const text: Codec<string> = scalar('text', '', (input) => input);
export const lowerCase: Codec<string> = scalar('text', '', (input) => input.trim().toLowerCase());
export const upperCase: Codec<string> = scalar('text', '', (input) => input.trim().toUpperCase());
export const flag: Codec<boolean> = scalar('true or false', false, readBoolean);
export const number: Codec<number> = scalar('a number', 0, readNumber);
/** For where unset differs from `false`, such as a setting that is inherited. */
export const optionalFlag: Codec<boolean | null> = scalar<boolean | null>('true or false', null, readBoolean);
/** For where unset differs from 0, such as an ICMP code. */
export const optionalNumber: Codec<number | null> = scalar<number | null>('a number', null, readNumber);

/** An address, CIDR or range in one spelling. Other text, such as a group's path, passes unchanged. */
export const address: Codec<string> = scalar('an address', '', respellAddress);

export function respellAddress(text: string): string {
  const range = text.startsWith('/') ? undefined : parseAddressRange(text);
  return range ? formatAddressRange(range) : text;
}

export function listOf<V extends Value>(item: Codec<V>): Codec<V[]> {
  return z.preprocess(asList, z.array(item));
}

export function toSet<V extends Value>(items: readonly V[]): V[] {
  if (items.length < 2) return [...items];
  if (items.every((item) => typeof item === 'string')) return [...new Set(items)].sort();
  const byText = new Map(items.map((item) => [canonical(item), item]));
  return [...byText].sort(([a], [b]) => compareText(a, b)).map(([, item]) => item);
}

export function setOf<V extends Value>(item: Codec<V>): Codec<V[]> {
  return listOf(item).transform(toSet);
}

/** Compared and reported key by key. */
export function mapOf<V extends Value>(item: Codec<V>): Codec<Record<string, V>> {
  return z.preprocess((input) => (isUnset(input) ? {} : input), z.record(z.string(), item));
}

type Shape = Record<string, Codec>;
type Shaped<S extends Shape> = { [K in keyof S]: z.output<S[K]> };

/** A nested block. `apiNames` gives the platform's name for each key that it spells differently from Terraform. */
export function block<S extends Shape>(shape: S, apiNames: { [K in keyof S]?: string } = {}): Codec<Shaped<S>> {
  const keys = Object.keys(shape);
  return z.preprocess((input) => {
    const source = isUnset(input) ? {} : input;
    if (!isRecord(source)) return source;
    return Object.fromEntries(keys.map((key) => [key, source[key] ?? source[apiNames[key] ?? key]]));
  }, z.object(shape)) as Codec<Shaped<S>>;
}

/** The members of a list, or of one comma-separated string. */
export function commaSeparated(input: unknown): unknown[] {
  return asList(input).flatMap((item) =>
    typeof item === 'string' ? (item.match(/[^,\s](?:[^,]*[^,\s])?/g) ?? []) : item,
  );
}

export const textSet: Codec<string[]> = setOf(text);
export const addressSet: Codec<string[]> = z.preprocess(commaSeparated, setOf(address));

/** Ports and port ranges, merged. Words, such as an ICMP type's name, follow in lower case. */
export const portSet: Codec<string[]> = z.preprocess(commaSeparated, listOf(lowerCase)).transform((items) => {
  const ranges = items.map(parsePortRange);
  const words = items.filter((_, index) => !ranges[index]);
  return [...mergePortRanges(ranges.filter((range) => range !== undefined)).map(formatPortRange), ...toSet(words)];
});
