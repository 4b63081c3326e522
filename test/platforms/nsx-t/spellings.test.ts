import { describe, expect, test } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { wholeShopAfter as after } from './scenario.ts';
import { briefDrift, DOMAIN, GATEWAY, SHARED_POLICY, SHOP } from './shop.ts';

const driftAfter = async (change) => briefDrift(await after(change));

describe('an empty value in state', () => {
  const segmentOf = (shop) => shop.live('Segment', 'shop-net');
  const bind = (shop, segment, fields) =>
    shop.put('SegmentSecurityProfileBindingMap', `${segment}/segment-security-profile-binding-maps/one`, fields);
  const LAX = { segment_security_profile_path: '/infra/segment-security-profiles/default-but-lax' };

  test('expects no profile on a segment', async () => {
    expect(await driftAfter((shop) => bind(shop, segmentOf(shop).path, LAX))).toEqual([
      'changed nsxt_policy_segment.shop security_profile_path',
    ]);
  });

  test("allows NSX's default profiles, and any profile on a fixed segment", async () => {
    const drift = await driftAfter((shop) => {
      bind(shop, segmentOf(shop).path, {
        segment_security_profile_path: '/infra/segment-security-profiles/default-segment-security-profile',
        spoofguard_profile_path: '/infra/spoofguard-profiles/default-spoofguard-profile',
      });
      shop.recorded('fixed_segment', 'fixed').security_profile = [];
      bind(shop, `${GATEWAY}/segments/fixed`, LAX);
    });
    expect(drift).toEqual([]);
  });

  test("expects the defaults of a segment's advanced_config", async () => {
    const withLive = (advanced_config) => (shop) => {
      shop.recorded('segment', 'shop').advanced_config = [];
      Object.assign(segmentOf(shop), { advanced_config });
    };
    expect(
      await driftAfter(withLive({ connectivity: 'ON', hybrid: false, multicast: true, address_pool_paths: [] })),
    ).toEqual([]);
    const [finding] = driftIn(await after(withLive({ connectivity: 'OFF', urpf_mode: 'NONE' })));
    expect(finding.changes).toEqual([
      { attribute: 'connectivity', expected: 'ON', actual: 'OFF' },
      { attribute: 'urpf_mode', expected: 'STRICT', actual: 'NONE' },
    ]);
    expect(finding.fix).toContain('terraform plan does not see this change');
  });

  test('expects no edge cluster under a gateway', async () => {
    const drift = await driftAfter((shop) => {
      Object.assign(shop.recorded('tier1_gateway', 'branch'), { edge_cluster_path: null, locale_service: [] });
      shop.at('/infra/tier-1s/branch/locale-services/default').edge_cluster_path = '/infra/edge-clusters/one';
    });
    expect(drift).toEqual(['changed nsxt_policy_tier1_gateway.branch edge_cluster_path']);
  });

  test('expects no bridge, and no routes from DHCP', async () => {
    const drift = await driftAfter((shop) => {
      shop.recorded('segment', 'shop').subnet[0].dhcp_v4_config = [{ lease_time: 86400, dhcp_option_121: [] }];
      const option121 = { static_routes: [{ network: '0.0.0.0/1', next_hop: '10.20.0.66' }] };
      segmentOf(shop).subnets[0].dhcp_config = { options: { option121 } };
      segmentOf(shop).bridge_profiles = [{ bridge_profile_path: '/infra/bridge', vlan_ids: ['7'] }];
    });
    expect(drift).toEqual(['changed nsxt_policy_segment.shop subnet_dhcp_options bridge_config']);
  });
});

describe('inline rules that share a name and have no ids', () => {
  const unnamed = (change) => (shop) => {
    const rules = [...shop.manager.objects.values()].filter(({ path }) => path.startsWith(`${SHOP}/rules/`));
    for (const rule of rules) rule.display_name = 'rule';
    for (const rule of shop.recorded('security_policy', 'shop').rule)
      Object.assign(rule, { display_name: 'rule', nsx_id: null, path: null });
    change(
      rules.toSorted((a, b) => a.sequence_number - b.sequence_number),
      shop,
    );
  };

  test.each([
    ['nothing', () => undefined, []],
    ['one is edited', (rules) => Object.assign(rules[1], { source_groups: ['ANY'] }), ['rule[1].source_groups']],
    ['one is deleted', (rules, shop) => shop.remove(rules[0].path), ['rule[0]']],
    ['one is added', (_, shop) => shop.putRule(SHOP, 'new', 0, { display_name: 'rule' }), ['rule[0]']],
    ['one is moved', (rules) => Object.assign(rules[0], { sequence_number: 99 }), ['rule[0].order']],
  ])('show just what happened: %s', async (_, change, attributes) => {
    expect(await driftAfter(unnamed(change))).toEqual(
      attributes.map((each) => `changed nsxt_policy_security_policy.shop ${each}`),
    );
  });
});

test.each([
  [['0.0.0.0/0'], undefined, 0],
  [null, '0.0.0.0/0', 0],
  [null, '10.0.0.0/8', 1],
  [['10.0.0.0/8'], '0.0.0.0/0', 1],
])('an SNAT rule to %j in state and %j live has %i findings', async (recorded, live, count) => {
  const drift = await driftAfter((shop) => {
    const rule = Object.assign(shop.recorded('nat_rule', 'outbound'), { destination_networks: recorded });
    shop.at(rule.path).destination_network = live;
  });
  expect(drift).toHaveLength(count);
});

test.each([
  ['set by the second', []],
  ['edited', ['changed nsxt_policy_predefined_security_policy.shared description']],
])('of two resources on one policy, the one that has a description answers for it: %s', async (live, expected) => {
  const drift = await driftAfter((shop) => {
    shop.recorded('parent_security_policy', 'shared').description = '';
    shop.declare('predefined_security_policy', SHARED_POLICY, {
      display_name: undefined,
      description: 'set by the second',
      tag: [],
    });
    shop.at(SHARED_POLICY).description = live;
  });
  expect(drift).toEqual(expected);
});

test('an object that a Manager API resource knows by its unique_id is not unmanaged', async () => {
  const drift = await driftAfter((shop) => {
    for (const [type, id] of [
      ['nsxt_ns_group', 'a-1'],
      ['nsxt_firewall_section', 'a-2'],
    ]) {
      shop.declare('x', `/${type}`, { id, path: undefined });
      shop.state.resources.at(-1).type = type;
    }
    shop.put('Group', `${DOMAIN}/groups/twin`, { unique_id: 'a-1' });
    shop.put('Group', `${DOMAIN}/groups/other`, { unique_id: 'b-1' });
    shop.putRule(shop.put('SecurityPolicy', `${DOMAIN}/security-policies/twin`, { unique_id: 'a-2' }), 'deny', 1, {
      action: 'DROP',
    });
  });
  expect(drift).toEqual(['unmanaged other']);
});

test("expects a VPC's subnet to be connected, and its DHCP server to hand out no routes", async () => {
  const drift = await driftAfter((shop) => {
    shop.put('Project', '/orgs/default/projects/dev');
    shop.put('Domain', '/orgs/default/projects/dev/infra/domains/default');
    const path = `${shop.put('Vpc', '/orgs/default/projects/dev/vpcs/one')}/subnets/web`;
    shop.declare('x', path, { advanced_config: [], dhcp_config: [{ dhcp_server_additional_config: [] }] });
    shop.state.resources.at(-1).type = 'nsxt_vpc_subnet';
    const options = { option121: { static_routes: [{ network: '0.0.0.0/1', next_hop: '10.30.0.66' }] } };
    shop.put('VpcSubnet', path, {
      advanced_config: { connectivity_state: 'DISCONNECTED', gateway_addresses: ['10.30.0.1/24'] },
      subnet_dhcp_config: { dhcp_server_additional_config: { options } },
    });
  });
  expect(drift).toEqual(['changed nsxt_vpc_subnet.web connectivity_state dhcp_option_121']);
});
