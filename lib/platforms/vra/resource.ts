import { claimById } from '../../contract/claims.ts';
import type { Claim, ClaimContext, ResourceType } from '../../drift/types.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { textAt } from '../../json.ts';
import type { ResourceInstance } from '../../state/types.ts';

interface VraResource extends ResourceType {
  claim(instance: ResourceInstance, context: ClaimContext): Claim;
}

/** State's id is the object's own for every type, and all but a project lie within one. */
export function vraResource(name: string, object: ObjectType): VraResource {
  return {
    names: [name],
    object,
    claim({ attributes }) {
      const project = textAt(attributes, 'project_id');
      return { ...claimById(object, attributes), parent: project ? { type: 'project', key: project } : undefined };
    },
    whereToFind: ({ project_id }) => ({
      type: object,
      includes: ({ form }) => !project_id || form.project_id === project_id,
    }),
    importId: ({ id }) => id,
  };
}
