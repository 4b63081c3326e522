import { asList, type Codec, optionalFlag, optionalNumber, upperCase } from '../../../estate/codecs.ts';
import type { Value } from '../../../estate/form.ts';
import { type Attributes, type Field, pick } from '../../../estate/object-type.ts';
import { firstOf } from './common.ts';

/** For a fact that the manager may not give. */
export function unlessUnknown<V extends Value>(codec: Codec<V>): Codec<V | null> {
  return codec.nullish().transform((value) => value ?? null);
}

/** For the keys of a block, which take no `default` of their own. */
export function wordOr(unset: string): Codec<string> {
  return upperCase.transform((word) => word || unset);
}

export function numberOr(unset: number): Codec<number> {
  return optionalNumber.transform((value) => value ?? unset);
}

export const trueUnlessSet: Codec<boolean> = optionalFlag.transform((value) => value ?? true);

/** A block that either side may lack, which is `null`. State keeps it as a list of at most one. */
export function optionalBlock<V extends Value>(name: string, as: Codec<V>, api: Field['api'] = name): Field<V | null> {
  return { as: unlessUnknown(as), api, state: firstOf(name) };
}

/** One key of a block, as a field of its own. A resource without the block expects the field's default. */
export function inBlock(name: string, key: string, api = key): Pick<Field, 'api' | 'state'> {
  const blockIn = firstOf(name);
  return { api: `${name}.${api}`, state: (attributes) => blockIn(attributes) && pick(blockIn(attributes), key) };
}

/** For an attribute that NSX fills in when the configuration leaves it out, so that an empty list says nothing. */
export function unlessEmpty(path: string): (attributes: Attributes) => unknown {
  return (attributes) => (asList(pick(attributes, path)).length > 0 ? pick(attributes, path) : undefined);
}

/** State writes an optional number that is unset as 0. */
export function unlessZero(name: string): (attributes: Attributes) => unknown {
  return (attributes) => (Number(attributes[name]) ? attributes[name] : undefined);
}
