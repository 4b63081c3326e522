import type { Platform } from '../../contract/platform.ts';
import { denyByDefault } from './checks/deny-by-default.ts';
import { openLoadBalancer } from './checks/open-load-balancer.ts';
import { mentionedBy, resourceTypeOf } from './claims.ts';
import { KINDS } from './kinds.ts';
import { ENVIRONMENT } from './login.ts';
import { planning } from './planning.ts';
import { readCluster } from './read.ts';
import { traffic } from './traffic/index.ts';
import { manifest } from './types/manifest.ts';
import { pluginPolicy } from './types/plugin-policy.ts';

export const platform: Platform = {
  kind: 'kubernetes',
  title: 'Kubernetes',
  environment: ENVIRONMENT,
  objectTypes: [...KINDS.map(({ type }) => type), pluginPolicy],
  resourceTypes: [...KINDS.map(resourceTypeOf), manifest],
  read: readCluster,
  mentionedBy,
  traffic,
  planning,
  checks: [denyByDefault, openLoadBalancer],
};
