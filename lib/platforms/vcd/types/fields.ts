import type { Attributes } from '../../../estate/object-type.ts';
import { isUnset, pick } from '../../../json.ts';

/** A value that lies in one place or another, by the API or the server's version. */
export function firstOf(...paths: string[]): (record: Attributes) => unknown {
  return (record) => paths.map((path) => pick(record, path)).find((value) => !isUnset(value));
}

/** The provider records a size that was never configured as 0. */
export function unlessZero(name: string): (state: Attributes) => unknown {
  return (state) => (Number(state[name]) === 0 ? undefined : state[name]);
}
