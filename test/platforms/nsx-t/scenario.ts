import { expect } from 'vitest';
import { simulateNsx } from '../../../lib/demo/nsx-simulator.ts';
import type { Scenario } from '../../support/scenario.ts';
import { addEdge, both, CORE } from './edge.ts';
import { withCluster, withVpc } from './extras.ts';
import { credentials, DOMAIN, GATEWAY, SHARED_POLICY, Shop } from './shop.ts';

export { CORE };

const EDGE_CLUSTER = '/infra/sites/default/enforcement-points/default/edge-clusters/one';

/** The shop, with a composed instance of each resource type that it lacks. */
export function wholeShop() {
  const shop = new Shop();

  const bgp = { enabled: true, ecmp: true, local_as_num: '65001' };
  const recorded = { enable_firewall: true, edge_cluster_path: EDGE_CLUSTER, bgp_config: [bgp] };
  both(shop, 'tier0_gateway', 'Tier0', CORE, { ha_mode: 'ACTIVE_STANDBY' }, recorded);
  shop.put('LocaleServices', `${CORE}/locale-services/default`, { edge_cluster_path: EDGE_CLUSTER });
  shop.put('BgpRoutingConfig', `${CORE}/locale-services/default/bgp`, bgp);

  const guard = { spoofguard_profile_path: '/infra/spoofguard-profiles/strict' };
  const vlan = both(
    shop,
    'vlan_segment',
    'Segment',
    '/infra/segments/transit',
    { vlan_ids: ['100'] },
    { security_profile: [guard] },
  );
  shop.put('SegmentSecurityProfileBindingMap', `${vlan}/segment-security-profile-binding-maps/one`, guard);
  const subnet = { connectivity_path: GATEWAY, domain_name: '', subnet: [{ cidr: '10.21.0.1/24' }] };
  both(shop, 'fixed_segment', 'Segment', `${GATEWAY}/segments/fixed`, {}, subnet, {
    subnets: [{ gateway_address: '10.21.0.1/24' }],
  });

  const policies = `${DOMAIN}/gateway-policies`;
  const parent = both(shop, 'parent_gateway_policy', 'GatewayPolicy', `${policies}/core`, {
    category: 'LocalGatewayRules',
    sequence_number: 5,
  });
  const https = {
    action: 'ALLOW',
    disabled: false,
    sequence_number: 10,
    scope: [CORE],
    services: ['/infra/services/HTTPS'],
  };
  both(shop, 'gateway_policy_rule', 'Rule', `${parent}/rules/https`, https, { policy_path: parent });
  const foot = shop.put('GatewayPolicy', `${policies}/Policy_Default_Infra-tier0-core`, {
    category: 'Default',
    is_default: true,
  });
  const path = shop.putRule(foot, 'default_rule', 2 ** 31 - 1, { action: 'DROP', is_default: true, scope: [CORE] });
  shop.declare('predefined_gateway_policy', foot, {
    rule: [],
    default_rule: [{ nsx_id: 'default_rule', path, action: 'DROP', scope: CORE }],
  });
  addEdge(shop);
  withVpc(shop);
  withCluster(shop, true);
  return shop;
}

export const scenario: Scenario = {
  kind: 'nsx-t',
  credentials,
  state: wholeShop().state,
  start(drifted) {
    const shop = wholeShop();
    if (drifted) {
      shop.remove(`${SHARED_POLICY}/rules/dns`);
      shop.live('Rule', 'api-to-db').source_groups = ['ANY'];
      shop.putRule(SHARED_POLICY, 'support', 30, { services: ['/infra/services/RDP'] });
    }
    return simulateNsx({ ...shop.manager, pageSize: 3 });
  },
  isReadOnly: ({ method, url }) => method === 'GET' || /^\/api\/session\/(?:create|destroy)$/.test(url.pathname),
};

/** The report on the whole shop after a change, which must be complete. `options` go to `check`. */
export async function wholeShopAfter(change, intercept?, options?) {
  const shop = wholeShop();
  change(shop);
  const report = await shop.check(intercept, options);
  expect(report.problems).toEqual([]);
  return report;
}
