import { claimById } from '../../../contract/claims.ts';
import type { ChildClaims, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { mapOf, scalar, text, upperCase } from '../../../estate/codecs.ts';
import type { Attributes, Source } from '../../../estate/object-type.ts';
import { recordsAt } from '../../../json.ts';
import { expectedInputs, liveInputs } from '../inputs.ts';
import { vraResource } from '../resource.ts';
import { provisioned, provisionedKey } from './provisioned.ts';

/** With no lease, state holds Go's zero time. */
const instant = scalar('a time', '', (input) => {
  const time = Date.parse(input);
  if (Number.isNaN(time)) return undefined;
  return time > 0 ? new Date(time).toISOString() : '';
});

/** A computed attribute says nothing when it is null, or empty because the provider never read the deployment back. */
function computed(name: string): Source {
  return (state) => (state.status ? (state[name] ?? undefined) : state[name] || undefined);
}

export const deployment = defineAssessedType({
  name: 'deployment',
  fields: {
    name: { as: text, severity: 'low' },
    description: { as: text, severity: 'low' },
    project_id: { as: text, api: 'projectId', state: computed('project_id') },
    blueprint_id: { as: text, api: 'blueprintId', state: computed('blueprint_id') },
    blueprint_version: { as: text, api: 'blueprintVersion', state: computed('blueprint_version') },
    catalog_item_id: { as: text, api: 'catalogItemId', state: computed('catalog_item_id') },
    catalog_item_version: { as: text, api: 'catalogItemVersion', state: computed('catalog_item_version') },
    owner: { as: text, api: 'ownedBy', state: computed('owner') },
    lease_expire_at: { as: instant, api: 'leaseExpireAt', state: computed('lease_expire_at') },
    inputs: { as: mapOf(text), api: liveInputs, state: expectedInputs, secret: true },
    status: { as: upperCase, compare: 'never' },
    last_request_name: { as: text, api: 'lastRequest.name', compare: 'never' },
    last_request_status: { as: upperCase, api: 'lastRequest.status', compare: 'never' },
    last_request_by: { as: text, api: 'lastRequest.requestedBy', compare: 'never' },
    last_request_reason: { as: text, api: 'reason', compare: 'never' },
  },
  assess: ({ kind }) =>
    kind === 'unmanaged'
      ? {
          detail:
            'If a failed apply left it behind, its name blocks every later apply until it is imported or deleted.',
        }
      : undefined,
});

const resource = vraResource('vra_deployment', deployment);

export const deploymentResource: ResourceType = {
  ...resource,
  claim(instance, context) {
    const { attributes } = instance;
    const claim = resource.claim(instance, context);
    const inputs = expectedInputs(attributes, context.estate.get(deployment, claim.key)?.form.inputs);
    return { ...claim, form: { ...claim.form, inputs }, children: [recordedResources(claim.key, attributes)] };
  },
};

function recordedResources(deploymentId: string, attributes: Attributes): ChildClaims {
  // What was recorded while a request ran, or after it failed, is no promise of what should exist.
  const recorded = String(attributes.status).endsWith('_SUCCESSFUL') ? recordsAt(attributes, 'resources') : [];
  const claims = recorded
    .map((each) => claimById(provisioned, each))
    .map((claim) => ({ ...claim, id: claim.key, key: provisionedKey(deploymentId, claim.key) }));
  return { attribute: 'resources', type: provisioned, claims, ordered: false, owns: () => claims.length > 0 };
}
