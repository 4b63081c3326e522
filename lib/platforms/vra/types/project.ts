import { block, flag, lowerCase, mapOf, number, scalar, setOf, text, upperCase } from '../../../estate/codecs.ts';
import type { Value } from '../../../estate/form.ts';
import { type Attributes, defineObjectType, type Field } from '../../../estate/object-type.ts';
import type { Severity } from '../../../findings/severity.ts';
import { asList, canonical } from '../../../json.ts';
import { vraResource } from '../resource.ts';

const principals = setOf(block({ email: lowerCase, type: scalar('text', 'user', (input) => input.toLowerCase()) }));

const zones = setOf(
  block(
    {
      zone_id: text,
      priority: number,
      max_instances: number,
      cpu_limit: number,
      memory_limit_mb: number,
      storage_limit_gb: number,
    },
    {
      zone_id: 'zoneId',
      max_instances: 'maxNumberInstances',
      cpu_limit: 'cpuLimit',
      memory_limit_mb: 'memoryLimitMB',
      storage_limit_gb: 'storageLimitGB',
    },
  ),
);

const constraints = setOf(block({ expression: text, mandatory: flag }));

/** Names that start with two underscores are the server's own settings. */
const properties = mapOf(text).transform((all) =>
  Object.fromEntries(Object.entries(all).filter(([key]) => !key.startsWith('__'))),
);

function highIfGained(expected: Value, actual: Value): Severity {
  const known = new Set(asList(expected).map(canonical));
  return asList(actual).every((principal) => known.has(canonical(principal))) ? 'medium' : 'high';
}

/** Terraform records a block that was never set as an empty list. */
function hasOnlyEmails(state: Attributes, role: string): boolean {
  const [blocks, emails] = [state[`${role}_roles`], state[`${role}s`]];
  return Array.isArray(emails) && asList(blocks).length === 0 && (!blocks || emails.length > 0);
}

/** `administrator_roles` and its like, unless state has only the deprecated list. */
function roles(role: string): Field {
  return {
    as: principals,
    api: `${role}s`,
    state: (state) => (hasOnlyEmails(state, role) ? undefined : state[`${role}_roles`]),
  };
}

/** The deprecated `administrators` and its like, which do not say whether a name is a user's or a group's. */
function emails(role: string): Field {
  return {
    as: setOf(lowerCase),
    api: `${role}s.*.email`,
    state: (state) => (hasOnlyEmails(state, role) || !(`${role}_roles` in state) ? state[`${role}s`] : undefined),
  };
}

export const project = defineObjectType({
  name: 'project',
  fields: {
    name: { as: text, severity: 'low' },
    description: { as: text, severity: 'low' },
    administrator_roles: { ...roles('administrator'), severity: highIfGained },
    member_roles: roles('member'),
    viewer_roles: roles('viewer'),
    supervisor_roles: roles('supervisor'),
    administrators: { ...emails('administrator'), severity: highIfGained },
    members: emails('member'),
    viewers: emails('viewer'),
    zone_assignments: { as: zones, api: 'zones' },
    constraints: {
      as: block({ network: constraints, storage: constraints, extensibility: constraints }),
      state: (state) => (state.constraints === undefined ? undefined : (asList(state.constraints)[0] ?? null)),
    },
    custom_properties: { as: properties, api: 'customProperties', secret: true },
    machine_naming_template: { as: text, api: 'machineNamingTemplate' },
    operation_timeout: { as: number, api: 'operationTimeout' },
    placement_policy: { as: upperCase, api: 'placementPolicy', default: 'DEFAULT' },
    shared_resources: { as: flag, api: 'sharedResources', compare: 'if-set' },
  },
});

export const projectResource = vraResource('vra_project', project);
