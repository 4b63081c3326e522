import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { editedAttributes } from '../../../lib/platforms/nsx-t/light/edits.ts';
import { driftIn, folderWith } from '../../support/check.ts';
import { briefDrift, DOMAIN, GATEWAY, Shop } from './shop.ts';

const VPN = `${GATEWAY}/ipsec-vpn-services/vpn`;
const SESSION = `${VPN}/sessions/branch`;

/** State and reply of a few types, each as the provider's source maps one to the other. */
const SAMPLES = {
  session: [
    {
      path: SESSION,
      service_path: `${GATEWAY}/locale-services/default/ipsec-vpn-services/vpn`,
      vpn_type: 'PolicyBased',
      psk: 'first-shared-key',
      peer_address: '203.0.113.5',
      enabled: true,
      direction: 'BOTH',
      max_segment_size: 1350,
      ip_addresses: null,
      prefix_length: null,
      description: '',
      tag: [],
      rule: [{ nsx_id: 'a', action: 'PROTECT', sources: ['10.20.1.0/24'], destinations: ['10.99.0.0/16'] }],
    },
    {
      resource_type: 'PolicyBasedIPSecVpnSession',
      peer_address: '203.0.113.5',
      enabled: true,
      tcp_mss_clamping: { direction: 'BOTH', max_segment_size: 1350 },
      rules: [
        {
          id: 'a',
          action: 'PROTECT',
          sources: [{ subnet: '10.20.1.0/24' }],
          destinations: [{ subnet: '10.99.0.0/16' }],
        },
      ],
    },
  ],
  prefixes: [
    {
      path: '/infra/tier-0s/core/prefix-lists/in',
      gateway_path: '/infra/tier-0s/core',
      prefix: [
        { action: 'DENY', network: '10.0.0.0/8', ge: 0, le: 32 },
        { action: 'PERMIT', network: '', ge: 0, le: 0 },
      ],
    },
    {
      prefixes: [
        { action: 'DENY', network: '10.0.0.0/8', le: 32 },
        { action: 'PERMIT', network: 'ANY' },
      ],
    },
  ],
  subnet: [
    {
      path: '/infra/ip-pools/a/ip-subnets/b',
      pool_path: '/infra/ip-pools/a',
      cidr: '192.0.2.0/24',
      gateway: '192.0.2.1',
      dns_nameservers: ['192.0.2.53', '192.0.2.54'],
      dns_suffix: '',
      allocation_range: [
        { start: '192.0.2.10', end: '192.0.2.19' },
        { start: '192.0.2.30', end: '192.0.2.39' },
      ],
    },
    {
      cidr: '192.0.2.0/24',
      gateway_ip: '192.0.2.1',
      dns_nameservers: ['192.0.2.54', '192.0.2.53'],
      allocation_ranges: [
        { start: '192.0.2.30', end: '192.0.2.39' },
        { start: '192.0.2.10', end: '192.0.2.19' },
      ],
    },
  ],
  discovery: [
    { path: '/infra/ip-discovery-profiles/a', tofu_enabled: false, arp_snooping_enabled: true, arp_binding_limit: 1 },
    {
      tofu_enabled: false,
      ip_v4_discovery_options: { arp_snooping_config: { arp_snooping_enabled: true, arp_binding_limit: 1 } },
    },
  ],
  intrusion: [
    {
      path: '/infra/settings/firewall/security/intrusion-services/profiles/a',
      severities: ['HIGH'],
      criteria: [{ cvss: ['HIGH'], attack_types: ['trojan'] }],
    },
    {
      profile_severity: ['HIGH'],
      criteria: [
        { filter_name: 'CVSS', filter_value: ['HIGH'] },
        { operator: 'AND' },
        { filter_name: 'ATTACK_TYPE', filter_value: ['trojan'] },
      ],
    },
  ],
  features: [
    { path: `${GATEWAY}/security-config`, idps_enabled: true, tls_enabled: false, tier1_id: 'shop' },
    { features: [{ feature: 'IDPS', enable: true }] },
  ],
  future: [
    {
      path: '/infra/novelties/a',
      profile: '/infra/profiles/b',
      peer: '192.0.2.7/24',
      mode: 'strict',
      limit: null,
      style: 'ROUND',
      motto: 'Stay put',
    },
    {
      novel_profile_path: '/infra/profiles/b',
      peers: [{ address: '192.0.2.7', length: 24 }],
      mode: 'STRICT',
      limit: 5,
      newer: 'x',
      slogan: 'Stay put',
    },
  ],
};

function sample(name, revision = 1) {
  const [recorded, live] = structuredClone(SAMPLES[name]);
  return [
    { ...recorded, revision: 0 },
    { ...live, path: recorded.path, _revision: revision },
  ];
}

describe('an object without a field table', () => {
  test.each(Object.keys(SAMPLES))('has not drifted when only its revision moved: %s', (name) => {
    expect(editedAttributes(...sample(name), () => false)).toEqual([]);
  });

  test.each([
    ['session', 'peer_address', { peer_address: '203.0.113.66' }],
    ['session', 'enabled', { enabled: false }],
    ['session', 'psk', { psk: 'second-shared-key' }],
    ['session', undefined, { psk: '' }],
    ['session', undefined, { psk: '*****' }],
    ['session', 'description', { description: 'by hand' }],
    ['session', 'tag', { tags: [{ scope: 'by', tag: 'hand' }] }],
    ['session', 'max_segment_size', { tcp_mss_clamping: { direction: 'BOTH', max_segment_size: 1200 } }],
    ['session', 'rule', ({ rules }) => rules[0].sources.push({ subnet: '10.20.3.0/24' })],
    ['session', 'rule', { rules: undefined }],
    ['prefixes', 'prefix', ({ prefixes }) => prefixes.reverse()],
    ['prefixes', 'prefix', ({ prefixes }) => Object.assign(prefixes[0], { action: 'PERMIT' })],
    ['prefixes', 'prefix', ({ prefixes }) => Object.assign(prefixes[1], { network: '10.1.0.0/16' })],
    ['subnet', 'gateway', { gateway_ip: '192.0.2.66' }],
    ['subnet', 'dns_nameservers', { dns_nameservers: undefined }],
    ['subnet', 'dns_nameservers', ({ dns_nameservers }) => dns_nameservers.push('192.0.2.66')],
    ['subnet', 'dns_suffix', { dns_suffix: 'example.test' }],
    ['subnet', 'allocation_range', ({ allocation_ranges }) => allocation_ranges.pop()],
    ['discovery', 'tofu_enabled', { tofu_enabled: true }],
    [
      'discovery',
      'arp_snooping_enabled',
      (live) => Object.assign(live.ip_v4_discovery_options.arp_snooping_config, { arp_snooping_enabled: false }),
    ],
    ['intrusion', 'severities', { profile_severity: ['LOW'] }],
    ['features', 'idps_enabled', { features: [{ feature: 'IDPS', enable: false }] }],
    ['future', 'motto', { slogan: undefined }],
    ['future', 'profile', { novel_profile_path: '/infra/profiles/c' }],
    ['future', 'peer', { peers: [{ address: '192.0.2.8', length: 24 }] }],
  ])('%s: names %s after edit %#', (name, attribute, edit) => {
    const [recorded, live] = sample(name);
    if (typeof edit === 'function') edit(live);
    else Object.assign(live, edit);
    expect(editedAttributes(recorded, JSON.parse(JSON.stringify(live)), () => false)).toEqual(
      [attribute].filter(Boolean),
    );
  });

  test('that was made again, and so has its old revision, is still compared', () => {
    const [recorded, live] = sample('discovery', 0);
    expect(editedAttributes(recorded, { ...live, tofu_enabled: true }, () => false)).toEqual(['tofu_enabled']);
  });

  test('that was not saved since is not blamed for what the provider does not read', () => {
    const [recorded, live] = sample('subnet', 0);
    const attributes = { ...recorded, written_only: '/infra/profiles/b' };
    expect(editedAttributes(attributes, { ...live, dns_suffix: 'example.test' }, () => false)).toEqual([]);
  });
});

describe('the lighter check', () => {
  function shopWithSession(edit = {}) {
    const shop = new Shop();
    const [recorded, live] = sample('session');
    shop.declare('ipsec_vpn_session', SESSION, recorded);
    shop.put('PolicyBasedIPSecVpnSession', SESSION, { ...live, _last_modified_user: 'mallory', ...edit });
    return shop;
  }

  test('is counted apart in the coverage', async () => {
    const [before, report] = [await new Shop().check(), await shopWithSession().check()];
    expect([report.problems, driftIn(report), report.unchecked]).toEqual([[], [], []]);
    expect(report.targets).toMatchObject([
      { checked: before.targets[0].checked + 1, lightlyChecked: [{ type: 'nsxt_policy_ipsec_vpn_session', count: 1 }] },
    ]);
  });

  test('names the attributes and the editor, and neither shows nor stores a value', async () => {
    const reports = await folderWith();
    const shop = shopWithSession({ psk: 'second-shared-key', peer_address: '203.0.113.66' });
    const report = await shop.check(undefined, { config: { reports } });
    expect(briefDrift(report)).toEqual(['changed nsxt_policy_ipsec_vpn_session.branch peer_address psk']);
    expect(driftIn(report)).toMatchObject([{ severity: 'medium', changedBy: { user: 'mallory' } }]);

    const files = (await readdir(reports, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
    const stored = files.map(async ({ parentPath, name }) => {
      const bytes = await readFile(join(parentPath, name));
      return String(name.endsWith('.gz') ? gunzipSync(bytes) : bytes);
    });
    expect(stored).not.toEqual([]);
    expect([JSON.stringify(report), ...(await Promise.all(stored))].join()).not.toMatch(
      /shared-key|203\.0\.113\.(?:5|66)\b/,
    );
  });

  test('holds an edit that a refresh took into state, until the object is saved again', async () => {
    const options = { config: { reports: await folderWith() } };
    const shop = shopWithSession({ enabled: false });
    await shop.check(undefined, options);
    Object.assign(shop.recorded('ipsec_vpn_session', 'branch'), { enabled: false, revision: 1 });
    expect(briefDrift(await shop.check(undefined, options))).toHaveLength(1);
    Object.assign(shop.recorded('ipsec_vpn_session', 'branch'), { enabled: true, revision: 2 });
    Object.assign(shop.at(SESSION), { enabled: true, _revision: 2 });
    expect(briefDrift(await shop.check(undefined, options))).toEqual([]);
  });

  test('reports what is gone, and points to a gateway that went with it', async () => {
    const shop = shopWithSession();
    shop.remove(SESSION);
    expect(briefDrift(await shop.check())).toEqual(['missing nsxt_policy_ipsec_vpn_session.branch']);
    shop.remove(GATEWAY);
    const findings = driftIn(await shop.check());
    const findingAt = (path) => findings.find(({ object }) => object.id === path);
    expect(findingAt(SESSION).cause).toBe(findingAt(GATEWAY).id);
  });

  test('takes a refusal for a problem, not for an absence', async () => {
    const report = await shopWithSession().check(({ url }) =>
      url.pathname.includes('sessions') ? { status: 403 } : undefined,
    );
    expect([report.status, driftIn(report), report.targets[0].lightlyChecked]).toEqual(['incomplete', [], undefined]);
  });

  test('reads the rules that a list leaves out of a policy', async () => {
    const shop = new Shop();
    for (const name of ['one', 'two']) {
      const path = shop.put('IdsSecurityPolicy', `${DOMAIN}/intrusion-service-policies/${name}`, { _revision: 0 });
      const rule = {
        nsx_id: 'a',
        revision: 0,
        action: 'DETECT_PREVENT',
        source_groups: [],
        sequence_number: 1,
        log_label: 'ids',
        tag: [],
      };
      shop.declare('intrusion_service_policy', path, { revision: 0, rule: [rule] });
      const source_groups = [name === 'one' ? 'ANY' : `${DOMAIN}/groups/office`];
      shop.put('IdsRule', `${path}/rules/a`, {
        action: 'DETECT_PREVENT',
        source_groups,
        sequence_number: 10,
        tag: 'ids',
        _revision: 1,
      });
    }
    expect(briefDrift(await shop.check())).toEqual(['changed nsxt_policy_intrusion_service_policy.two rule']);
  });

  test("leaves alone a path that is not the resource's own, and a Global Manager's object that is not here", async () => {
    const shop = new Shop();
    shop.declare('role_binding_path', '/orgs/default/projects/gone');
    shop.declare('dhcp_server', '/global-infra/dhcp-server-configs/elsewhere');
    const report = await shop.check();
    expect([driftIn(report), report.unchecked.length]).toEqual([[], 2]);
  });

  test.each([
    ['one list', (index) => `/infra/dhcp-server-configs/s${index}`],
    ['300 lists', (index) => `/infra/ip-pools/p${index}/ip-subnets/s${index}`],
  ])('reads 300 objects in %s with one request', async (_, pathOf) => {
    const shop = new Shop();
    await shop.check();
    const before = shop.requests.length;
    for (let index = 0; index < 300; index++) {
      shop.put('IpAddressPool', `/infra/ip-pools/p${index}`);
      shop.declare('novelty', shop.put('Novelty', pathOf(index), { size: index === 7 ? 2 : 1 }), { size: 1 });
    }
    expect(briefDrift(await shop.check())).toEqual(['changed nsxt_policy_novelty.s7 size']);
    expect(shop.requests.length).toBe(before + 1);
  });
});
