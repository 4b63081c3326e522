import type { Platform } from '../../contract/platform.ts';
import { policyNotEnforced } from './checks/policy-not-enforced.ts';
import { widenedBuiltIn } from './checks/widened-built-in.ts';
import { firewall } from './firewall/index.ts';
import { lightCheck } from './light/type.ts';
import { environment } from './login.ts';
import { planning } from './planning.ts';
import { read } from './read/index.ts';
import { objectTypes, resourceTypes } from './types/index.ts';

export const platform: Platform = {
  kind: 'nsx-t',
  title: 'NSX-T',
  environment,
  // A manager allows each user 100 requests a second, and 40 at once.
  limits: { concurrency: 16, perSecond: 80 },
  objectTypes,
  resourceTypes,
  lightCheck,
  read,
  // A data source only looks an object up: whoever made that object by hand can still change it unseen.
  mentionedBy: ({ mode, attributes: { path } }, estate) =>
    mode === 'managed' ? objectTypes.flatMap((type) => estate.get(type, String(path)) ?? []) : [],
  firewall,
  planning,
  checks: [policyNotEnforced, widenedBuiltIn],
};
