import { describe, expect, test } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { wholeShopAfter as after, CORE } from './scenario.ts';
import {
  briefDrift,
  DEFAULT_RULE,
  DOMAIN,
  EXCLUDE_LIST,
  flowsOf,
  GATEWAY,
  SHARED_POLICY,
  SHOP,
  withoutTree,
} from './shop.ts';

const set = (type, name, fields) => (shop) => Object.assign(shop.live(type, name), fields);
const setAt = (path, fields) => (shop) => Object.assign(shop.at(path), fields);
const conditionsOf = (shop, name) => shop.live('Group', name).expression[0].expressions;
const BINDING = '/infra/segments/transit/segment-security-profile-binding-maps/one';

describe('is no drift', () => {
  test.each(
    Object.entries({
      'nothing at all': () => {},
      'ANY in another letter case, or left out': set('Rule', 'dns', { source_groups: ['any'], scope: undefined }),
      'another spelling of an address': set('Rule', 'dns', { destination_groups: ['10.0.0.53/32'] }),
      'networks in another order': set('PolicyNatRule', 'shop-outbound', {
        source_network: '10.20.2.0/24, 10.20.1.0/24',
      }),
      'criteria in another order': (shop) => shop.live('Group', 'appliances').expression.reverse(),
      'conditions in another order': (shop) => conditionsOf(shop, 'shop-web').reverse(),
      'conditions joined by AND without nesting': (shop) => {
        shop.live('Group', 'shop-web').expression = conditionsOf(shop, 'shop-web');
      },
      'a spelled-out scope_operator': (shop) =>
        Object.assign(conditionsOf(shop, 'shop-web')[0], { scope_operator: 'EQUALS' }),
      'a spelled-out connectivity preference': setAt(SHOP, { connectivity_preference: 'NONE' }),
      'service entries in another order': (shop) => shop.live('Rule', 'admin').service_entries.reverse(),
      'a tag under an ignored scope': (shop) => shop.live('Segment', 'shop-net').tags.push({ scope: 'ipam', tag: 'x' }),
      "the provider's own run tag": setAt(SHOP, { tags: [{ scope: 'nsx-tf/tf-run-id', tag: '7' }] }),
      'a field from a later version': setAt(GATEWAY, { novelty: { on: true }, _revision: 9 }),
      'an object that awaits deletion': (shop) =>
        shop.put('Group', `${DOMAIN}/groups/old`, { marked_for_delete: true }),
      'built-in rules that the predefined policy does not list': (shop) => {
        shop.recorded('predefined_security_policy', 'default').rule = [];
      },
      'an old state without rule paths or service_entries': (shop) => {
        for (const rule of shop.recorded('security_policy', 'shop').rule) {
          Object.assign(rule, { path: undefined, service_entries: undefined });
        }
      },
      'BGP that a resource of its own manages': (shop) => {
        shop.declare('bgp_config', `${CORE}/locale-services/default/bgp`, { gateway_path: CORE });
        shop.at(`${CORE}/locale-services/default/bgp`).ecmp = false;
      },
    }),
  )('%s', async (_, change) => {
    expect(briefDrift(await after(change))).toEqual([]);
  });
});

const CHANGES = [
  ['security_policy.shop rule[1].action', set('Rule', 'web-to-api', { action: 'DROP' })],
  ['security_policy.shop rule[0].profiles', set('Rule', 'waf-to-web', { profiles: ['ANY'] })],
  ['security_policy.shop rule[2].log_label', set('Rule', 'api-to-db', { tag: undefined })],
  ['security_policy.shop rule[1].ip_version', set('Rule', 'web-to-api', { ip_protocol: 'IPV4' })],
  ['security_policy.shop rule[1]', (shop) => shop.remove(shop.live('Rule', 'web-to-api').path)],
  ['security_policy.shop scope', setAt(SHOP, { scope: ['ANY'] })],
  ['security_policy.shop scheduler_path', setAt(SHOP, { scheduler_path: '/infra/firewall-schedulers/nights' })],
  ['security_policy.shop connectivity_preference', setAt(SHOP, { connectivity_strategy: 'BLACKLIST' })],
  ['parent_security_policy.shared stateful', setAt(SHARED_POLICY, { stateful: false })],
  ['security_policy_rule.dns services', set('Rule', 'dns', { services: ['ANY'] })],
  [
    'security_policy_rule.admin service_entries.icmp_entry',
    (shop) => delete shop.live('Rule', 'admin').service_entries.find((entry) => entry.icmp_type).icmp_code,
  ],
  [
    'gateway_policy.edge rule[0].destinations_excluded',
    set('Rule', 'keep-db-inside', { destinations_excluded: false }),
  ],
  ['gateway_policy_rule.https disabled', set('Rule', 'https', { disabled: true })],
  ['predefined_security_policy.default default_rule[0].action', setAt(DEFAULT_RULE, { action: 'ALLOW' })],
  [
    'predefined_security_policy.default default_rule[0].scope',
    setAt(DEFAULT_RULE, { scope: [`${DOMAIN}/groups/scanner`] }),
  ],
  ['predefined_security_policy.default default_rule[0].ip_version', setAt(DEFAULT_RULE, { ip_protocol: 'IPV4' })],
  ['predefined_security_policy.default default_rule[0].disabled', setAt(DEFAULT_RULE, { disabled: true })],
  [
    'predefined_gateway_policy.Policy_Default_Infra_tier0_core default_rule[0].action',
    set('Rule', 'default_rule', { action: 'ALLOW' }),
  ],
  [
    'group.office criteria.ip_addresses',
    (shop) => shop.live('Group', 'office').expression[0].ip_addresses.push('0.0.0.0/0'),
  ],
  [
    'group.appliances criteria.condition criteria.ip_addresses',
    (shop) => Object.assign(shop.live('Group', 'appliances').expression[1], { conjunction_operator: 'AND' }),
  ],
  [
    'group.appliances criteria.condition',
    (shop) => {
      shop.live('Group', 'appliances').expression[0].exclude = {
        ip_address_expression: { ip_addresses: ['10.20.0.10'] },
      };
    },
  ],
  [
    'group.office extended_criteria',
    set('Group', 'office', { extended_expression: [{ identity_groups: [{ sid: 'S-1' }] }] }),
  ],
  [
    'context_profile.tls app_id domain_name',
    set('PolicyContextProfile', 'shop-tls', { attributes: [{ key: 'DOMAIN_NAME', value: ['*.example.test'] }] }),
  ],
  [
    'context_profile.tls app_id',
    (shop) => shop.live('PolicyContextProfile', 'shop-tls').attributes[0].sub_attributes[0].value.push('TLS_V10'),
  ],
  ['vm_tags.vm["db-01"] tag', (shop) => shop.vm('db-01').tags.push({ tag: 'unscoped' })],
  [
    'segment.shop subnet',
    (shop) => Object.assign(shop.live('Segment', 'shop-net').subnets[0], { gateway_address: '10.20.0.2/16' }),
  ],
  ['segment.shop admin_state', set('Segment', 'shop-net', { admin_state: 'DOWN' })],
  ['vlan_segment.transit vlan_ids', set('Segment', 'transit', { vlan_ids: ['0-4094'] })],
  ['vlan_segment.transit spoofguard_profile_path', (shop) => shop.remove(BINDING)],
  ['fixed_segment.fixed domain_name', set('Segment', 'fixed', { domain_name: 'example.test' })],
  ['tier1_gateway.shop dhcp_config_path', setAt(GATEWAY, { dhcp_config_paths: undefined })],
  ['tier1_gateway.shop enable_firewall', setAt(GATEWAY, { disable_firewall: true })],
  [
    'tier0_gateway.core bgp_config.local_as_num',
    setAt(`${CORE}/locale-services/default/bgp`, { local_as_num: '65002' }),
  ],
  ['tier0_gateway.core edge_cluster_path', setAt(`${CORE}/locale-services/default`, { edge_cluster_path: '/other' })],
  ['nat_rule.outbound source_networks', set('PolicyNatRule', 'shop-outbound', { source_network: undefined })],
  ['static_route.warehouse next_hop', set('StaticRoutes', 'warehouse', { next_hops: [{ ip_address: '10.20.0.66' }] })],
  ['dhcp_relay.shop server_addresses', set('DhcpRelayConfig', 'shop-relay', { server_addresses: ['10.6.6.6'] })],
];

describe.each([
  ['the tree', undefined],
  ['lists', withoutTree],
])('read from %s, one change is one finding', (_, intercept) => {
  test.each(CHANGES)('%s', async (expected, change) => {
    expect(briefDrift(await after(change, intercept))).toEqual([`changed nsxt_policy_${expected}`]);
  });
});

test('a widened service opens its new ports', async () => {
  const [finding] = driftIn(
    await after((shop) => shop.live('Service', 'shop-db').service_entries[0].destination_ports.push('22')),
  );
  expect(finding).toMatchObject({ address: 'module.tier["db"].nsxt_policy_service.listener', severity: 'high' });
  expect(flowsOf(finding)).toEqual(['opened api-01 > db-01 tcp/22']);
});

test("a finding names the object's last writer", async () => {
  const writer = { _last_modified_user: 'eve', _last_modified_time: Date.parse('2026-12-30T22:14:03Z') };
  const report = await after((shop) => {
    set('Rule', 'dns', { logged: true, ...writer })(shop);
    setAt(EXCLUDE_LIST, { members: [], ...writer })(shop);
  });
  const changedBy = { user: 'eve', at: '2026-12-30T22:14:03Z' };
  expect(driftIn(report)).toMatchObject([{ changedBy }, { changedBy }]);
});

test('where the provider is blind, the fix does not say to apply again', async () => {
  const [finding] = driftIn(await after(setAt(SHOP, { scheduler_path: '/infra/firewall-schedulers/nights' })));
  expect(finding.fix).toContain('applying again will not cure it');
});

test('the fix for a lost exclusion gets past the error that stops the plan', async () => {
  const [finding] = driftIn(await after(setAt(EXCLUDE_LIST, { members: [] })));
  expect(finding.fix).toContain('terraform state rm');
});

test.each([
  [
    'PolicyNatRule',
    'nat/USER/nat-rules',
    { action: 'DNAT', destination_network: '203.0.113.9', translated_network: '10.20.3.11' },
    'critical',
  ],
  ['PolicyNatRule', 'nat/USER/nat-rules', { action: 'SNAT' }, 'medium'],
  ['PolicyNatRule', 'nat/USER/nat-rules', { action: 'DNAT', enabled: false }, 'info'],
  ['StaticRoutes', 'static-routes', { network: '0.0.0.0/0' }, 'medium'],
])('a hand-made %s in %s with %j is %s', async (kind, list, fields, severity) => {
  const report = await after((shop) => shop.put(kind, `${GATEWAY}/${list}/new`, fields));
  expect(driftIn(report)).toMatchObject([{ kind: 'unmanaged', severity }]);
  expect(driftIn(report)[0].detail ?? '').not.toContain('no effect');
});

test('a rule that now names a copy of its deleted group opens nothing', async () => {
  const report = await after((shop) => {
    const { path, expression } = shop.live('Group', 'office');
    shop.remove(path);
    shop.live('Rule', 'admin').source_groups = [shop.put('Group', `${DOMAIN}/groups/copy`, { expression })];
  });
  expect(
    driftIn(report)
      .map(({ kind }) => kind)
      .sort(),
  ).toEqual(['changed', 'missing', 'unmanaged']);
  expect(driftIn(report).flatMap(flowsOf)).toEqual([]);
});

test('the rules of a deleted parent policy point to it', async () => {
  const findings = driftIn(await after((shop) => shop.remove(SHARED_POLICY)));
  const policy = findings.find(({ object }) => object.id === SHARED_POLICY);
  expect(findings.filter((each) => each !== policy).map(({ cause }) => cause)).toEqual([policy.id, policy.id]);
  expect(flowsOf(policy)[0]).toMatch(/^closed/);
});

test.each(['Group', 'Service'])('a %s that is deleted while a rule names it matches nothing', async (kind) => {
  const [finding, ...others] = driftIn(await after((shop) => shop.remove(shop.live(kind, 'shop-db').path)));
  expect([finding.kind, others]).toEqual(['missing', []]);
  expect(flowsOf(finding)).toContain('closed api-01 > db-01 tcp/5432');
  expect(flowsOf(finding).filter((flow) => flow.startsWith('maybe'))).toEqual([]);
});

test('an object remade under its old name is one missing and one unmanaged', async () => {
  const report = await after((shop) => {
    const { path, ...relay } = shop.live('DhcpRelayConfig', 'shop-relay');
    shop.remove(path);
    shop.put('DhcpRelayConfig', '/infra/dhcp-relay-configs/new', relay);
  });
  expect(briefDrift(report)).toEqual(['missing nsxt_policy_dhcp_relay.shop', 'unmanaged shop-relay']);
});

test.each([
  ['Group', `${DOMAIN}/groups/new`, 'group'],
  ['SecurityPolicy', `${DOMAIN}/security-policies/new`, 'parent_security_policy'],
  ['Rule', `${DOMAIN}/gateway-policies/core/rules/new`, 'gateway_policy_rule'],
  ['PolicyNatRule', `${GATEWAY}/nat/USER/nat-rules/new`, 'nat_rule'],
  ['Segment', `${GATEWAY}/segments/new`, 'fixed_segment'],
])('a hand-made %s comes with its import block, even if a data source names it', async (kind, path, type) => {
  const report = await after((shop) => {
    shop.put(kind, path, { action: 'DROP', scope: [CORE] });
    shop.declare(type, path, {}, 'data');
  });
  const [finding, ...others] = driftIn(report);
  expect([finding.kind, others]).toEqual(['unmanaged', []]);
  expect(finding.fix).toContain(`to = nsxt_policy_${type}.new\n      id = "${path}"`);
});

test("a VM's port tags are compared", async () => {
  const report = await after((shop) => {
    const segment_path = shop.live('Segment', 'shop-net').path;
    shop.recorded('vm_tags', 'vm').port = [{ segment_path, tag: [{ scope: 'zone', tag: 'a' }] }];
    const attachment = { id: shop.vif('api-01').lport_attachment_id };
    shop.put('SegmentPort', `${segment_path}/ports/one`, { attachment, tags: [{ scope: 'zone', tag: 'b' }] });
  }, withoutTree);
  expect(briefDrift(report)).toEqual(['changed nsxt_policy_vm_tags.vm["api-01"] tag']);
});

test('Manager API resources are counted as unchecked', async () => {
  const report = await after((shop) => {
    shop.declare('x', '/x');
    Object.assign(shop.state.resources.at(-1), { type: 'nsxt_firewall_section' });
  });
  expect(report.unchecked).toEqual([{ target: 'nsx-t', type: 'nsxt_firewall_section', count: 1 }]);
});
