import type { Platform } from '../../contract/platform.ts';
import { failedDeployment, invalidBlueprint } from './checks.ts';
import { ENVIRONMENT } from './login.ts';
import { read } from './read.ts';
import { blueprint, blueprintResource } from './types/blueprint.ts';
import { deployment, deploymentResource } from './types/deployment.ts';
import { project, projectResource } from './types/project.ts';
import { provisioned } from './types/provisioned.ts';

const resourceTypes = [deploymentResource, projectResource, blueprintResource];

export const platform: Platform = {
  kind: 'vra',
  title: 'Aria Automation',
  environment: ENVIRONMENT,
  objectTypes: [deployment, provisioned, project, blueprint],
  resourceTypes,
  read,
  mentionedBy: ({ type, attributes }) =>
    resourceTypes
      .filter(({ names }) => names.includes(type))
      .map(({ object }) => ({ type: object.name, key: String(attributes.id) })),
  checks: [failedDeployment, invalidBlueprint],
};
