import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { PACK_NAMES, PLATFORM_KINDS } from '../../lib/config/kinds.ts';
import { loadPlatform } from '../../lib/platforms/index.ts';
import { FIREWALL_CHECKS } from '../../lib/policy/builtin/index.ts';
import { DRIFT_CHECKS } from '../../lib/policy/drift-checks.ts';
import { PACK_CHECKS } from '../../lib/policy/packs/checks.ts';
import { loadPacks, PACKS } from '../../lib/policy/packs/load.ts';
import { DRIFT } from '../../lib/policy/packs/pack.ts';
import { checkAfter } from '../platforms/vsphere/support.ts';
import { check } from '../support/check.ts';
import { SCENARIOS } from '../support/scenarios.ts';
import { checkNsx, shop } from './support.ts';

const DOMAIN = '/infra/domains/default';
const SHARED = `${DOMAIN}/security-policies/shared`;
const DEFAULT_RULE = `${DOMAIN}/security-policies/default-layer3-section/rules/default-layer3-rule`;
const GUARD = '/infra/spoofguard-profiles/default-spoofguard-profile';
const DISCOVERY = '/infra/ip-discovery-profiles/default-ip-discovery-profile';
const FLOOD = '/infra/flood-protection-profiles/flood';
const gatewayRule = (tier) => `${DOMAIN}/gateway-policies/tier${tier}/rules/last${tier}`;

const statusesOf = ({ controls }) => Object.fromEntries(controls.map(({ id, status }) => [id, status]));
const controlOf = ({ controls }, id) => controls.find((control) => control.id === id);
const withStatus = (report, wanted) => report.controls.flatMap(({ id, status }) => (status === wanted ? id : []));

/** The shop, with a segment and two more gateways, and all that the STIG asks. */
function hardened() {
  const estate = shop();
  estate.put('Segment', '/infra/segments/shop', {
    connectivity_path: '/infra/tier-1s/t1',
    subnets: [{ gateway_address: '10.20.0.1/16' }],
  });
  estate.put('SpoofGuardProfile', GUARD, { address_binding_allowlist: true });
  estate.put('IPDiscoveryProfile', DISCOVERY, {
    tofu_enabled: true,
    duplicate_ip_detection: { duplicate_ip_detection_enabled: true },
    ip_v4_discovery_options: { arp_snooping_config: { arp_snooping_enabled: true, arp_binding_limit: 1 } },
  });
  estate.put('GatewayFloodProtectionProfile', FLOOD, {
    tcp_half_open_conn_limit: 9,
    udp_active_flow_limit: 9,
    icmp_active_flow_limit: 9,
    other_active_conn_limit: 9,
  });
  for (const tier of [0, 1]) {
    const [gateway, policy] = [`/infra/tier-${tier}s/t${tier}`, `${DOMAIN}/gateway-policies/tier${tier}`];
    estate.put(`Tier${tier}`, gateway, tier === 1 ? { tier0_path: '/infra/tier-0s/t0' } : {});
    estate.put('LocaleServices', `${gateway}/locale-services/default`, { edge_cluster_path: '/infra/edges' });
    estate.put('GatewayPolicy', policy, { category: 'LocalGatewayRules', sequence_number: tier });
    estate.putRule(policy, { name: `last${tier}`, action: 'DROP', scope: [gateway] }, 1);
  }
  for (const object of [...estate.manager.objects.values()]) {
    if (object.resource_type === 'Rule') object.logged = true;
    if (!/^Tier[01]$/.test(object.resource_type)) continue;
    const binding = `${object.path}/flood-protection-profile-bindings/default`;
    estate.put('FloodProtectionProfileBindingMap', binding, { profile_path: FLOOD });
  }
  return estate;
}

function stigAfter(change?, options = {}) {
  const estate = hardened();
  change?.(estate, (path, fields) => Object.assign(estate.manager.objects.get(path), fields));
  return checkNsx({ estates: { nsx: estate }, ...options, config: { packs: 'nsx-stig', ...options.config } });
}

test('every control names checks and types that exist, and every pack check compiles for all its types', async () => {
  const platforms = await Promise.all(PLATFORM_KINDS.map(loadPlatform));
  const known = [
    ...FIREWALL_CHECKS,
    ...DRIFT_CHECKS,
    ...PACK_CHECKS,
    ...platforms.flatMap(({ checks = [] }) => checks),
  ];
  const controls = Object.values(PACKS).flatMap((pack) => pack.controls);
  const types = platforms.flatMap(({ objectTypes }) => objectTypes.map(({ name }) => name));
  expect([DRIFT, ...known.map(({ id }) => id)]).toEqual(
    expect.arrayContaining(controls.flatMap((c) => c.checks ?? [])),
  );
  expect(types).toEqual(expect.arrayContaining(controls.flatMap(({ on }) => on ?? [])));

  const compiled = (await loadPacks(PACK_NAMES, platforms)).flatMap(({ checks }) => checks);
  expect(new Set(compiled.map(({ definition }) => definition))).toEqual(new Set(PACK_CHECKS));
  for (const { definition, check } of compiled) {
    expect(new Set(check.placements.map(({ view }) => view.name))).toEqual(new Set(definition.on));
  }
});

test('without packs there are no controls, and none of their findings', async () => {
  const { controls, findings } = await checkNsx();
  expect(controls).toEqual([]);
  expect(findings.filter(({ check, controls }) => controls || PACK_CHECKS.some(({ id }) => id === check))).toEqual([]);
});

describe('the NSX STIG', () => {
  test('a hardened estate passes all that can be read', async () => {
    const report = await stigAfter();
    expect(report.problems).toEqual([]);
    expect(withStatus(report, 'passed')).toHaveLength(11);
    expect(withStatus(report, 'evidence')).toEqual(['NDFW-4X-000027']);
    expect(withStatus(report, 'not-assessed')).toEqual(['NDFW-4X-000015']);
  });

  test.each([
    ['a rule does not log', ['NDFW-4X-000004'], (_, set) => set(DEFAULT_RULE, { logged: false })],
    ['the default rule allows', ['NDFW-4X-000016'], (_, set) => set(DEFAULT_RULE, { action: 'ALLOW' })],
    [
      'a rule above the default allows everything',
      ['NDFW-4X-000016'],
      (estate) => Object.assign(estate.putRule(SHARED, { name: 'all' }, 99), { logged: true }),
    ],
    [
      'a VM is excluded',
      ['NDFW-4X-000016'],
      (_, set) => set('/infra/settings/firewall/security/exclude-list', { members: [`${DOMAIN}/groups/db`] }),
    ],
    [
      'the firewall is off',
      ['NDFW-4X-000016'],
      (_, set) => set('/infra/settings/firewall/security', { enable_firewall: false }),
    ],
    ['SpoofGuard is off', ['NDFW-4X-000029'], (_, set) => set(GUARD, { address_binding_allowlist: false })],
    ['trust on first use is off', ['NDFW-4X-000034'], (_, set) => set(DISCOVERY, { tofu_enabled: false })],
    ['a tier-0 rule does not log', ['NT0F-4X-000004'], (_, set) => set(gatewayRule(0), { logged: false })],
    ['a tier-1 gateway allows', ['NT1F-4X-000016'], (_, set) => set(gatewayRule(1), { action: 'ALLOW' })],
    ['a tier-1 firewall is off', ['NT1F-4X-000016'], (_, set) => set('/infra/tier-1s/t1', { disable_firewall: true })],
    [
      'a tier-1 firewall is off and would deny nothing',
      ['NT1F-4X-000016'],
      (_, set) => set('/infra/tier-1s/t1', { disable_firewall: true }) && set(gatewayRule(1), { action: 'ALLOW' }),
    ],
    [
      'a flood limit is unset',
      ['NT0F-4X-000015', 'NT1F-4X-000015'],
      (_, set) => set(FLOOD, { udp_active_flow_limit: undefined }),
    ],
    [
      'a gateway has no flood profile',
      ['NT0F-4X-000015'],
      (estate) => estate.manager.objects.delete('/infra/tier-0s/t0/flood-protection-profile-bindings/default'),
    ],
  ])('when %s, only %j fails', async (_, failed, change) => {
    const report = await stigAfter(change);
    expect(withStatus(report, 'failed')).toEqual(failed);
    const marked = report.findings.filter(({ controls }) => controls?.includes(failed[0])).map(({ id }) => id);
    expect(controlOf(report, failed[0]).findings.toSorted()).toEqual(marked.toSorted());
  });

  test("a time window needs the site's list", async () => {
    const report = await stigAfter((_, set) => set(SHARED, { scheduler_path: '/infra/firewall-schedulers/nights' }));
    expect(controlOf(report, 'TDFW-3X-000042')).toMatchObject({
      status: 'not-assessed',
      reason: expect.stringMatching(/^Needs input/),
    });
  });

  test('a profile that the manager does not show is no pass, and no finding', async () => {
    const report = await stigAfter((estate) => estate.manager.objects.delete(DISCOVERY));
    expect(controlOf(report, 'NDFW-4X-000034').reason).toMatch(
      /^Not readable: the platform did not report it for .*shop/,
    );
    expect(report.findings.filter(({ check }) => check === 'weak-ip-discovery')).toEqual([]);
  });

  test('a waived finding still fails its control', async () => {
    const waivers = stringify({ waivers: [{ check: 'unlogged-rule', reason: 'Too loud', expires: '2999-01-01' }] });
    const report = await stigAfter((_, set) => set(DEFAULT_RULE, { logged: false }), {
      files: { 'waivers.yaml': waivers },
      config: { waivers: 'waivers.yaml' },
    });
    expect(report.findings.find(({ check }) => check === 'unlogged-rule').waived).toBeDefined();
    expect(statusesOf(report)['NDFW-4X-000004']).toBe('failed');
  });

  test.each([
    ['the firewall', /exclude-list/, 5],
    ['the target', /./, 0],
  ])('when %s is unread, its controls are not assessed', async (_, pattern, stillPassed) => {
    const report = await stigAfter(undefined, { refuse: ({ url }) => pattern.test(url.pathname) });
    for (const id of ['NDFW-4X-000004', 'NDFW-4X-000016', 'NT1F-4X-000004', 'NT1F-4X-000016']) {
      expect(controlOf(report, id)).toMatchObject({ status: 'not-assessed', reason: expect.stringMatching(/^Unread/) });
    }
    expect(withStatus(report, 'passed')).toHaveLength(stillPassed);
  });

  test("a team's gate speaks for no control", async () => {
    expect((await stigAfter(undefined, { request: { states: ['nsx-0.tfstate'] } })).controls).toEqual([]);
  });
});

describe('the vSphere STIG', () => {
  const config = { packs: 'vsphere-stig' };
  const own = (value) => ({ inherited: false, value });
  const group = (estate) => estate.at('dvportgroup-23').config;
  const fabric = (estate) => estate.at('dvs-20').config;
  const allow = (setting) => (estate) => {
    group(estate).defaultPortConfig.securityPolicy[setting] = own(true);
  };

  test.each([
    ['VCSA-80-000267', 'failed', (estate) => Object.assign(fabric(estate), { healthCheckConfig: [{ enable: true }] })],
    ['VCSA-80-000268', 'failed', allow('forgedTransmits')],
    ['VCSA-80-000269', 'failed', allow('macChanges')],
    ['VCSA-80-000270', 'failed', allow('allowPromiscuous')],
    [
      'VCSA-80-000271',
      'not-assessed',
      (estate) => Object.assign(fabric(estate), { ipfixConfig: { collectorIpAddress: '10.0.0.9' } }),
    ],
    [
      'VCSA-80-000299',
      'passed',
      (estate) =>
        Object.assign(fabric(estate), { linkDiscoveryProtocolConfig: { protocol: 'cdp', operation: 'none' } }),
    ],
    [
      'VCSA-80-000300',
      'not-assessed',
      (estate) => Object.assign(fabric(estate), { vspanSession: [{ key: '1', name: 'tap', enabled: true }] }),
    ],
    ['VCSA-80-000301', 'failed', (estate) => Object.assign(group(estate).policy, { vlanOverrideAllowed: true })],
    [
      'VCSA-80-000302',
      'failed',
      (estate) => Object.assign(group(estate).policy, { portConfigResetAtDisconnect: false }),
    ],
    [
      'VMCH-80-000200',
      'failed',
      (estate) => estate.at('vm-51').config.extraConfig.push({ key: 'ethernet0.filter1.name', value: 'dvfilter' }),
    ],
  ])('one setting makes %s %s, and moves no other control', async (id, status, change) => {
    const before = statusesOf(await checkAfter(undefined, { config }));
    expect(before[id]).not.toBe(status);
    expect(statusesOf(await checkAfter(change, { config }))).toEqual({ ...before, [id]: status });
  });

  test("a standard switch's defaults fail the host's controls", async () => {
    expect(statusesOf(await checkAfter(undefined, { config }))).toMatchObject({
      'ESXI-80-000216': 'failed',
      'ESXI-80-000217': 'failed',
      'ESXI-80-000218': 'passed',
      'VCSA-80-000268': 'passed',
    });
  });
});

describe('PCI DSS', () => {
  const config = { packs: 'pci-dss' };

  test.each(SCENARIOS.filter(({ kind }) => PACKS['pci-dss'].kinds.includes(kind)))(
    'on $kind, drift fails 1.2.8 and nothing is ever passed',
    async ({ start, ...scenario }) => {
      const drifted = await check({ ...scenario, ...start(true), config });
      const clean = await check({ ...scenario, ...start(false), config });
      expect([...clean.problems, ...drifted.problems]).toEqual([]);
      // NSX-V's scenario holds something that driftwall does not model, so its having no findings shows nothing.
      const unmodelled = { status: 'not-assessed', reason: expect.stringMatching(/^Not modelled/) };
      expect([clean, drifted].map((report) => controlOf(report, 'PCI-DSS-1.2.8'))).toMatchObject([
        scenario.kind === 'nsx-v' ? unmodelled : { status: 'evidence' },
        { status: 'failed' },
      ]);
      expect([...withStatus(clean, 'passed'), ...withStatus(drifted, 'passed')]).toEqual([]);
    },
  );

  test('drift, and the findings of built-in checks, carry their controls', async () => {
    const estate = shop();
    estate.putRule(SHARED, { name: 'telnet', to: ['10.20.3.11'], services: [estate.service('old', 'TCP/20-25')] }, 60);
    const { findings } = await checkNsx({ estates: { nsx: estate }, config });
    const controlsOf = (wanted) =>
      findings.filter(({ check, kind }) => (check ?? kind) === wanted).map((f) => f.controls);
    expect(controlsOf('missing')).toEqual([['PCI-DSS-1.2.2', 'PCI-DSS-1.2.8']]);
    expect(controlsOf('stray-tag')).toEqual([['PCI-DSS-1.2.2', 'PCI-DSS-1.2.8']]);
    expect(controlsOf('clear-text-service')).toEqual([['PCI-DSS-1.2.6']]);
    expect(controlsOf('shadowed-rule')).toContainEqual(['PCI-DSS-1.2.7']);
  });
});
