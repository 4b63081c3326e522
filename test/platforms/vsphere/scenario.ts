import type { Scenario } from '../../support/scenario.ts';
import { cleanEstate, portGroup, vlan } from './estate.ts';
import { CREDENTIALS, methodOf, simulateVcenter } from './simulator.ts';
import { cleanResources, stateOf } from './state.ts';

const READING_METHODS = [
  'RetrieveServiceContent',
  'Login',
  'Logout',
  'CreateContainerView',
  'RetrievePropertiesEx',
  'ContinueRetrievePropertiesEx',
  'QueryEvents',
];

export const scenario: Scenario = {
  kind: 'vsphere',
  credentials: CREDENTIALS,
  state: stateOf(cleanResources()),
  start(drifted) {
    const estate = cleanEstate();
    if (drifted) {
      const tap = portGroup('dvportgroup-90', 'tap', vlan(20));
      tap.config.defaultPortConfig.securityPolicy.allowPromiscuous = { inherited: false, value: true };
      estate.objects.push(tap);
      estate.remove('dvportgroup-23');
      estate.at('vm-51').config.hardware.memoryMB = 8192;
      estate.tags[0].$on = ['vm-51'];
    }
    return simulateVcenter(estate, { pageSize: 15 });
  },
  isReadOnly(request) {
    const { method, url } = request;
    if (url.pathname === '/sdk') return READING_METHODS.includes(methodOf(request));
    return (
      method === 'GET' || url.pathname.endsWith('/session') || /^list-attached-/.test(url.searchParams.get('~action'))
    );
  },
};
