import { stateOf } from '../../support/resources.ts';
import type { Scenario } from '../../support/scenario.ts';
import { addStandalone, freshEstate, natRule, nsxtRule, served, vapp } from './estate.ts';
import { LOGIN, simulateVcd } from './simulator.ts';

const SESSIONS = /^\/(?:cloudapi\/1\.0\.0\/sessions(?:\/provider|\/current)?|api\/sessions?|oauth\/.+\/token)$/;

function wholeEstate() {
  const estate = freshEstate();
  addStandalone(estate);
  return estate;
}

export const scenario: Scenario = {
  kind: 'vcd',
  credentials: LOGIN,
  target: { org: 'acme', vdc: 'prod' },
  state: stateOf(wholeEstate().resources),
  start(drifted) {
    const { live } = wholeEstate();
    if (drifted) {
      live.vapps[1] = vapp('by-hand', []);
      live.natRules.push(natRule('ssh', '192.0.2.25', '10.20.0.11', { ports: 'SSH' }));
      live.edge.userDefinedRules.unshift(nsxtRule('temp', 'ALLOW'));
    }
    return simulateVcd(served({ ...live, pageSize: 3 }));
  },
  isReadOnly: ({ method, url }) => method === 'GET' || SESSIONS.test(url.pathname),
};
