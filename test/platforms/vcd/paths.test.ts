import { describe, expect, it } from 'vitest';
import { askerOf } from '../../support/ask.ts';
import { driftIn } from '../../support/check.ts';
import { linesOf } from '../../support/resources.ts';
import {
  checkVcd,
  freshEstate,
  natRule,
  nic,
  nsxtNetwork,
  nsxtRule,
  recordedNatRule,
  recordedRule,
  ref,
  served,
  uuid,
  vapp,
  vm,
} from './estate.ts';
import { LOGIN, simulateVcd } from './simulator.ts';

const set = Object.assign;
const [OUTSIDE, PUBLIC, DB] = ['203.0.113.7', '192.0.2.10', '10.20.0.11'];
const BYPASS = { firewallMatch: 'BYPASS' };

/** The edge allows HTTPS to db-01, and drops the rest. The distributed firewall allows everything. All is in state. */
function perimeter({ live, resources }, natRules = [], dfwRules = [nsxtRule('all', 'ALLOW')]) {
  live.edge.userDefinedRules = [nsxtRule('https-in', 'ALLOW', { to: 'db', ports: 'HTTPS', direction: 'IN' })];
  set(live, { dfwRules });
  live.natRules.push(...natRules);
  resources['vcd_nsxt_firewall.edge'].rule = live.edge.userDefinedRules.map(recordedRule);
  resources['vcd_nsxt_distributed_firewall.site'].rule = dfwRules.map(recordedRule);
  delete resources['vcd_nsxt_distributed_firewall_rule.https'];
  for (const rule of natRules) resources[`vcd_nsxt_nat_rule.${rule.name}`] = recordedNatRule(rule);
}

function askerWith(natRules, edit = (_) => {}) {
  const estate = freshEstate();
  perimeter(estate, natRules);
  edit(estate.live);
  const { simulator } = simulateVcd(served(estate.live));
  return askerOf({ kind: 'vcd', simulator, credentials: LOGIN, target: { org: 'acme' } });
}

const toDb = (fields = {}, name = 'in') => natRule(name, PUBLIC, DB, fields);

describe('a packet from outside to a public address', () => {
  const sshOn2222 = { ...BYPASS, ports: 'SSH', dnatExternalPort: '2222' };
  const exempt = (priority) => natRule('exempt', PUBLIC, '', { type: 'NO_DNAT', priority });

  it.each([
    ['the firewall sees the internal address', 'tcp/443', 'allow', [toDb()]],
    ['the firewall sees the internal address', 'tcp/22', 'deny', [toDb()]],
    ['the firewall sees the external address', 'tcp/443', 'deny', [toDb({ firewallMatch: 'MATCH_EXTERNAL_ADDRESS' })]],
    ['the firewall is bypassed', 'tcp/22', 'allow', [toDb(BYPASS)]],
    ['the rule is disabled', 'tcp/22', 'deny', [toDb({ ...BYPASS, enabled: false })]],
    ['the rule is reflexive', 'tcp/443', 'allow', [toDb({ type: 'REFLEXIVE' })]],
    ['the rule is for the way out', 'tcp/443', 'deny', [toDb({ type: 'SNAT' })]],
    ['2222 leads to SSH', 'tcp/2222', 'allow', [toDb(sshOn2222)]],
    ['2222 leads to SSH', 'tcp/22', 'deny', [toDb(sshOn2222)]],
    ['an external port has no profile', 'tcp/2222', 'allow', [toDb({ ...BYPASS, dnatExternalPort: '2222' })]],
    ['an external port has no profile', 'tcp/22', 'may', [toDb({ ...BYPASS, dnatExternalPort: '2222' })]],
    ['an exemption comes first', 'tcp/22', 'deny', [toDb({ ...BYPASS, priority: 10 }), exempt(5)]],
    ['an exemption comes last', 'tcp/22', 'allow', [exempt(20), toDb({ ...BYPASS, priority: 10 })]],
    ['an exemption has the same priority', 'tcp/22', 'may', [exempt(0), toDb(BYPASS)]],
  ])('where %s, on %s: %s', async (_, service, verdict, natRules) => {
    expect((await askerWith(natRules))(OUTSIDE, PUBLIC, service).verdict).toBe(verdict);
  });
});

describe('a packet from outside to a VM', () => {
  const data = (fields) => (live) => set(live.networks[1], fields);
  const balancing = (live) => {
    const pool = { ...ref('loadBalancerPool', 'p'), defaultPort: 8080, members: [{ ipAddress: DB, enabled: true }] };
    live.pools.push(pool);
    live.virtualServices.push({
      ...ref('loadBalancerVirtualService', 'vs'),
      virtualIpAddress: PUBLIC,
      servicePorts: [{ portStart: 443 }],
      loadBalancerPoolRef: ref('loadBalancerPool', 'p'),
    });
    live.edge.userDefinedRules.push(nsxtRule('vip', 'ALLOW', { destinationFirewallIpAddresses: [PUBLIC] }));
  };

  it.each([
    ['its network is advertised', 'tcp/443', 'allow', data({ routeAdvertised: true })],
    ['its network is not advertised', 'tcp/443', 'may', data({ routeAdvertised: false })],
    ['its network is isolated', 'tcp/443', 'deny', data({ networkType: 'ISOLATED', connection: null })],
    ['its network is direct', 'tcp/22', 'allow', data({ networkType: 'DIRECT', connection: null })],
    ['the edge only routes', 'tcp/22', 'allow', (live) => set(live, { deploymentMode: 'DISTRIBUTED_ONLY' })],
    [
      'the edge rule is for the way out',
      'tcp/443',
      'deny',
      (live) => set(live.edge.userDefinedRules[0], { direction: 'OUT' }),
    ],
    [
      'a system rule drops it first',
      'tcp/443',
      'deny',
      (live) => set(live.edge, { systemRules: [nsxtRule('s', 'DROP', { to: 'db' })] }),
    ],
    ['a virtual service leads to it', 'tcp/8080', 'allow', balancing],
    ['a virtual service leads to another port', 'tcp/8081', 'deny', balancing],
    [
      'another VDC has the same subnet on a direct network',
      'tcp/22',
      'deny',
      (live) => {
        live.networks.push({ ...nsxtNetwork('twin', '10.20.0.1'), networkType: 'DIRECT', connection: null });
        live.vapps.push(vapp('other', [vm('other', [nic(0, 'twin', '10.20.0.12')])]));
      },
    ],
  ])('where %s, on %s: %s', async (_, service, verdict, edit) => {
    expect((await askerWith([], edit))(OUTSIDE, 'vm:db-01', service).verdict).toBe(verdict);
  });

  it('meets no edge firewall between two of its networks, unless one is not distributed', async () => {
    expect((await askerWith([]))('10.10.0.11', DB, 'tcp/22').verdict).toBe('allow');
    const ask = await askerWith([], (live) =>
      set(live.networks[1].connection, { connectionTypeValue: 'NON_DISTRIBUTED' }),
    );
    expect(ask('10.10.0.11', DB, 'tcp/22').verdict).toBe('deny');
  });
});

describe('findings', () => {
  it('fail a flow, and deny by default, for a NAT rule that bypasses the firewall', async () => {
    const flows = [{ id: 'no-ssh', from: OUTSIDE, to: PUBLIC, service: 'tcp/22', expect: 'deny' }];
    const { findings, problems } = await checkVcd((estate) => perimeter(estate, [toDb(BYPASS)]), {
      files: { 'policy.yaml': { flows } },
      config: { policies: ['policy.yaml'] },
    });
    expect(problems).toEqual([]);
    expect(linesOf(findings)).toContain('deny-by-default vcd_nsxt_nat_rule.in');
    expect(findings.find(({ check }) => check === 'no-ssh').flows).toMatchObject([
      { via: PUBLIC, to: { name: 'db-01' } },
    ]);
  });

  it('rate as high what the edge still stops, and name its rule', async () => {
    const report = await checkVcd((estate) => {
      perimeter(estate, [], [nsxtRule('deny-rest', 'DROP')]);
      estate.live.dfwRules.unshift(nsxtRule('ssh', 'ALLOW', { to: 'db', ports: 'SSH' }));
    });
    const [finding] = driftIn(report);
    expect(finding.severity).toBe('high');
    expect(finding.flows).toContainEqual(expect.objectContaining({ stoppedBy: uuid('default_rule') }));
  });

  it('rate an edge rule as high when the distributed firewall stops all that it lets in', async () => {
    const report = await checkVcd((estate) => {
      perimeter(estate, [toDb()], [nsxtRule('deny-rest', 'DROP')]);
      estate.live.edge.userDefinedRules.unshift(nsxtRule('ssh', 'ALLOW', { ports: 'SSH' }));
    });
    expect(driftIn(report)).toMatchObject([{ severity: 'high' }]);
  });

  it.each([
    ['changed vcd_nsxt_nat_rule.in firewall_match', [toDb()], (rules) => set(rules[1], BYPASS)],
    [
      'changed vcd_nsxt_nat_rule.in app_port_profile_id',
      [toDb({ ...BYPASS, ports: 'HTTPS' })],
      (rules) => set(rules[1], { applicationPortProfile: ref('applicationPortProfile', 'SSH') }),
    ],
    [
      'changed vcd_nsxt_nat_rule.in internal_address',
      [natRule('in', PUBLIC, '10.10.0.11')],
      (rules) => set(rules[1], { internalAddresses: DB }),
    ],
    ['unmanaged by-hand', [], (rules) => rules.push(toDb({ ...BYPASS, ports: 'SSH' }, 'by-hand'))],
    [
      'missing vcd_nsxt_nat_rule.exempt',
      [toDb({ ...BYPASS, priority: 10 }), natRule('exempt', PUBLIC, '', { type: 'NO_DNAT' })],
      (rules) => rules.pop(),
    ],
  ])('show what "%s" let in', async (line, natRules, edit) => {
    const report = await checkVcd((estate) => {
      perimeter(estate, structuredClone(natRules));
      edit(estate.live.natRules);
    });
    const findings = driftIn(report);
    expect([linesOf(findings), findings[0].severity]).toEqual([[line], 'critical']);
    expect(findings[0].flows.find(({ effect }) => effect === 'opened')).toMatchObject({
      via: PUBLIC,
      to: { name: 'db-01' },
    });
  });
});
