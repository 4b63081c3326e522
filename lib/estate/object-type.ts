import type * as z from 'zod';
import { DriftwallError } from '../errors.ts';
import type { Severity } from '../findings/severity.ts';
import { isUnset, pick } from '../json.ts';
import { type Codec, readerOf } from './codecs.ts';
import type { Form, LiveObject, ObjectRef, Value } from './form.ts';

export { pick };

export type Attributes = Record<string, unknown>;

/** A dotted path such as `spec.0.type`, where `*` maps over a list, or a function of the whole record. */
export type Source = string | ((record: Attributes) => unknown);

/** One row of a type's field table. Its key in the table is Terraform's name, and the name that reports show. */
export interface Field<V extends Value = Value> {
  as: Codec<V>;
  /** Where the platform's reply holds it. Default: under the field's own name. */
  api?: Source;
  /** Where state holds it. Default: under the field's own name. */
  state?: Source;
  /** Stands in on either side when the value is unset. */
  default?: Value;
  /**
   * - `if-recorded` (default): skipped when state lacks the attribute, as older providers' states do.
   * - `if-set`: also skipped when state holds `null` or `""`. For what the platform may compute.
   * - `always`: an attribute that state lacks is expected to be unset. This covers the provider's blind spots.
   * - `never`: a live fact for checks and the firewall model alone.
   */
  compare?: 'if-recorded' | 'if-set' | 'always' | 'never';
  /** How bad a change is, traffic aside. Default: `medium`. Labels are `low`. */
  severity?: Severity | ((expected: Value, actual: Value) => Severity);
  /** The object types whose keys this field's strings may be. */
  refersTo?: readonly string[];
  /** For a set of tags: the scope or category of one, by which a target can leave it to another system. */
  tagScope?(tag: Value, estate: { at(ref: ObjectRef): LiveObject | undefined }): string;
  /** A change is named, and its values are never shown. */
  secret?: boolean;
  /**
   * The platform works it out from other objects, so a change in it is nobody's edit. `never` implies this. For a map,
   * a pattern says so of the changed attributes that it matches.
   */
  derived?: boolean | RegExp;
  /** Joined its table after a release. It stays out of digests, which the waivers of that release still hold. */
  addedLater?: boolean;
  /** Likewise for a field that only gained its `refersTo` later: what it names stays out of digests. */
  refersLater?: boolean;
}

export type FieldTable = Record<string, Field>;
export type FormOfTable<T extends FieldTable> = { [K in keyof T]: z.output<T[K]['as']> };

/** A kind of live object, whether or not a Terraform resource can manage it. */
export interface ObjectType<F extends Form = Form> {
  /** Lower case with hyphens, unique within the platform. Reports and users' checks use it. */
  name: string;
  /** For titles, such as "port group". Default: the name with spaces. */
  noun?: string;
  fields: FieldTable;
  /** Objects of this type are discovered, not configured, so none is ever unmanaged. */
  inventory?: boolean;
  /** For inventory that people make all the same: one that comes or goes between two runs is someone's edit. */
  isMadeByPeople?: boolean;
  /** The platform's own bookkeeping, which the docs leave out. */
  internal?: boolean;
  /** The lists that its objects are numbered in, which may hold other types too. Default: one for each parent. */
  numberedIn?(own: readonly LiveObject[], estate: { all(type: ObjectType): readonly LiveObject[] }): LiveObject[][];
  /** Every field unset. */
  blank: F;
}

export type FormOf<T extends ObjectType> = T['blank'];

export function defineObjectType<T extends FieldTable>(
  definition: Omit<ObjectType, 'fields' | 'blank'> & { fields: T },
): ObjectType<FormOfTable<T>> {
  const blank = Object.entries(definition.fields).map(([name, field]) => [name, decode(name, field, undefined)]);
  return { ...definition, blank: Object.fromEntries(blank) };
}

export function nounOf(type: ObjectType): string {
  return type.noun ?? type.name.replaceAll('-', ' ');
}

/** The normal form of an object in a platform's reply. Throws, naming the field, on a value it does not understand. */
export function liveForm<F extends Form>(type: ObjectType<F>, raw: Attributes): F {
  const form: Record<string, Value> = { ...type.blank };
  for (const name in type.fields) {
    const field = type.fields[name] as Field;
    const value = read(raw, field.api ?? name);
    if (!isUnset(value)) form[name] = decode(name, field, value);
  }
  return form as F;
}

/** The normal form that state expects, holding only the fields to compare. */
export function expectedForm<F extends Form>(type: ObjectType<F>, attributes: Attributes): Partial<F> {
  const form: Record<string, Value | undefined> = {};
  for (const name in type.fields) {
    const field = type.fields[name] as Field;
    if (field.compare === 'never') continue;
    const value = read(attributes, field.state ?? name);
    if (!isUnset(value)) form[name] = decode(name, field, value);
    else if (field.compare === 'always' || (value !== undefined && field.compare !== 'if-set')) {
      form[name] = type.blank[name];
    }
  }
  return form as Partial<F>;
}

function decode(name: string, field: Field, value: unknown): Value {
  const input = isUnset(value) ? field.default : value;
  const known = readerOf(field.as)?.(input);
  if (known !== undefined) return known;
  const result = field.as.safeParse(input);
  if (result.success) return result.data;
  throw new DriftwallError(`its ${name} is not in a form that driftwall knows (${result.error.issues[0]?.message})`);
}

function read(record: Attributes, source: Source): unknown {
  if (typeof source !== 'string') return source(record);
  return source.includes('.') ? pick(record, source) : record[source];
}

export function isDerived({ fields }: ObjectType, name: string, attribute = name): boolean {
  const { compare, derived } = fields[name] ?? {};
  return compare === 'never' || (derived instanceof RegExp ? derived.test(attribute) : !!derived);
}
