import { stateOf } from '../../support/resources.ts';
import type { Scenario } from '../../support/scenario.ts';
import { deployment, freshEstate } from './estate.ts';
import { REFRESH_TOKEN, simulateVra } from './simulator.ts';

export const scenario: Scenario = {
  kind: 'vra',
  credentials: { token: REFRESH_TOKEN },
  state: stateOf(freshEstate().resources),
  start(drifted) {
    const { live } = freshEstate();
    if (drifted) live.deployments = [deployment('web', { inputs: { flavor: 'large' } }), deployment('by-hand')];
    return simulateVra({ ...live, pageSize: 1 });
  },
  isReadOnly: ({ method, url }) => method === 'GET' || (method === 'POST' && url.pathname === '/iaas/api/login'),
};
