import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { ruleAttributes } from '../../lib/demo/nsx-shapes.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { planBetween, resourcesIn, UNKNOWN } from './plans.ts';
import { preview } from './support.ts';

export const DOMAIN = '/infra/domains/default';
export const [WEB, DB, OPS] = ['web', 'db', 'ops'].map((name) => `${DOMAIN}/groups/${name}`);
export const [SSH, HTTPS, RDP] = ['SSH', 'HTTPS', 'RDP'].map((name) => `/infra/services/${name}`);
export const POLICY = `${DOMAIN}/security-policies/shop`;
export const SHOP = 'nsxt_policy_security_policy.shop';

export function shop() {
  const estate = new Blueprint();
  estate.denyByDefault();
  estate.vm('web-01', '10.0.1.11', 'role|web');
  estate.vm('db-01', '10.0.3.11', 'role|db');
  estate.tagGroup('web', 'role|web');
  estate.tagGroup('db', 'role|db');
  estate.addressGroup('ops', '10.9.0.0/24');
  const rules = [
    { name: 'web-to-db', from: [WEB], to: [DB], services: [HTTPS] },
    { name: 'ops-to-db', from: [OPS], to: [DB], services: [SSH] },
  ];
  estate.policy({ name: 'shop', category: 'Application', sequence: 10, rules });
  return estate;
}

/** An inline rule that the plan adds at the end of its list. */
export function newRule(rule, fields = {}) {
  return { ...ruleAttributes(POLICY, rule, 0), nsx_id: null, path: null, sequence_number: null, ...fields };
}

export const COMPUTED = { id: UNKNOWN, path: UNKNOWN, nsx_id: UNKNOWN, revision: UNKNOWN };

/** Previews what `edit` does to the resources of `estate`, by address. */
export function previewEdit(edit, { estate = shop(), actions, before: alter, ...options } = {}) {
  const [state] = estate.states();
  const [before, after] = [resourcesIn(state), resourcesIn(state)];
  alter?.(before);
  edit(after);
  const { manager } = estate;
  const plan = planBetween(before, after, actions);
  return preview({
    kind: 'nsx-t',
    simulator: simulateNsx(manager).simulator,
    credentials: manager.credentials,
    state,
    plan,
    ...options,
  });
}

export function withPolicies(policies, config = {}) {
  return { config: { policies: ['policy.yaml'], ...config }, files: { 'policy.yaml': policies } };
}
