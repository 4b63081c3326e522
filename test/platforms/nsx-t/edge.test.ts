import { expect, test } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { BALANCER, CORE, PEER, POOL, SECURITY, SERVER, SERVICE_PORT, SPOOFGUARD, UPLINK } from './edge.ts';
import { wholeShopAfter as after } from './scenario.ts';
import { briefDrift, withoutTree } from './shop.ts';

const edit = (path, fields) => (shop) => Object.assign(shop.at(path), fields);
const LOCALE = `${CORE}/locale-services/default`;

test.each([
  ['tier0_gateway_interface.uplink urpf_mode', edit(UPLINK, { urpf_mode: 'NONE' })],
  ['tier0_gateway_interface.uplink ospf', edit(UPLINK, { ospf: { ospf_area: `${LOCALE}/ospf/areas/0` } })],
  ['tier0_gateway_interface.uplink subnets', (shop) => shop.at(UPLINK).subnets[0].ip_addresses.push('192.0.2.9')],
  ['tier1_gateway_interface.printers segment_path', edit(SERVICE_PORT, { segment_path: '/infra/segments/other' })],
  ['bgp_neighbor.peer route_filtering', edit(PEER, { route_filtering: undefined })],
  ['bgp_neighbor.peer enabled', edit(PEER, { enabled: false })],
  ['lb_service.front connectivity_path', edit(BALANCER, { connectivity_path: '/infra/tier-1s/branch' })],
  ['lb_pool.web member', (shop) => shop.at(POOL).members.push({ ip_address: '10.20.3.11', port: '5432' })],
  ['lb_pool.web member_group', edit(POOL, { member_group: { group_path: '/infra/domains/default/groups/all' } })],
  ['lb_pool.web snat.ip_pool_addresses snat.type', edit(POOL, { snat_translation: { type: 'LBSnatDisabled' } })],
  ['lb_virtual_server.https ports', edit(SERVER, { ports: ['443', '22'] })],
  ['lb_virtual_server.https sorry_pool_path', edit(SERVER, { sorry_pool_path: POOL })],
  ['lb_virtual_server.https access_list_control', edit(SERVER, { access_list_control: undefined })],
  [
    'lb_virtual_server.https rule',
    (shop) => Object.assign(shop.at(SERVER).rules[0].match_conditions[0], { inverse: true }),
  ],
  [
    'lb_virtual_server.https client_ssl.client_auth',
    (shop) => delete shop.at(SERVER).client_ssl_profile_binding.client_auth,
  ],
  ['spoofguard_profile.strict address_binding_allowlist', edit(SPOOFGUARD, { address_binding_allowlist: false })],
  ['segment_security_profile.guarded dhcp_server_block_enabled', edit(SECURITY, { dhcp_server_block_enabled: false })],
])('finds the change to %s', async (expected, change) => {
  expect(briefDrift(await after(change))).toEqual([`changed nsxt_policy_${expected}`]);
});

test('lists give the same objects as the tree, and tell the interfaces of the two tiers apart', async () => {
  const report = await after((shop) => {
    shop.remove(SERVICE_PORT);
    shop.put('Tier0Interface', `${LOCALE}/interfaces/second`, { segment_path: '/infra/segments/transit' });
  }, withoutTree);
  expect(
    driftIn(report)
      .map(({ kind, object }) => `${kind} ${object.type}`)
      .sort(),
  ).toEqual(['missing tier1-interface', 'unmanaged tier0-interface']);
  expect(driftIn(report).find(({ kind }) => kind === 'unmanaged').fix).toContain('id = "core/default/second"');
});

test('a hand-made virtual server says what it publishes', async () => {
  const report = await after((shop) =>
    shop.put('LBVirtualServer', '/infra/lb-virtual-servers/new', {
      ip_address: '10.20.9.21',
      ports: ['22'],
      lb_service_path: BALANCER,
    }),
  );
  expect(driftIn(report)).toMatchObject([{ severity: 'high', detail: expect.stringContaining('10.20.9.21, on 22') }]);
});

test("a virtual server's ports are compared as pairs with its members' ports", async () => {
  const withLive = (ports, default_pool_member_ports) => (shop) => {
    Object.assign(shop.recorded('lb_virtual_server', 'https'), {
      ports: ['443', '80'],
      default_pool_member_ports: ['8443', '8080'],
    });
    Object.assign(shop.at(SERVER), { ports, default_pool_member_ports });
  };
  expect(briefDrift(await after(withLive(['80', '443'], ['8080', '8443'])))).toEqual([]);
  expect(briefDrift(await after(withLive(['80', '443'], ['8443', '8080'])))).toHaveLength(1);
});

test('an edit to a header that a layer-7 rule sets is found, and neither value is shown', async () => {
  const report = await after((shop) =>
    Object.assign(shop.at(SERVER).rules[0].actions[1], { header_value: 'Bearer second-token' }),
  );
  expect(briefDrift(report)).toEqual(['changed nsxt_policy_lb_virtual_server.https rule']);
  expect(JSON.stringify(report)).not.toMatch(/first-token|second-token/);
});

test.each([
  [
    'connectivity',
    { advanced_config: [{ connectivity: 'ON' }] },
    edit(CORE, { advanced_config: { connectivity: 'OFF' } }),
  ],
  ['vrf_config', { vrf_config: [] }, edit(CORE, { vrf_config: { tier0_path: '/infra/tier-0s/other' } })],
  [
    'redistribution_config.rule',
    {
      redistribution_set: true,
      redistribution_config: [{ enabled: true, rule: [{ types: ['TIER1_NAT'], bgp: true }] }],
    },
    edit(LOCALE, {
      route_redistribution_config: {
        bgp_enabled: true,
        redistribution_rules: [{ route_redistribution_types: ['TIER1_NAT', 'TIER1_CONNECTED'], destinations: ['BGP'] }],
      },
    }),
  ],
])("finds the change to a tier-0's %s", async (attribute, recorded, change) => {
  const report = await after((shop) => Object.assign(shop.recorded('tier0_gateway', 'core'), recorded) && change(shop));
  expect(briefDrift(report)).toEqual([`changed nsxt_policy_tier0_gateway.core ${attribute}`]);
});
