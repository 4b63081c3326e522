import { type Codec, portSet, scalar, text } from '../../../estate/codecs.ts';
import type { Attributes, Field } from '../../../estate/object-type.ts';
import { isUnset, pick } from '../../../json.ts';

/** A value that lies in one place or another, by the API or the server's version. */
export function firstOf(...paths: string[]): (record: Attributes) => unknown {
  return (record) => paths.map((path) => pick(record, path)).find((value) => !isUnset(value));
}

/** The provider records a size that was never configured as 0. */
export function unlessZero(name: string): (state: Attributes) => unknown {
  return (state) => (Number(state[name]) === 0 ? undefined : state[name]);
}

/** One of `words`, in any letter case. Any other is refused, since its effect on traffic is unknown. */
export function oneOf(words: readonly string[], unset = ''): Codec<string> {
  return scalar(words.join(' or '), unset, (input) =>
    words.find((word) => word.toLowerCase() === input.trim().toLowerCase()),
  );
}

export const label: Field<string> = { as: text, severity: 'low' };

/** No ports means every port, which the API also spells `any`. */
export const portsOrAny: Codec<string[]> = portSet.transform((ports) => (ports.includes('any') ? [] : ports));
