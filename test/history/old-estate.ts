import { addFirewall, addNatRule, addSegment, addTier0, addTier1 } from '../../lib/demo/nsx-routing.ts';
import { tagOf } from '../../lib/demo/nsx-shapes.ts';
import { DEFAULT_RULE, HTTPS, RDP, SSH, twoTiers } from './nightly-nsx.ts';

/** The estate behind the NSX-T fixtures. Each of its faults is one that later releases judge in another way. */
export function oldEstate() {
  const { estate, web, db } = twoTiers();
  const [prod, idle] = [estate.tagGroup('prod', 'env|prod'), estate.tagGroup('quarantine', 'state|infected')];
  const rules = [
    { name: 'hold', action: 'DROP', from: [idle] },
    { name: 'web-to-db', from: web, to: db, services: HTTPS },
    { name: 'guard-db', action: 'DROP', to: db },
  ];
  estate.policy({ name: 'shop', category: 'Application', sequence: 100, rules });
  const perimeter = addTier0(estate, 'perimeter');
  addSegment(estate, 'all', addTier1(estate, 'shop', perimeter), '10.0.0.1/16');
  addFirewall(estate, perimeter, [{ name: 'https-in', to: web, services: HTTPS }]);
  addNatRule(estate, perimeter, {
    name: 'by-hand',
    action: 'DNAT',
    external: '198.51.100.25',
    internal: '10.0.1.11',
    service: RDP[0],
  });

  for (const index of [1, 2]) {
    estate.vm(`stray-0${index}`, `10.0.8.${index}`).tags = ['tier|web', 'env|prod'].map(tagOf);
  }
  estate.handMadePolicy('legacy', 50, [
    { name: 'ssh-to-db', to: db, services: SSH },
    { name: 'rdp-to-prod', to: [prod], services: RDP },
  ]);
  estate.edit(DEFAULT_RULE, { action: 'ALLOW' });
  const [state] = estate.states();
  const resources = state.resources.filter(({ name }) => name !== 'default' && name !== 'by_hand');
  return Object.assign(estate, { states: () => [structuredClone({ ...state, resources })] });
}
