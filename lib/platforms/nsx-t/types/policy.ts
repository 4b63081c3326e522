import type { ResourceType } from '../../../drift/types.ts';
import { type AssessedType, defineAssessedType } from '../../../drift/types.ts';
import { block, flag, number, setOf, text, upperCase } from '../../../estate/codecs.ts';
import type { Attributes, FieldTable, FormOf, ObjectType } from '../../../estate/object-type.ts';
import { changedAmong, unseenByPlan } from './blind-spots.ts';
import { anyOrSet, labels, pathResource } from './common.ts';
import { inlineRules } from './rule.ts';
import { onlyRenumbered, orderAmong } from './sequence.ts';
import { besideCoOwners } from './shared-policy.ts';

/** The provider has no attribute for these, so applying leaves them unset. */
export const CONNECTIVITY_FIELDS = ['connectivity_preference', 'application_connectivity_strategy'];

const shared = {
  ...labels,
  category: { as: text },
  stateful: { as: flag, default: true },
  tcp_strict: { as: flag },
  locked: { as: flag, severity: 'low' },
  comments: { as: text, severity: 'low' },
  scheduler_path: { as: text, compare: 'always' },
  sequence_number: { as: number, compare: 'never' },
  is_default: { as: flag, compare: 'never' },
  /** What NSX says of its failure to put the policy into effect. */
  realization_error: { as: text, compare: 'never' },
} satisfies FieldTable;

const assess: AssessedType['assess'] = (drift, context) =>
  unseenByPlan(changedAmong(drift, [...CONNECTIVITY_FIELDS, 'scheduler_path'])) ?? onlyRenumbered(drift, context);

function connectivityOf({ connectivity_preference: preference, connectivity_strategy: older }: Attributes): unknown {
  if (preference && preference !== 'NONE') return preference;
  return typeof older === 'string' ? older.replace('WHITE', 'ALLOW').replace('BLACK', 'DENY') : undefined;
}

export const securityPolicy = defineAssessedType({
  name: 'security-policy',
  noun: 'policy',
  fields: {
    ...shared,
    scope: { as: anyOrSet, refersTo: ['group'] },
    /** A Kubernetes cluster enforces it, on its pods alone. */
    is_antrea: { as: flag, compare: 'never' },
    connectivity_preference: { as: upperCase, api: connectivityOf, default: 'NONE', compare: 'always' },
    application_connectivity_strategy: {
      as: setOf(
        block({ strategy: upperCase, logging_enabled: flag }, { strategy: 'application_connectivity_strategy' }),
      ),
      compare: 'always',
    },
  },
  assess,
});

export const gatewayPolicy = defineAssessedType({ name: 'gateway-policy', fields: shared, assess });

export type SecurityPolicyForm = FormOf<typeof securityPolicy>;
export type PolicyForm = FormOf<typeof gatewayPolicy>;

/** A policy that holds its rules inline, and a parent policy, which owns none. */
function resourcesFor(type: ObjectType, withRules: string, parent: string): ResourceType[] {
  const inOrder = orderAmong([withRules, parent], type);
  const ordered: typeof inOrder = (claim, ...rest) => inOrder(besideCoOwners(claim, ...rest), ...rest);
  return [
    {
      ...pathResource([withRules], type, (claim, instance, context) => ({
        ...ordered(claim, instance, context),
        children: [inlineRules(claim.key, instance.attributes.rule, context.estate)],
      })),
      // Hand-made rules are imported one by one, and this resource would delete every rule that it does not list.
      importId: undefined,
    },
    pathResource([parent], type, ordered),
  ];
}

export const policyResources = [
  ...resourcesFor(securityPolicy, 'nsxt_policy_security_policy', 'nsxt_policy_parent_security_policy'),
  ...resourcesFor(gatewayPolicy, 'nsxt_policy_gateway_policy', 'nsxt_policy_parent_gateway_policy'),
];
