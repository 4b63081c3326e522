import { describe, expect, it } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { answering, linesOf } from '../../support/resources.ts';
import { checkVcd, legacyRule, nsxtRule, urn, uuid } from './estate.ts';

const set = Object.assign;
const OLD = 'changed vcd_firewall_rules.old';
const EDGE = 'changed vcd_nsxt_firewall.edge';
const DFW = 'changed vcd_nsxt_distributed_firewall.site';
const SINGLE = 'vcd_nsxt_distributed_firewall_rule.https';

describe('rules', () => {
  it.each([
    ['an NSX-V edge numbers them anew', ({ oldRules }) => oldRules.map((rule, index) => set(rule, { Id: 2 - index }))],
    [
      'an NSX-T edge reissues their ids',
      ({ edgeRules }) => edgeRules.map((rule) => set(rule, { id: uuid(`new ${rule.name}`) })),
    ],
    [
      'the API says action and active',
      ({ edgeRules }) =>
        set(edgeRules[0], { actionValue: undefined, action: 'ALLOW', enabled: undefined, active: true }),
    ],
    [
      'two resources share an NSX-V edge',
      ({ resources }) => {
        const first = resources['vcd_firewall_rules.old'];
        resources['vcd_firewall_rules.more'] = { ...first, rule: [first.rule.pop()] };
      },
    ],
    [
      'vcd_nsxv_firewall_rule manages one',
      ({ oldRules, resources }) => {
        oldRules.push(legacyRule('7', 'smtp', '25'));
        resources['vcd_nsxv_firewall_rule.smtp'] = { id: '7', edge_gateway: 'old-edge' };
      },
    ],
  ])('show no drift when %s', async (_, edit) => {
    expect(await checkVcd(edit)).toMatchObject({ findings: [], problems: [] });
  });

  it.each([
    [
      `${OLD} rule[0].destination_port`,
      'critical',
      'opened',
      ({ oldRules }) => set(oldRules[0], { DestinationPortRange: 'Any' }),
    ],
    [
      `${OLD} rule[1].destination_port`,
      'critical',
      'opened',
      ({ oldRules }) => set(oldRules[1], { DestinationPortRange: '5000-6000' }),
    ],
    [`${OLD} rule[0].protocol`, 'critical', 'opened', ({ oldRules }) => set(oldRules[0].Protocols, { Udp: true })],
    [`${OLD} rule[0].enabled`, 'medium', 'closed', ({ oldRules }) => set(oldRules[0], { IsEnabled: false })],
    [`${OLD} rule[0]`, 'medium', 'closed', ({ oldRules }) => oldRules.shift() && set(oldRules[0], { Id: '1' })],
    [`${OLD} default_action`, 'critical', 'opened', ({ live }) => set(live.legacyFirewall, { DefaultAction: 'allow' })],
    [`${OLD} enabled`, 'critical', 'opened', ({ live }) => set(live.legacyFirewall, { IsEnabled: false })],
    [
      'unmanaged ssh',
      'critical',
      'opened',
      ({ oldRules }) =>
        oldRules.push(legacyRule('3', 'ssh', '22', { SourceIp: 'external', DestinationIp: 'internal' })),
    ],
    [
      'unmanaged ssh',
      'high',
      'opened',
      ({ oldRules }) => oldRules.push(legacyRule('3', 'ssh', '22', { SourceIp: 'internal' })),
    ],
    [`${EDGE} rule[1].action`, 'high', 'opened', ({ edgeRules }) => set(edgeRules[1], { actionValue: 'ALLOW' })],
    [
      `${EDGE} rule[0]`,
      'high',
      'opened',
      ({ edgeRules }) => edgeRules.unshift(nsxtRule('temp', 'ALLOW', { from: 'partners' })),
    ],
    [
      `${EDGE} rule[0].app_port_profile_ids`,
      'high',
      'opened',
      ({ edgeRules }) => set(edgeRules[0], { applicationPortProfiles: null }),
    ],
    [
      `${EDGE} rule[0].source_addresses`,
      'medium',
      'closed',
      ({ edgeRules }) => set(edgeRules[0], { sourceFirewallIpAddresses: ['192.0.2.0/24'] }),
    ],
    [
      `${DFW} rule[0].source_groups_excluded`,
      'high',
      'opened',
      ({ live }) => set(live.dfwRules[1], { sourceGroupsExcluded: true }),
    ],
    [`${DFW} rule[0].direction`, 'medium', 'closed', ({ live }) => set(live.dfwRules[1], { direction: 'OUT' })],
    [`${EDGE} rule[0].ip_protocol`, 'medium', 'closed', ({ edgeRules }) => set(edgeRules[0], { ipProtocol: 'IPV6' })],
    [`${EDGE} rule[0].action`, 'medium', 'closed', ({ edgeRules }) => set(edgeRules[0], { actionValue: 'REJECT' })],
    [`${DFW} rule[1]`, 'high', 'opened', ({ live }) => live.dfwRules.pop()],
    [`changed ${SINGLE} enabled`, 'medium', 'closed', ({ live }) => set(live.dfwRules[0], { enabled: false })],
    [`missing ${SINGLE}`, 'medium', 'closed', ({ live }) => live.dfwRules.shift()],
    [
      `changed ${SINGLE} above_rule_id[0].order`,
      'medium',
      'closed',
      ({ live }) => live.dfwRules.push(live.dfwRules.shift()),
    ],
  ])('report "%s" as %s, with traffic %s', async (line, severity, effect, edit) => {
    const report = await checkVcd(edit);
    const findings = driftIn(report);
    expect([linesOf(findings), report.problems]).toEqual([[line], []]);
    expect(findings[0].severity).toBe(severity);
    expect(findings[0].flows.map((flow) => flow.effect)).toContain(effect);
  });

  it('of an NSX-V edge are mended by replacing, since a plan never sees them', async () => {
    const [{ fix }] = driftIn(await checkVcd(({ oldRules }) => oldRules.pop()));
    expect(fix).toContain("-replace='vcd_firewall_rules.old'");
  });

  it('whose protocol the provider sent as any fail a check, without drift', async () => {
    const { findings } = await checkVcd(({ oldRules, resources }) => {
      resources['vcd_firewall_rules.old'].rule[0].protocol = 'TCP';
      oldRules[0].Protocols = { Any: true };
    });
    expect(linesOf(findings.filter(({ check }) => check !== 'shadowed-rule'))).toEqual([
      'protocol-ignored vcd_firewall_rules.old',
    ]);
  });

  it('with an unknown action are a problem', async () => {
    expect((await checkVcd(({ edgeRules }) => set(edgeRules[0], { actionValue: 'REDIRECT' }))).status).toBe(
      'incomplete',
    );
  });
});

describe('deny-by-default', () => {
  it.each([
    [
      'an NSX-V default that allows',
      'default_action = "drop"',
      ({ live }) => set(live.legacyFirewall, { DefaultAction: 'allow' }),
    ],
    [
      'an NSX-V rule that allows all',
      'Narrow all',
      ({ oldRules }) =>
        oldRules.push(legacyRule('3', 'all', 'Any', { DestinationIp: 'Any', Protocols: { Any: true } })),
    ],
    [
      'an NSX-T default that allows',
      '"vcd_nsxt_firewall"',
      ({ live }) => set(live.edge.defaultRules[0], { actionValue: 'ALLOW' }),
    ],
    ['a distributed firewall with no last drop', '"vcd_nsxt_distributed_firewall"', ({ live }) => live.dfwRules.pop()],
  ])('reports %s', async (_, fix, edit) => {
    const { findings, problems } = await checkVcd(edit);
    expect(problems).toEqual([]);
    expect(findings.find(({ check }) => check === 'deny-by-default').fix).toContain(fix);
  });
});

describe('a distributed firewall', () => {
  it.each([{ enabled: true, defaultPolicy: { enabled: false } }, { enabled: false }])(
    'is off with the policies %j',
    async (dfwPolicies) => {
      const { findings, problems } = await checkVcd(({ live }) => set(live, { dfwPolicies }));
      expect([problems, findings.filter(({ check }) => check === 'firewall-bypass').length]).toEqual([[], 1]);
    },
  );

  it('answers only for the VMs on the networks of its VDC group', async () => {
    const { findings } = await checkVcd(({ live }) => live.dfwRules.pop());
    expect(findings.find(({ check }) => check === 'deny-by-default').workloads).toEqual(['db-01', 'web-01']);
  });
});

describe('group members', () => {
  const widen = ({ live }) => set(live.dfwRules[1], { applicationPortProfiles: null });

  it('come from networks and VMs, so that a flow names both ends', async () => {
    const [{ flows }] = driftIn(await checkVcd(widen));
    expect(flows[0]).toMatchObject({
      effect: 'opened',
      from: { ip: expect.stringMatching(/^10\.10\.0\./) },
      to: { name: 'db-01' },
    });
    expect(flows[0].certain).toBeUndefined();
  });

  it.each([`${urn('firewallGroup', 'web')}$`, 'associatedVMs'])(
    'make a flow "may" when %s is refused',
    async (path) => {
      const edit = (estate) => widen(estate) && delete estate.resources['vcd_nsxt_security_group.web'];
      const report = await checkVcd(edit, { around: answering(new RegExp(path), { status: 403 }) });
      expect(report).toMatchObject({
        problems: [],
        warnings: [{ message: expect.stringContaining('members of group') }],
      });
      expect(driftIn(report)[0].flows[0]).toMatchObject({ effect: 'opened', certain: false });
    },
  );
});

it.each([
  [{}, true],
  [{ from: 'partners', ports: 'HTTPS' }, false],
])('an allowing system rule with %j is no drift, and fails deny-by-default: %s', async (match, fails) => {
  const report = await checkVcd(({ live }) => set(live.edge, { systemRules: [nsxtRule('system', 'ALLOW', match)] }));
  expect(driftIn(report)).toEqual([]);
  expect(report.findings.some(({ check }) => check === 'deny-by-default')).toBe(fails);
});

it('does not take a rule for the default one by its name alone', async () => {
  const report = await checkVcd(({ live, resources }) => {
    delete resources['vcd_nsxt_distributed_firewall.site'];
    live.dfwRules.unshift(nsxtRule('Default_VdcGroup_site', 'ALLOW', { ports: 'SSH' }));
  });
  const finding = report.findings.find(({ kind, object }) => kind === 'unmanaged' && /^Default/.test(object.name));
  expect(finding.flows).toContainEqual(expect.objectContaining({ effect: 'opened', service: 'tcp/22' }));
});

it('reports a distributed firewall that only vcd_vdc_group wants on', async () => {
  const { findings } = await checkVcd(({ live, resources }) => {
    for (const address of Object.keys(resources)) if (/distributed/.test(address)) delete resources[address];
    resources['vcd_vdc_group.site'] = { id: urn('vdcGroup', 'site'), dfw_enabled: true };
    live.dfwPolicies = { enabled: false };
  });
  expect(findings.map(({ check }) => check)).toContain('firewall-bypass');
});
