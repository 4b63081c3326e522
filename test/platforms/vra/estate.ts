import { check } from '../../support/check.ts';
import { stateOf } from '../../support/resources.ts';
import { REFRESH_TOKEN, simulateVra } from './simulator.ts';

export const PASSWORD = 'marker-Input/pa55 word';
const CONTENT = 'formatVersion: 1\nresources:\n  vm:\n    type: Cloud.vSphere.Machine\n';

export function deployment(name, fields = {}) {
  return {
    id: `${name}-id`,
    name,
    projectId: 'shop-id',
    blueprintId: 'server-id',
    blueprintVersion: '1',
    ownedBy: 'ci',
    status: 'CREATE_SUCCESSFUL',
    inputs: { flavor: 'small', count: 2, password: PASSWORD },
    lastRequest: { id: `${name}-request`, name: 'Create', status: 'SUCCESSFUL', requestedBy: 'ci' },
    resources: [{ id: `${name}-vm`, name: 'vm', type: 'Cloud.vSphere.Machine', state: 'OK', syncStatus: 'SUCCESS' }],
    ...fields,
  };
}

export function recordedDeployment(name) {
  return {
    id: `${name}-id`,
    name,
    description: '',
    project_id: 'shop-id',
    blueprint_id: 'server-id',
    blueprint_version: '1',
    catalog_item_id: '',
    owner: 'ci',
    status: 'CREATE_SUCCESSFUL',
    lease_expire_at: '0001-01-01T00:00:00.000Z',
    inputs: { flavor: 'small', password: PASSWORD },
    inputs_including_defaults: { flavor: 'small', count: '2', password: PASSWORD },
    last_request: [{ id: `${name}-request`, status: 'SUCCESSFUL' }],
    resources: [{ id: `${name}-vm`, name: 'vm', type: 'Cloud.vSphere.Machine' }],
  };
}

/** A live estate, and the resources that made it by address. */
export function freshEstate() {
  const project = {
    id: 'shop-id',
    name: 'shop',
    administrators: [{ email: 'lead@example.com', type: 'user' }],
    members: [{ email: 'developers', type: 'group' }, { email: 'ana@example.com' }],
    zones: [{ zoneId: 'zone-a', priority: 1, maxNumberInstances: 10, allocatedCpu: 4 }],
    constraints: {},
    sharedResources: true,
  };
  return {
    live: {
      deployments: [deployment('web'), deployment('db')],
      projects: [project],
      blueprints: [{ id: 'server-id', name: 'server', projectId: 'shop-id', content: CONTENT, valid: true }],
    },
    resources: {
      'vra_deployment.web': recordedDeployment('web'),
      'vra_deployment.db': recordedDeployment('db'),
      'vra_blueprint.server': { id: 'server-id', name: 'server', project_id: 'shop-id', content: CONTENT },
      'vra_project.shop': {
        id: 'shop-id',
        name: 'shop',
        administrators: null,
        administrator_roles: [{ email: 'Lead@example.com', type: 'user' }],
        member_roles: [
          { email: 'ana@example.com', type: 'user' },
          { email: 'developers', type: 'group' },
        ],
        viewer_roles: [],
        constraints: [],
        custom_properties: {},
        placement_policy: 'DEFAULT',
        shared_resources: true,
        zone_assignments: [{ zone_id: 'zone-a', priority: 1, max_instances: 10, cpu_limit: 0 }],
      },
    },
  };
}

/** Checks the estate after `edit`. `around` wraps the simulator. */
export function checkVra(edit = (_) => {}, { around = (simulator) => simulator, ...options } = {}) {
  const { live, resources } = freshEstate();
  edit({ live, resources, web: live.deployments[0], recorded: resources['vra_deployment.web'] });
  const simulator = around(simulateVra(live).simulator);
  return check({
    kind: 'vra',
    simulator,
    credentials: { token: REFRESH_TOKEN },
    state: stateOf(resources),
    ...options,
  });
}
