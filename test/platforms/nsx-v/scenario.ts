import type { Scenario } from '../../support/scenario.ts';
import { DB, named, SHOP_STATE, SSH, shop } from './shop.ts';
import { CREDENTIALS, simulateNsxv } from './simulator.ts';

export const scenario: Scenario = {
  kind: 'nsx-v',
  credentials: CREDENTIALS,
  state: SHOP_STATE,
  start(drifted) {
    const estate = shop();
    if (drifted) {
      named(estate.policies, 'shop-app').rules.shift();
      named(estate.services, 'shop-https').ports = '443,8080';
      const rule = {
        id: 1050,
        name: 'office-to-db',
        action: 'allow',
        sources: ['192.0.2.0/24'],
        destinations: [DB],
        services: [SSH],
      };
      estate.sections.push({ id: 1010, name: 'Troubleshooting', rules: [rule] });
    }
    return { simulator: simulateNsxv(estate, 2) };
  },
  // One GET of Service Composer changes the firewall when it is given a body.
  isReadOnly: ({ method, body }) => method === 'GET' && body === '',
};
