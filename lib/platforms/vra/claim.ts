import type { Claim, ResourceType } from '../../drift/types.ts';
import { DriftwallError } from '../../errors.ts';
import { type Attributes, expectedForm, type ObjectType } from '../../estate/object-type.ts';

/** State's id is the object's own for every type. */
export function claimById(type: ObjectType, attributes: Attributes): Claim {
  const { id, name } = attributes;
  if (typeof id !== 'string' || !id) throw new DriftwallError('its state has no id. Import it again.');
  return { type, key: id, name: String(name ?? id), form: expectedForm(type, attributes) };
}

export function resourceById(name: string, object: ObjectType): ResourceType {
  return { names: [name], object, claim: ({ attributes }) => claimById(object, attributes), importId: ({ id }) => id };
}
