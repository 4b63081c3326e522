import * as z from 'zod';
import { type Codec, flag, mapOf, number, scalar, text, textSet } from '../../estate/codecs.ts';
import type { Estate } from '../../estate/estate.ts';
import type { Value } from '../../estate/form.ts';
import type { Attributes, Field, FieldTable, Source } from '../../estate/object-type.ts';
import type { Severity } from '../../findings/severity.ts';
import { asList, isUnset, pick } from '../../json.ts';
import { textOf } from './api/soap.ts';

/** vCenter stores `%`, `/` and `\` in a name as escapes. */
export function decodeName(stored: string): string {
  return stored.replace(/%(?:25|2f|5c)/gi, decodeURIComponent);
}

/** A folder's path, without the slashes that a configuration may put around it. */
export function trimPath(path: unknown): string {
  return textOf(path).split('/').filter(Boolean).join('/');
}

export const entityName: Codec<string> = scalar('text', '', decodeName);
export const folderPath: Codec<string> = scalar('a path', '', trimPath);
/** A managed object id: a string in state, and a reference element in a reply. */
export const moid: Codec<string> = z.preprocess(textOf, text);
export const moidSet: Codec<string[]> = z.preprocess((input) => asList(input).map(textOf), textSet);

/** Key and value pairs: a map in state, and a list of elements in a reply. An empty value is no entry. */
export function pairsOf(list: unknown): Record<string, string> {
  const pairs = asList(list).map((pair) => [textOf(pick(pair, 'key')), textOf(pick(pair, 'value'))]);
  return Object.fromEntries(pairs.filter(([, value]) => value));
}

export const textMap: Codec<Record<string, string>> = mapOf(text).transform((map) =>
  Object.fromEntries(Object.entries(map).filter(([, value]) => value)),
);

/** Terraform's `failback` is the opposite of the API's `rollingOrder`. */
export function negated(value: unknown): unknown {
  const parsed = flag.safeParse(value);
  return isUnset(value) || !parsed.success ? value : !parsed.data;
}

export function highWhenOn(_: Value, actual: Value): Severity {
  return actual === true ? 'high' : 'medium';
}

export function highWhenOff(_: Value, actual: Value): Severity {
  return actual === false ? 'high' : 'medium';
}

export function highWhenGained(expected: Value, actual: Value): Severity {
  const before = new Set(asList(expected));
  return asList(actual).some((item) => !before.has(item)) ? 'high' : 'medium';
}

/** A setting that not every vCenter or provider has. It is `null`, and not compared, where either side lacks it. */
export function ifReported<V extends Value>(codec: Codec<V>, api: Source): Field<V | null> {
  return { as: codec.nullable(), api, default: null, compare: 'if-set', addedLater: true };
}

/** The attributes that vCenter did not report for this object. They are not compared. */
export const unreported = { as: textSet, compare: 'never' } as const satisfies Field;

function categoryOf(tag: Value, estate: Pick<Estate, 'at'>): string {
  const key = String(estate.at({ type: 'tag', key: String(tag) })?.form.category_id);
  return estate.at({ type: 'tag-category', key })?.name ?? '';
}

/** What every managed entity has. `addEntity` supplies the values. */
export const entityFields = {
  name: { as: entityName, severity: 'low' },
  tags: { as: textSet, refersTo: ['tag'], tagScope: categoryOf },
  custom_attributes: { as: textMap, severity: 'low' },
  inventory_path: { as: text, compare: 'never' },
  parent_id: { as: moid, api: 'parent', compare: 'never' },
  unreported,
} as const satisfies FieldTable;

export const folderField = { as: folderPath } as const satisfies Field;
export const datacenterField = { as: text, compare: 'if-set', refersTo: ['datacenter'] } as const satisfies Field;

/** The reservation, limit and share level of a pool's or VM's processor or memory. */
export function allocationFields(resource: 'cpu' | 'memory', sharesAttribute: string): FieldTable {
  const api = `config.${resource}Allocation`;
  return {
    [`${resource}_reservation`]: { as: number, api: `${api}.reservation` },
    [`${resource}_limit`]: { as: number, api: `${api}.limit`, default: -1 },
    [`${resource}_share_level`]: { as: text, api: `${api}.shares.level`, default: 'normal' },
    // At any other level, vCenter works the count out.
    [sharesAttribute]: {
      as: number,
      api: `${api}.shares.shares`,
      state: onlyIf((state) => state[`${resource}_share_level`] === 'custom', sharesAttribute),
    },
  };
}

/** A device's shares. At any level but `custom`, vCenter works the count out. */
export function shareFields(prefix: string, api: string): FieldTable {
  const [level, count] = [`${prefix}_share_level`, `${prefix}_share_count`];
  return {
    [level]: { as: text, api: `${api}.level`, default: 'normal', addedLater: true },
    [count]: {
      as: number,
      api: (raw) => (pick(raw, `${api}.level`) === 'custom' ? pick(raw, `${api}.shares`) : undefined),
      state: onlyIf((state) => state[level] === 'custom', count),
      addedLater: true,
    },
  };
}

/** A source for an attribute that means something only in some states. */
export function onlyIf(applies: (state: Attributes) => boolean, attribute: string): (state: Attributes) => unknown {
  return (state) => (applies(state) ? state[attribute] : undefined);
}

/** For a boolean from either side, before it is decoded. */
export function isOn(value: unknown): boolean {
  return value === true || value === 'true' || value === '1';
}
