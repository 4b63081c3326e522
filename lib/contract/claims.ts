import type { Claim, ResourceType } from '../drift/types.ts';
import { DriftwallError } from '../errors.ts';
import { type Attributes, expectedForm, type ObjectType } from '../estate/object-type.ts';
import { textAt } from '../json.ts';

/** An attribute without which a resource cannot be matched to any object. */
export function requiredText(attributes: Attributes, name: string): string {
  const value = textAt(attributes, name);
  if (!value) throw new DriftwallError(`its state has no ${name}. Import it again.`);
  return value;
}

/** What a resource's attributes expect of the object with this key, which by default is the resource's `id`. */
export function claimById(type: ObjectType, attributes: Attributes, key = requiredText(attributes, 'id')): Claim {
  return { type, key, name: textAt(attributes, 'name') || key, form: expectedForm(type, attributes) };
}

/** A resource type whose `id` in state is its object's key. */
export function resourceById(name: string, object: ObjectType): ResourceType {
  return { names: [name], object, claim: ({ attributes }) => claimById(object, attributes) };
}

/** The same claim, saying nothing about these fields. */
export function withoutFields(claim: Claim, ...fields: readonly unknown[]): Claim {
  if (fields.length === 0) return claim;
  return { ...claim, form: Object.fromEntries(Object.entries(claim.form).filter(([name]) => !fields.includes(name))) };
}
