import { asList, isUnset } from '../../../estate/codecs.ts';
import { type Attributes, pick } from '../../../estate/object-type.ts';
import { isRecord } from '../../../json.ts';

/** A value that lies in one place or another, by the API or the server's version. */
export function firstOf(...paths: string[]): (record: Attributes) => unknown {
  return (record) => paths.map((path) => pick(record, path)).find((value) => !isUnset(value));
}

export function recordsAt(value: unknown, path: string): Attributes[] {
  return asList(pick(value, path)).filter(isRecord);
}

export function textAt(value: unknown, path: string): string {
  const found = pick(value, path);
  return typeof found === 'string' ? found : '';
}

/** The provider records a size that was never configured as 0. */
export function unlessZero(name: string): (state: Attributes) => unknown {
  return (state) => (Number(state[name]) === 0 ? undefined : state[name]);
}
