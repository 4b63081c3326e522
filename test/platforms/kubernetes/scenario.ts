import type { Scenario } from '../../support/scenario.ts';
import { apiServer, fixture, recorded, TOKEN } from './simulator.ts';

/** Another state manages the namespace `legacy`. */
function isOurs({ metadata }) {
  return (metadata.namespace ?? metadata.name) !== 'legacy';
}

export const scenario: Scenario = {
  kind: 'kubernetes',
  credentials: { token: TOKEN },
  state: fixture('provider-3.1.0.tfstate'),
  start: (drifted) => ({
    simulator: apiServer(recorded(drifted ? 'drift' : 'live').filter(isOurs), {
      pageSize: 4,
      installed: ['cilium.io/v2'],
    }),
  }),
  isReadOnly: ({ method }) => method === 'GET',
};
