import type { Value } from '../../estate/form.ts';
import type { Field } from '../../estate/object-type.ts';
import { parseAddressRange } from '../../firewall/addresses.ts';
import { isRecord } from '../../json.ts';

/** What a value is like on a live object. It lets a comparison that can never be true be refused. */
export interface Shape {
  /** A value of its type, or `null` where that varies or is not known. */
  sample: Value;
  /** For text that the value never is, what to write in its place. */
  cureFor?(text: string): string | undefined;
  /** How a live object spells this text. */
  respell?(text: string): string;
  /** Of a list's items. */
  item?(): Shape;
  /** Of one key of a map. */
  key?(name: string): Shape;
}

export const UNKNOWN: Shape = { sample: null };

/** Gives a value's normal form, or nothing for one that it does not take. */
type Decode = (input: unknown) => Value | undefined;

const PROBES: readonly Value[] = ['text', { scope: 'scope', tag: 'tag' }];

/** Such as "a list", for messages about a value of the wrong type. */
export function kindOf(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (typeof value === 'object') return 'a map';
  if (typeof value === 'boolean') return 'true or false';
  return typeof value === 'string' ? 'text' : 'a number';
}

export function isTag({ sample }: Shape): boolean {
  return isRecord(sample) && Object.keys(sample).join() === 'scope,tag';
}

/** From `scope|tag`, or a tag alone. */
export function tagIn(text: string): { scope: string; tag: string } {
  const bar = text.indexOf('|');
  return { scope: text.slice(0, Math.max(bar, 0)), tag: text.slice(bar + 1) };
}

/** Every live value has passed through its field's codec, so what the codec gives is what a check will see. */
export function shapeOfField({ as, refersTo }: Field, blank: Value): Shape {
  const shape = shapeOf(blank, (input) => as.safeParse(input).data);
  const item = refersTo && shape.item?.();
  if (!item) return shape;
  const cureFor = (text: string): string | undefined =>
    isPlainName(text)
      ? `It holds ids, not names. Write LIST.exists(id, lookUp("${refersTo[0]}", id).name == "${text}").`
      : item.cureFor?.(text);
  return { ...shape, item: () => ({ ...item, cureFor }) };
}

/** An id has a digit, a slash or a colon, unless it is one of the platform's keywords. */
function isPlainName(text: string): boolean {
  return /^[a-z][a-z _-]*$/i.test(text) && text !== text.toUpperCase() && text.toLowerCase() !== 'any';
}

function shapeOf(sample: Value, decode: Decode): Shape {
  if (Array.isArray(sample)) {
    const decodeItem: Decode = (input) => {
      const items = decode([input]);
      return Array.isArray(items) ? items[0] : undefined;
    };
    return { sample, item: () => probed(decodeItem) };
  }
  if (isRecord(sample)) {
    const key = (name: string): Shape => {
      const decodeKey: Decode = (input) => valueAt(decode({ [name]: input }), name);
      const blank = valueAt(sample, name);
      return blank === undefined ? probed(decodeKey) : shapeOf(blank, decodeKey);
    };
    return { sample, key };
  }
  if (typeof sample !== 'string') return { sample };
  const respell = (text: string): string => spellingOf(text, decode);
  return { sample, respell, cureFor: (text) => (respell(text) === text ? undefined : `Write "${respell(text)}".`) };
}

function valueAt(map: Value | undefined, name: string): Value | undefined {
  return isRecord(map) && Object.hasOwn(map, name) ? (map[name] as Value) : undefined;
}

/** An empty list or map does not show what it would hold, so the codec is given one of each kind to see which it keeps. */
function probed(decode: Decode): Shape {
  for (const probe of PROBES) {
    const value = decode(probe);
    if (value !== undefined && value !== null && kindOf(value) === kindOf(probe)) return shapeOf(value, decode);
  }
  return UNKNOWN;
}

/** Only another letter case, or another way to write an address, is surely the same value. */
function spellingOf(text: string, decode: Decode): string {
  const normal = decode(text);
  if (typeof normal !== 'string') return text;
  const isSame = normal.toLowerCase() === text.toLowerCase() || (parseAddressRange(text) && parseAddressRange(normal));
  return isSame ? normal : text;
}
