import { defineAssessedType } from '../../../drift/types.ts';
import { text, upperCase } from '../../../estate/codecs.ts';

/** A machine, disk or network that a deployment made. */
export const provisioned = defineAssessedType({
  name: 'deployment-resource',
  noun: 'resource',
  inventory: true,
  fields: {
    name: { as: text, compare: 'if-set', severity: 'low' },
    type: { as: text, compare: 'if-set' },
    state: { as: upperCase, compare: 'never' },
    sync_status: { as: upperCase, api: 'syncStatus', compare: 'never' },
  },
  assess: () => ({
    fix: 'Terraform only records the resources of a deployment, so applying again will not put them back. Undo the change in Aria Automation, or accept it:\n\n    terraform apply -refresh-only',
  }),
});

/** Deployments can share a resource, such as an existing network. */
export function provisionedKey(deploymentId: string, resourceId: string): string {
  return `${deploymentId}/${resourceId}`;
}
