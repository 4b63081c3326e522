import type { Platform } from '../../contract/platform.ts';
import { mentionedBy } from './mentions.ts';
import { planning } from './planning.ts';
import { promiscuousMode } from './promiscuous-mode.ts';
import { ENVIRONMENT, read } from './read.ts';
import { OBJECT_TYPES, RESOURCE_TYPES } from './types/index.ts';

export const platform: Platform = {
  kind: 'vsphere',
  title: 'vSphere',
  environment: ENVIRONMENT,
  objectTypes: OBJECT_TYPES,
  resourceTypes: RESOURCE_TYPES,
  read,
  mentionedBy,
  planning,
  checks: [promiscuousMode],
};
