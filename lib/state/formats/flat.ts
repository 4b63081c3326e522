import * as z from 'zod';
import { append } from '../../collections.ts';
import { isRecord } from '../../json.ts';
import { MOST_DEPTH } from '../../nesting.ts';
import { tooDeep } from '../json.ts';
import { damaged } from './damage.ts';

/** A count costs a few bytes to write and must not be able to fill the memory. */
const MOST_EMPTY_MEMBERS = 100;

/** A list's index or a set's hash. */
const MEMBER_KEY = /^~?-?\d+$/;

/** A key, less the part that led here, and its value. The key is `undefined` when nothing is left of it. */
type Entry = readonly [key: string | undefined, value: unknown];

/** Passed on as it is: a copy would cost as much as the parse, and field tables check the values. */
export const attributesSchema = z.custom<Record<string, unknown>>(isRecord);

/** Turns `rule.0.ports.#` and its like into the lists, maps and blocks of typed state. */
export function nestAttributes(flat: Record<string, unknown>): Record<string, unknown> {
  return nestBlock(byFirstStep(Object.entries(flat)), 0);
}

function nestBlock(fields: Map<string, Entry[]>, depth: number): Record<string, unknown> {
  return Object.fromEntries([...fields].map(([name, entries]) => [name, nest(entries, depth + 1)]));
}

function nest(entries: readonly Entry[], depth: number): unknown {
  if (depth > MOST_DEPTH) throw tooDeep();
  if (entries.every(([key]) => key === undefined)) return entries[0]?.[1];
  if (entries.some(([key]) => key === '%')) return toMap(entries, '%');

  const children = byFirstStep(entries);
  const count = children.get('#')?.[0]?.[1];
  if (!children.delete('#')) return nestBlock(children, depth);
  // Before Terraform 0.7, maps were counted with "#" too.
  if (![...children.keys()].every((key) => MEMBER_KEY.test(key))) return toMap(entries, '#');
  return toList(children, /^\d+$/.test(String(count)) ? Number(count) : children.size, depth);
}

/** A map's keys may hold dots, so the whole rest of each key is one key. */
function toMap(entries: readonly Entry[], countKey: string): Record<string, unknown> {
  return Object.fromEntries(entries.filter(([key]) => key !== undefined && key !== countKey));
}

function toList(children: Map<string, Entry[]>, count: number, depth: number): unknown[] {
  if (count === 0) return [];
  if (count > children.size + MOST_EMPTY_MEMBERS) throw damaged('a list counts far more members than it holds');
  const members = new Map([...children].map(([key, entries]) => [key, nest(entries, depth + 1)]));
  const values = [...members.values()];
  // An empty block has no keys and shows only in the count. In a network policy it allows everything.
  const holdsBlocks = values.every(isRecord);
  const indexes = Array.from({ length: count }, (_, index) => String(index));
  if (indexes.filter((index) => members.has(index)).length === members.size) {
    return indexes.map((index) => members.get(index) ?? (holdsBlocks ? {} : ''));
  }
  return holdsBlocks ? [...values, ...indexes.slice(values.length).map(() => ({}))] : values;
}

function byFirstStep(entries: readonly Entry[]): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const [key, value] of entries) {
    if (key === undefined) continue;
    const dot = key.indexOf('.');
    append(groups, dot < 0 ? key : key.slice(0, dot), [dot < 0 ? undefined : key.slice(dot + 1), value]);
  }
  return groups;
}
