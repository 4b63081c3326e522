import { addFirewall, addNatRule, addSegment, addTier0 } from '../../lib/demo/nsx-routing.ts';
import { DOMAIN, HTTPS, SSH, twoTiers } from './nightly-nsx.ts';

/** The estate of `fixtures/format-2`, as it was on the first night. Changing it would part the two. */
export function gatewayEstate() {
  const { estate, web, db } = twoTiers();
  const from = [estate.handMadeGroup('partners', ['10.9.0.5']), estate.addressGroup('office', '10.80.0.0/24')];
  const rules = [
    { name: 'ssh', from, to: db, services: SSH },
    { name: 'https', to: web, services: HTTPS },
  ];
  estate.policy({ name: 'shop', category: 'Application', sequence: 100, rules });
  estate.handMadePolicy('legacy', 200, [{ name: 'backup', from: ['10.7.0.1'], to: db, services: HTTPS }]);
  const core = addTier0(estate, 'core');
  addSegment(estate, 'front', core, '10.0.1.1/24');
  addFirewall(estate, core, [{ name: 'in', to: web, services: HTTPS }]);
  const [external, internal] = ['198.51.100.10', '10.0.1.11'];
  addNatRule(estate, core, {
    name: 'www',
    action: 'DNAT',
    external,
    internal,
    firewallMatch: 'MATCH_INTERNAL_ADDRESS',
  });
  return estate;
}

/** On the second night both groups were widened by hand. */
export function widenGroups(estate) {
  estate.setAddresses(`${DOMAIN}/groups/partners`, ['10.9.0.0/24']);
  estate.setAddresses(`${DOMAIN}/groups/office`, ['10.80.0.0/16']);
}

/** On the third, the managed one's drift was refreshed into state. */
export function refresh(world) {
  world.instance('office').attributes.criteria = [{ ipaddress_expression: [{ ip_addresses: ['10.80.0.0/16'] }] }];
}
