import type { Claim, ResourceType } from '../../drift/types.ts';
import { DriftwallError } from '../../errors.ts';
import { type Attributes, expectedForm, type ObjectType } from '../../estate/object-type.ts';

/** State's id is the object's own for every type. */
export function claimById(type: ObjectType, attributes: Attributes): Claim {
  const { id, name, project_id } = attributes;
  if (typeof id !== 'string' || !id) throw new DriftwallError('its state has no id. Import it again.');
  const parent = typeof project_id === 'string' && project_id ? { type: 'project', key: project_id } : undefined;
  return { type, key: id, name: String(name ?? id), parent, form: expectedForm(type, attributes) };
}

export function resourceById(name: string, object: ObjectType): ResourceType {
  return {
    names: [name],
    object,
    claim: ({ attributes }) => claimById(object, attributes),
    whereToFind: ({ project_id }) => ({
      type: object,
      includes: ({ form }) => !project_id || form.project_id === project_id,
    }),
    importId: ({ id }) => id,
  };
}
