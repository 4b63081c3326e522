import { describe, expect, it } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { answering, linesOf } from '../../support/resources.ts';
import {
  addStandalone,
  checkVcd,
  criterion,
  EDGE,
  group,
  natRule,
  nsxtRule,
  profile,
  recordedNatRule,
  recordedRule,
  ref,
  urn,
  uuid,
} from './estate.ts';

const set = Object.assign;
const named = (list, name) => list.find((one) => one.name === name);
const remove = (list, name) => list.splice(list.indexOf(named(list, name)), 1);

/** Terraform lets the partners reach the web servers by SSH, through both firewalls. */
function letPartnersIn({ live, resources, edgeRules }) {
  const rule = nsxtRule('partners-in', 'ALLOW', { from: 'partners', to: 'web', ports: 'SSH' });
  edgeRules.unshift(rule);
  live.dfwRules.unshift(rule);
  resources['vcd_nsxt_firewall.edge'].rule.unshift(recordedRule(rule));
  resources['vcd_nsxt_distributed_firewall.site'].rule.unshift(recordedRule(rule));
}

describe('groups, port profiles, NAT rules and standalone VMs', () => {
  it.each([
    ['a standalone VM as applied', addStandalone],
    [
      'other spellings of the same addresses',
      ({ live }) => set(named(live.groups, 'partners'), { ipAddresses: ['198.51.100.0-198.51.100.255'] }),
    ],
    [
      'ports that are spread over other blocks, and "any" for none',
      ({ live, resources }) => {
        const ports = [
          { protocol: 'TCP', destinationPorts: ['5432-5433'] },
          { protocol: 'ICMPv4', destinationPorts: ['any'] },
        ];
        set(named(live.profiles, 'PostgreSQL'), { applicationPorts: ports });
        resources['vcd_nsxt_app_port_profile.postgres'].app_port.push(
          { protocol: 'ICMPv4', port: [] },
          { protocol: 'TCP', port: ['5433'] },
        );
      },
    ],
    [
      'a NAT rule that spells out "any"',
      ({ live }) => set(live.natRules[0], { snatDestinationAddresses: '0.0.0.0/0', dnatExternalPort: 'ANY' }),
    ],
    ['a NAT rule of an older API', ({ live }) => set(live.natRules[0], { type: null, ruleType: 'SNAT' })],
    [
      "the platform's own NAT rule",
      ({ live }) => live.natRules.push(natRule('dns', '192.0.2.2', '', { type: 'NO_DNAT', systemRule: true })),
    ],
    [
      "a tag with the filter language's own signs",
      ({ live, resources }) => {
        live.tags['a;b,c'] = ['db-01'];
        resources['vcd_vapp_vm.db'].security_tags = ['db', 'a;b,c'];
      },
    ],
    ['a new member of a dynamic group', ({ live }) => named(live.groups, 'db').vms.push('web-01')],
    [
      'a tag that a vcd_security_tag gave after the VM was recorded',
      ({ resources }) => {
        resources['vcd_vapp_vm.db'].security_tags = [];
        resources['vcd_security_tag.db'] = { id: 'db', name: 'DB', vm_ids: [urn('vm', 'db-01')] };
      },
    ],
    [
      'settings that the server does not report',
      ({ resources }) =>
        set(resources['vcd_vapp_vm.db'], { firmware: 'efi', boot_options: [{ efi_secure_boot: true }] }),
    ],
    [
      'NAT rules over several pages',
      ({ live, resources }) => {
        live.pageSize = 2;
        for (const n of [1, 2, 3, 4]) {
          live.natRules.push(natRule(`out-${n}`, `192.0.2.1${n}`, `10.20.0.${n}`, { type: 'SNAT' }));
          resources[`vcd_nsxt_nat_rule.out${n}`] = recordedNatRule(live.natRules.at(-1));
        }
      },
    ],
  ])('show no drift for %s', async (_, edit) => {
    const report = await checkVcd(edit);
    expect([driftIn(report), report.problems, report.warnings]).toEqual([[], [], []]);
  });

  it.each([
    [
      'changed vcd_nsxt_ip_set.partners ip_addresses',
      ({ resources }) => set(resources['vcd_nsxt_ip_set.partners'], { ip_addresses: null }),
    ],
    ['missing vcd_nsxt_ip_set.partners', ({ live }) => remove(live.groups, 'partners')],
    [
      'missing vcd_nsxt_app_port_profile.old',
      ({ resources }) => set(resources, { 'vcd_nsxt_app_port_profile.old': ref('applicationPortProfile', 'old') }),
    ],
    ['missing vcd_nsxt_nat_rule.out', ({ live }) => live.natRules.pop()],
    ['changed vcd_nsxt_nat_rule.out firewall_match', ({ live }) => set(live.natRules[0], { firewallMatch: 'BYPASS' })],
    ['changed vcd_nsxt_nat_rule.out priority', ({ live }) => set(live.natRules[0], { priority: 5 })],
    [
      'changed vcd_nsxt_nat_rule.out app_port_profile_id',
      ({ live }) => set(live.natRules[0], { applicationPortProfile: ref('applicationPortProfile', 'SSH') }),
    ],
    ['changed vcd_vm.solo cpus', (estate) => set(addStandalone(estate).VmSpecSection, { NumCpus: 8 })],
    ['missing vcd_vm.solo', (estate) => addStandalone(estate) && estate.live.vapps.pop()],
    [
      'changed vcd_vapp_vm.db description',
      ({ resources, db }) => set(resources['vcd_vapp_vm.db'], { description: '' }) && set(db, { Description: 'x' }),
    ],
    [
      'changed vcd_vapp_vm.db efi_secure_boot',
      ({ resources, db }) => {
        resources['vcd_vapp_vm.db'].boot_options = [{ efi_secure_boot: true }];
        db.BootOptions = { EfiSecureBootEnabled: false };
      },
    ],
    [
      'changed vcd_network_routed_v2.data secondary_gateway',
      ({ live, resources }) => {
        resources['vcd_network_routed_v2.data'].secondary_gateway = '';
        live.networks[1].subnets.values.push({ gateway: '2001:db8::1', prefixLength: 64 });
      },
    ],
  ])('report "%s"', async (line, edit) => {
    const report = await checkVcd(edit);
    expect([linesOf(driftIn(report)), report.problems]).toEqual([[line], []]);
  });

  it.each([
    [
      'vcd_nsxt_ip_set',
      'acme.site.edge.office',
      ({ live }) => live.groups.push(group('office', 'IP_SET', { ipAddresses: ['192.0.2.0/24'] })),
    ],
    [
      'vcd_nsxt_security_group',
      'acme.site.edge.all',
      ({ live }) => live.groups.push(group('all', 'STATIC_MEMBERS', { ownerRef: ref('gateway', 'edge') })),
    ],
    [
      'vcd_nsxt_dynamic_security_group',
      'acme.site.tagged',
      ({ live }) => live.groups.push(group('tagged', 'VM_CRITERIA', { vms: [] })),
    ],
    [
      'vcd_nsxt_app_port_profile',
      'acme.site.Redis',
      ({ live }) => live.profiles.push(profile('Redis', '6379', 'TENANT')),
    ],
    [
      'vcd_nsxt_nat_rule',
      `acme.site.edge.${uuid('in')}`,
      ({ live }) => live.natRules.push(natRule('in', '192.0.2.9', '10.20.0.11')),
    ],
    ['vcd_vm', 'acme.prod.solo', (estate) => addStandalone(estate) && delete estate.resources['vcd_vm.solo']],
  ])('offer an unmanaged one for import as %s %s', async (type, id, edit) => {
    const findings = driftIn(await checkVcd(edit));
    expect(findings).toMatchObject([{ kind: 'unmanaged', fix: expect.stringContaining(`id = "${id}"`) }]);
    expect(findings[0].fix).toContain(`to = ${type}.`);
  });

  it.each([
    ['vcd_nsxt_ip_set.partners', /summaries/, ({ live }) => remove(live.groups, 'partners')],
    ['vcd_nsxt_app_port_profile.postgres', /applicationPortProfiles/, () => {}],
    ['vcd_vm.solo', /type=vm/, addStandalone],
  ])('do not call %s missing when %s is refused', async (_, pattern, edit) => {
    const report = await checkVcd(edit, { around: answering(pattern, { status: 403 }) });
    expect([report.status, driftIn(report)]).toEqual(['incomplete', []]);
  });

  it.each([
    [/nat\/rules/, ({ resources }) => delete resources['vcd_nsxt_nat_rule.out']],
    [/virtualServiceSummaries/, ({ resources }) => set(resources, { 'vcd_nsxt_alb_pool.web': { id: 'pool' } })],
  ])('are never clean when %s is refused, since the list could hold a way in', async (pattern, edit) => {
    const report = await checkVcd(edit, { around: answering(pattern, { status: 403 }) });
    expect(report.status).toBe('incomplete');
  });
});

describe('the traffic that a change opened', () => {
  it('is shown for an IP set that gained a public range', async () => {
    const report = await checkVcd((estate) => {
      letPartnersIn(estate);
      estate.resources['vcd_nsxt_ip_set.partners'].ip_addresses = ['10.9.0.5'];
      named(estate.live.groups, 'partners').ipAddresses = ['10.9.0.5', '203.0.113.0/24'];
    });
    const [finding, ...rest] = driftIn(report);
    expect([linesOf([finding]), rest]).toEqual([['changed vcd_nsxt_ip_set.partners ip_addresses'], []]);
    expect(finding.severity).toBe('critical');
    expect(finding.flows[0]).toMatchObject({
      effect: 'opened',
      from: { ip: expect.stringMatching(/^203\.0\.113\./) },
      service: 'tcp/22',
    });
    expect(finding.flows[0].certain).toBeUndefined();
  });

  it.each([
    [
      'changed vcd_nsxt_app_port_profile.postgres app_port',
      { to: { name: 'db-01' }, service: 'tcp/22' },
      ({ live }) => named(live.profiles, 'PostgreSQL').applicationPorts[0].destinationPorts.push('22'),
    ],
    [
      'changed vcd_nsxt_security_group.web member_org_network_ids',
      { to: { name: 'db-01' }, service: 'tcp/443' },
      ({ live }) => named(live.groups, 'web').members.push(ref('network', 'data')),
    ],
    [
      'changed vcd_nsxt_dynamic_security_group.db criteria',
      { to: { name: 'web-01' }, service: 'tcp/5432' },
      ({ live }) => {
        named(live.groups, 'db').vmCriteria.push(criterion('VM_NAME', 'STARTS_WITH', 'WEB'));
        named(live.groups, 'db').vms.push('web-01');
      },
    ],
    [
      'changed vcd_nsxt_dynamic_security_group.db criteria',
      { to: { name: 'web-01' }, service: 'tcp/5432' },
      ({ live, resources }) => {
        // A criterion lost the rule that kept web-01 out.
        const [{ rule }] = resources['vcd_nsxt_dynamic_security_group.db'].criteria;
        rule.push({ type: 'VM_NAME', operator: 'CONTAINS', value: 'db' });
        live.tags.db.push('web-01');
        named(live.groups, 'db').vms.push('web-01');
      },
    ],
    [
      'changed vcd_vapp_vm.web security_tags',
      { to: { name: 'web-01' }, service: 'tcp/5432' },
      ({ live, resources }) => {
        resources['vcd_vapp_vm.web'].security_tags = [];
        live.tags.db.push('web-01');
        named(live.groups, 'db').vms.push('web-01');
      },
    ],
  ])('is shown for "%s"', async (line, flow, edit) => {
    const findings = driftIn(await checkVcd(edit));
    expect(linesOf(findings)).toEqual([line]);
    const certain = findings[0].flows.filter(({ certain }) => certain !== false);
    expect(certain.filter(({ effect }) => effect === 'opened')[0]).toMatchObject(flow);
  });
});

describe('addresses and ports that were typed into a rule', () => {
  const typeIn = ({ edgeRules, live }) => {
    delete live.dfwPolicies.defaultPolicy;
    edgeRules.push(
      nsxtRule('vendor', 'ALLOW', {
        sourceFirewallIpAddresses: ['192.0.2.77'],
        destinationFirewallIpAddresses: ['10.20.0.11'],
        rawPortProtocols: [{ layer4Item: { protocol: 'TCP', sourcePorts: null, destinationPorts: ['2222'] } }],
      }),
    );
  };

  it('are read through the 2.0.0 path', async () => {
    const report = await checkVcd(typeIn);
    expect(driftIn(report)).toMatchObject([
      { severity: 'critical', flows: [{ from: { ip: '192.0.2.77' }, to: { name: 'db-01' }, service: 'tcp/2222' }] },
    ]);
    expect(report.findings.filter(({ title }) => /No deny by default on gateway/.test(title))).toEqual([]);
  });

  it('make it "may" on a server that has them and lacks that path', async () => {
    const report = await checkVcd((estate) => {
      typeIn(estate);
      estate.live.versions = ['37.0', '38.0'];
    });
    const [{ flows }] = driftIn(report);
    expect(flows.length).toBeGreaterThan(0);
    expect(flows.filter(({ certain }) => certain !== false)).toEqual([]);
    expect(report.warnings).toMatchObject([{ message: expect.stringContaining('typed into its rules') }]);
  });

  it.each([
    [['37.0', '38.1'], 0],
    [['37.0'], 1],
  ])('are asked for on a server that hides its versions %j, with %i warnings', async (versions, warnings) => {
    const around = answering(/api\/versions/, { status: 403 });
    const report = await checkVcd(({ live }) => set(live, { versions }), { around });
    expect([report.problems, report.warnings.length]).toEqual([[], warnings]);
  });

  it('are no concern on a server from before they existed', async () => {
    const report = await checkVcd(({ live }) => set(live, { versions: ['36.0', '37.2'] }));
    expect(report).toMatchObject({ status: 'clean', warnings: [] });
  });
});

it('asks no firewall of an edge gateway that only routes', async () => {
  const edit = ({ live, resources }) => {
    live.deploymentMode = 'DISTRIBUTED_ONLY';
    delete resources['vcd_nsxt_firewall.edge'];
    delete resources['vcd_nsxt_nat_rule.out'];
  };
  const around = answering(new RegExp(`${EDGE}/(?:firewall|nat|loadBalancer)`), { status: 400 });
  expect(await checkVcd(edit, { around })).toMatchObject({ status: 'clean', findings: [] });
});
