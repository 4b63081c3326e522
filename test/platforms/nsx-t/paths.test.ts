import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { Blueprint } from '../../../lib/demo/nsx-blueprint.ts';
import { addFirewall, addNatRule, addSegment, addTier0, addTier1 } from '../../../lib/demo/nsx-routing.ts';
import { simulateNsx } from '../../../lib/demo/nsx-simulator.ts';
import { askerOf } from '../../support/ask.ts';
import { check, driftIn, folderWith, serving, targetFor } from '../../support/check.ts';
import { builtCommandLine } from '../../support/command-line.ts';

const driftwall = await builtCommandLine();

const [T0, T1, SEGMENT] = ['/infra/tier-0s/core', '/infra/tier-1s/shop', '/infra/segments/db'];
const DB = '10.0.1.11';
const service = (name) => `/infra/services/${name}`;

/** A tier-0 allows HTTPS to db-01, and drops the rest. Unless it `denies`, the distributed firewall allows everything. */
function estateWith(edit, { denies = false } = {}) {
  const estate = new Blueprint();
  estate.vm('db-01', DB);
  if (denies) estate.denyByDefault();
  addTier1(estate, 'shop', addTier0(estate, 'core'));
  addSegment(estate, 'db', T1, '10.0.1.1/24');
  addFirewall(estate, T0, [{ name: 'https', to: [DB], services: [service('HTTPS')] }]);
  edit(estate, (path, fields) => Object.assign(estate.manager.objects.get(path), fields));
  const { manager } = estate;
  return {
    kind: 'nsx-t',
    simulator: simulateNsx(manager).simulator,
    credentials: manager.credentials,
    state: estate.states()[0],
  };
}

const dnat =
  (gateway, fields = {}) =>
  (estate) => {
    const rule = { action: 'DNAT', destination_network: '198.51.100.25', translated_network: DB, sequence_number: 100 };
    estate.put('PolicyNat', `${gateway}/nat/USER`, {});
    estate.put('PolicyNatRule', `${gateway}/nat/USER/nat-rules/${fields.id ?? 'publish'}`, { ...rule, ...fields });
  };
const both =
  (...edits) =>
  (...args) =>
    edits.map((edit) => edit(...args));
const setting = (path, fields) => (_, set) => set(path, fields);
const BYPASS = { firewall_match: 'BYPASS' };

const balanced =
  (pool, server = {}) =>
  (estate, set) => {
    set(T1, { route_advertisement_types: ['TIER1_LB_VIP'] });
    set(`/infra/domains/default/gateway-policies/core/rules/https`, { destination_groups: ['198.51.100.30'] });
    estate.put('LBService', '/infra/lb-services/front', { connectivity_path: T1, enabled: true });
    estate.put('LBPool', '/infra/lb-pools/db', { members: [{ ip_address: DB, ...pool }] });
    estate.put('LBVirtualServer', '/infra/lb-virtual-servers/vip', {
      ...{
        ip_address: '198.51.100.30',
        ports: ['443'],
        lb_service_path: '/infra/lb-services/front',
        pool_path: '/infra/lb-pools/db',
      },
      ...{ application_profile_path: '/infra/lb-app-profiles/default-tcp-lb-app-profile', ...server },
    });
  };
const onVlan = setting(SEGMENT, { connectivity_path: undefined, vlan_ids: ['80'] });
const serviceInterface = (estate) =>
  estate.put('Tier0Interface', `${T0}/locale-services/default/interfaces/si`, {
    type: 'SERVICE',
    segment_path: SEGMENT,
  });
const unadvertised = setting(T1, { route_advertisement_types: [] });

describe('from outside', () => {
  it.each([
    ['a DNAT rule that matches the internal address', '198.51.100.25 tcp/443', 'allow', dnat(T0)],
    ['the same, on another port', '198.51.100.25 tcp/22', 'deny', dnat(T0)],
    [
      'one that matches the external address',
      '198.51.100.25 tcp/443',
      'deny',
      dnat(T0, { firewall_match: 'MATCH_EXTERNAL_ADDRESS' }),
    ],
    ['one that bypasses the firewall', '198.51.100.25 tcp/22', 'allow', dnat(T0, BYPASS)],
    ['one that is disabled', 'vm:db-01 tcp/22', 'deny', dnat(T0, { ...BYPASS, enabled: false })],
    [
      'a translated port',
      '198.51.100.25 tcp/2222',
      'allow',
      dnat(T0, { ...BYPASS, service: service('SSH'), translated_ports: '2222' }),
    ],
    [
      'a translated port with no service, which is ignored',
      '198.51.100.25 tcp/23',
      'allow',
      dnat(T0, { ...BYPASS, translated_ports: '2222' }),
    ],
    [
      'an exemption above it',
      '198.51.100.25 tcp/22',
      'deny',
      both(dnat(T0, BYPASS), dnat(T0, { id: 'no', action: 'NO_DNAT', sequence_number: 1 })),
    ],
    [
      'an exemption that is tied with it',
      '198.51.100.25 tcp/22',
      'may',
      both(dnat(T0, BYPASS), dnat(T0, { id: 'no', action: 'NO_DNAT' })),
    ],
    [
      'a reflexive rule',
      '198.51.100.25 tcp/22',
      'allow',
      dnat(T0, {
        ...BYPASS,
        action: 'REFLEXIVE',
        source_network: DB,
        destination_network: '',
        translated_network: '198.51.100.25',
      }),
    ],
    [
      'NAT on a gateway whose firewall is off',
      '198.51.100.25 tcp/22',
      'may',
      both(dnat(T0), setting(T0, { disable_firewall: true })),
    ],
    ['an advertised segment', 'vm:db-01 tcp/443', 'allow', () => {}],
    ['one that is not advertised', 'vm:db-01 tcp/443', 'deny', unadvertised],
    [
      'one that a rule may advertise',
      'vm:db-01 tcp/443',
      'may',
      both(unadvertised, setting(T1, { route_advertisement_rules: [{ subnets: ['10.0.0.0/16'] }] })),
    ],
    [
      'one to which the tier-0 has a route',
      'vm:db-01 tcp/443',
      'may',
      both(unadvertised, (estate) => estate.put('StaticRoutes', `${T0}/static-routes/r`, { network: '10.0.0.0/16' })),
    ],
    [
      'one that is disconnected',
      'vm:db-01 tcp/443',
      'deny',
      setting(SEGMENT, { advanced_config: { connectivity: 'OFF' } }),
    ],
    ['a tier-1 with no tier-0', 'vm:db-01 tcp/443', 'deny', setting(T1, { tier0_path: undefined })],
    ['a VLAN', 'vm:db-01 tcp/22', 'allow', onVlan],
    ['a VLAN behind a service interface', 'vm:db-01 tcp/22', 'deny', both(onVlan, serviceInterface)],
    ["a pool member's port", 'vm:db-01 tcp/8443', 'allow', balanced({ port: '8443' })],
    ["a virtual server's member port", 'vm:db-01 tcp/80', 'allow', balanced({}, { default_pool_member_ports: ['80'] })],
    ['a disabled member', '198.51.100.30 tcp/443', 'deny', balanced({ admin_state: 'DISABLED' })],
    [
      'a sorry pool',
      '198.51.100.30 tcp/443',
      'may',
      balanced({}, { pool_path: undefined, sorry_pool_path: '/infra/lb-pools/db' }),
    ],
  ])('with %s, %s is %s', async (_, question, verdict, edit) => {
    expect((await askerOf(estateWith(edit)))('outside', ...question.split(' ')).verdict).toBe(verdict);
  });
});

const publishing = (estate) =>
  addNatRule(estate, T0, { name: 'publish', action: 'DNAT', external: '198.51.100.25', internal: DB });

it("a DNAT rule with the provider's default breaks a flow, and is a gap in its gateway's deny by default", async () => {
  const flows = [{ id: 'no-ssh', from: 'outside', to: '198.51.100.25', service: 'tcp/22', expect: 'deny' }];
  const { findings } = await check({
    ...estateWith(publishing),
    files: { 'flows.yaml': stringify({ flows }) },
    config: { policies: ['flows.yaml'] },
  });
  const about = findings.filter(({ object }) => object?.type === 'nat-rule');
  expect(about.map(({ check }) => check).sort()).toEqual(['deny-by-default', 'no-ssh']);
  for (const { flows } of about)
    expect(flows).toMatchObject([{ via: '198.51.100.25', to: { name: 'db-01' }, service: 'tcp/22' }]);
});

it('a hand-made rule whose traffic the tier-0 still stops is high, and says so', async () => {
  const handMade = (estate) =>
    estate.putRule(
      estate.parentPolicy({ name: 'p', category: 'Application', sequence: 1, rules: [] }),
      { name: 'dns', to: [DB], services: [service('DNS-UDP')] },
      1,
    );
  const [finding] = driftIn(await check(estateWith(handMade, { denies: true })));
  expect(finding.severity).toBe('high');
  expect(finding.flows[0]).toMatchObject({
    from: { ip: '203.0.113.7' },
    stoppedByName: 'default_rule',
    path: [{ hop: 'core', verdict: 'deny' }, { verdict: 'allow' }],
  });
});

it.each([
  ['a hand-made NAT rule', 'critical', 'opened', dnat(T0, BYPASS)],
  [
    'a NAT rule that now bypasses the firewall',
    'critical',
    'opened',
    both(
      (estate) =>
        addNatRule(estate, T0, {
          name: 'publish',
          action: 'DNAT',
          external: '198.51.100.25',
          internal: DB,
          firewallMatch: 'MATCH_INTERNAL_ADDRESS',
        }),
      setting(`${T0}/nat/USER/nat-rules/publish`, BYPASS),
    ),
  ],
  ['a tier-1 that stopped advertising', 'medium', 'closed', unadvertised],
])('%s is %s, with traffic %s', async (_, severity, effect, edit) => {
  expect(driftIn(await check(estateWith(edit)))).toMatchObject([
    { severity, flows: [{ effect, to: { name: 'db-01' } }] },
  ]);
});

it('driftwall reach shows the path and lists the ways in, live and from a stored run, without --target', async () => {
  const { simulator, credentials: env, state } = estateWith(publishing);
  const targets = [targetFor('nsx-t', (await serving(simulator)).url, env)];
  const cwd = await folderWith({
    'driftwall.yaml': stringify({ targets, reports: './reports' }),
    'main.tfstate': state,
  });
  const json = async (...args) => JSON.parse((await driftwall([...args, '--format', 'json'], { cwd, env })).stdout);
  expect((await json('check')).exposure[0]).toMatchObject({
    address: '198.51.100.25',
    services: ['any'],
    workloads: ['db-01'],
  });
  expect(
    await json('reach', '--from', 'outside', '--to', 'vm:db-01', '--service', 'tcp/22', '--run', 'latest'),
  ).toMatchObject({
    verdict: 'allow',
    path: [{ hop: 'publish', translation: '198.51.100.25 tcp/22 → 10.0.1.11 tcp/22' }, { kind: 'distributed' }],
  });
  const { ways } = await json('reach', '--list', '--from', 'outside', '--service', 'tcp');
  expect(ways.map(({ from, via, to, services }) => [from, via, to, services].join(' ')).sort()).toEqual([
    'outside  vm:db-01 tcp/443',
    'outside 198.51.100.25 vm:db-01 tcp',
  ]);
  expect((await driftwall(['reach', '--from', 'outside'], { cwd, env })).stderr).toContain('Give --to, or --list');
});
