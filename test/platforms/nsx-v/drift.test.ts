import { describe, expect, it } from 'vitest';
import { generate } from '../../../bench/estates/nsx-v.ts';
import { check, driftIn, serving } from '../../support/check.ts';
import { APP, DB, INFRA, NTP, named, SHOP_STATE, SSH, shop, WEB } from './shop.ts';
import { CREDENTIALS, simulateNsxv } from './simulator.ts';

async function checkShop(change = () => {}, options = {}) {
  const estate = shop();
  change(estate);
  const report = await check({
    kind: 'nsx-v',
    simulator: simulateNsxv(estate, 2),
    credentials: CREDENTIALS,
    state: SHOP_STATE,
    ...options,
  });
  expect(report.problems).toEqual([]);
  return report;
}

const rule = (estate, policy, name) => named(named(estate.policies, policy).rules, name);
const remove = (list, name) => list.splice(list.indexOf(named(list, name)), 1);
const router = (estate) => named(estate.edges, 'shop-router');
const summary = ({ kind, address, object, changes = [] }) =>
  [kind, address ?? object.name, ...changes.map(({ attribute }) => attribute)].join(' ');
const checksIn = (report) => report.findings.flatMap(({ check }) => check ?? []);
const handMade = (estate, ...rules) => estate.sections.push({ id: 1010, name: 'By hand', rules });

describe('the shop on NSX-V', () => {
  it('is clean as applied', async () => {
    const report = await checkShop();
    expect(report).toMatchObject({ status: 'clean', findings: [], warnings: [], targets: [{ checked: 37 }] });
  });

  it.each([
    [
      'a deleted rule, and not its namesake',
      (e) => remove(named(e.policies, 'shop-app').rules, 'to-next-tier'),
      'missing nsx_security_policy_rule.app_to_db',
      'medium',
    ],
    [
      'a flipped action',
      (e) => (rule(e, 'shop-deny', 'deny-inbound').action = 'allow'),
      'changed nsx_security_policy_rule.deny[0] action',
      'critical',
    ],
    [
      'a disabled rule',
      (e) => (rule(e, 'shop-web', 'https-in').enabled = false),
      'changed nsx_security_policy_rule.web_in enabled',
      'medium',
    ],
    [
      'negated peers',
      (e) => (rule(e, 'shop-app', 'to-next-tier').negated = true),
      'changed nsx_security_policy_rule.app_to_db peers_negated',
      'high',
    ],
    [
      'widened ports',
      (e) => (named(e.services, 'shop-postgres').ports = '1-65535'),
      'changed nsx_service.postgres ports',
      'high',
    ],
    [
      'a second element',
      (e) => (named(e.services, 'shop-https').moreElements = [{ applicationProtocol: 'TCP', value: '22' }]),
      'changed nsx_service.https other_elements',
      'critical',
    ],
    [
      'a new description',
      (e) => (named(e.services, 'shop-https').description = '0443'),
      'changed nsx_service.https description',
      'low',
    ],
    [
      'widened criteria',
      (e) => (named(e.groups, 'shop-db').sets[0].criteria = [['VM.SECURITY_TAG', 'starts_with', 'shop.']]),
      'changed module.db.nsx_security_group.this dynamic_membership',
      'high',
    ],
    [
      'a second criteria set',
      (e) => named(e.groups, 'shop-app').sets.push({ criteria: [['VM.NAME', '=', 'build-01']] }),
      'changed module.app.nsx_security_group.this dynamic_membership',
      'high',
    ],
    [
      'a static member',
      (e) => (named(e.groups, 'shop-app').members = ['vm-140']),
      'changed module.app.nsx_security_group.this members',
      'high',
    ],
    [
      'a detached tag',
      (e) => (named(e.vms, 'web-02').tags = []),
      'changed module.web.nsx_security_tag_attachment.vm[1] tagid',
      'medium',
    ],
    [
      'an extra tag',
      (e) => named(e.vms, 'web-02').tags.push('securitytag-12'),
      'changed module.web.nsx_security_tag_attachment.vm[1] tagid',
      'high',
    ],
    [
      'a stranger with a managed tag',
      (e) => named(e.vms, 'build-01').tags.push('securitytag-12'),
      'unmanaged build-01',
      'high',
    ],
    [
      'an unbound policy',
      (e) => (named(e.policies, 'shop-db').groups = []),
      'changed module.db.nsx_security_policy.this securitygroups',
      'medium',
    ],
    [
      'a renamed policy, and none of its rules',
      (e) => (named(e.policies, 'shop-web').name = 'web'),
      'changed module.web.nsx_security_policy.this name',
      'low',
    ],
    [
      'a raised precedence',
      (e) => (named(e.policies, 'shop-deny').precedence = 9000),
      'changed nsx_security_policy.deny precedence',
      'medium',
    ],
    [
      'a rule added to a policy',
      (e) =>
        named(e.policies, 'shop-db').rules.push({
          name: 'temp-ssh',
          action: 'allow',
          direction: 'inbound',
          services: [SSH],
        }),
      'unmanaged temp-ssh',
      'critical',
    ],
    [
      'a second rule of one name',
      (e) => named(e.policies, 'shop-db').rules.unshift({ name: 'to-infra', action: 'allow', direction: 'inbound' }),
      'unmanaged to-infra',
      'critical',
    ],
    [
      "a rule added to a policy's section",
      (e) =>
        (named(e.policies, 'shop-db').tamper = (rules) =>
          rules.push({ id: 9, name: 'sneak', action: 'allow', destinations: [DB] })),
      'unmanaged sneak',
      'critical',
    ],
    [
      'a rule added to the default section',
      (e) => e.defaultSection.rules.unshift({ id: 9, name: 'ssh', action: 'allow', services: [SSH] }),
      'unmanaged ssh',
      'critical',
    ],
    [
      'a widened DHCP rule',
      (e) => e.defaultSection.rules[0].services.push(SSH),
      'unmanaged Default Rule DHCP',
      'critical',
    ],
    [
      'a layer-2 rule',
      (e) => e.layer2Sections[0].rules.unshift({ id: 9, name: 'l2', action: 'deny', sources: ['macset-3'] }),
      'unmanaged l2',
      'medium',
    ],
    ['an excluded VM', (e) => e.excluded.push('vm-121'), 'unmanaged db-01', 'critical'],
    ['a VM taken off the exclusion list', (e) => e.excluded.pop(), 'missing nsx_firewall_exclusion.vcenter', 'medium'],
    [
      'a renamed switch',
      (e) => (named(e.switches, 'shop-web').name = 'web'),
      'changed module.web.nsx_logical_switch.this name',
      'low',
    ],
    [
      'a new MTU',
      (e) => (router(e).interfaces[0].mtu = 9000),
      'changed module.app.nsx_edge_interface.this mtu',
      'medium',
    ],
    [
      'a deleted interface',
      (e) => remove(router(e).interfaces, 'shop-db'),
      'missing module.db.nsx_edge_interface.this',
      'medium',
    ],
    [
      'another relay server',
      (e) => (router(e).relay.servers = []),
      'changed nsx_dhcp_relay.router dhcpserverip',
      'medium',
    ],
    [
      'another relay address',
      (e) => (router(e).relay.agents[0][1] = '10.20.2.9'),
      'changed nsx_dhcp_relay.router agent',
      'medium',
    ],
    ['a deleted relay', (e) => delete router(e).relay, 'missing nsx_dhcp_relay.router', 'medium'],
  ])('reports %s', async (_, change, expected, severity) => {
    const drift = driftIn(await checkShop(change));
    expect(drift.map((finding) => [summary(finding), finding.severity])).toEqual([[expected, severity]]);
  });

  it('shows the packet that a hand-made rule lets in, and keeps its id when ids are reissued', async () => {
    const office = {
      name: 'office-to-db',
      action: 'allow',
      sources: ['192.0.2.0/24'],
      destinations: [DB],
      services: [{ protocol: 6, subProtocol: 6, destinationPort: '5432' }],
    };
    const [first] = (await checkShop((estate) => handMade(estate, { id: 1050, ...office }))).findings;
    expect(first).toMatchObject({ kind: 'unmanaged', severity: 'critical', object: { id: '1050' } });
    expect(first.flows[0]).toMatchObject({
      effect: 'opened',
      from: { ip: expect.stringMatching(/^192\.0\.2\./) },
      to: { name: 'db-01', ip: '10.20.3.11' },
      service: 'tcp/5432',
      rule: '1050',
    });
    const [again] = (
      await checkShop((estate) =>
        handMade(estate, { id: 7, name: 'off', action: 'allow', disabled: true }, { id: 1999, ...office }),
      )
    ).findings;
    expect(again).toMatchObject({ id: first.id, digest: first.digest });
  });

  it('points the rules that lost a deleted service at it', async () => {
    const [service, ...rules] = driftIn(
      await checkShop((estate) => {
        remove(estate.services, 'shop-ntp');
        for (const { rules } of estate.policies) named(rules, 'to-infra')?.services.pop();
      }),
    ).sort((a, b) => Number(!!a.cause) - Number(!!b.cause));
    expect(service).toMatchObject({ kind: 'missing', address: 'nsx_service.infra[1]', object: { id: NTP } });
    expect(service.flows[0]).toMatchObject({ effect: 'closed', service: 'udp/123' });
    expect(service.fix).toContain("terraform state rm 'nsx_service.infra[1]'");
    expect(rules.map(({ cause }) => cause)).toEqual([service.id, service.id, service.id]);
  });

  it('does not read the peers of a deleted group as "any"', async () => {
    const report = await checkShop((estate) => {
      remove(estate.groups, 'shop-infra');
      for (const { rules } of estate.policies) named(rules, 'to-infra')?.peers.pop();
    });
    expect(driftIn(report).filter(({ cause }) => !cause)).toMatchObject([{ kind: 'missing', object: { id: INFRA } }]);
    expect(report.findings.flatMap(({ flows = [] }) => flows).filter(({ effect }) => effect === 'opened')).toEqual([]);
  });

  it('says that applying again will not bring back the sources of an inbound rule', async () => {
    const state = structuredClone(SHOP_STATE);
    const { attributes_flat } = state.resources.find(({ name }) => name === 'web_in').instances[0];
    Object.assign(attributes_flat, { 'securitygroupids.#': '1', 'securitygroupids.0': APP });
    const [finding] = driftIn(await checkShop(undefined, { state }));
    expect(finding).toMatchObject({ severity: 'critical', changes: [{ expected: [APP], actual: ['any'] }] });
    expect(finding.fix).toContain('applying again will not cure');
  });

  it('works out the rules that a policy inherits', async () => {
    const report = await checkShop((estate) => {
      const rules = [{ name: 'ssh', action: 'allow', direction: 'inbound', services: [SSH] }];
      estate.policies.push({ id: 'policy-20', name: 'base', precedence: 100, groups: [], rules });
      named(estate.policies, 'shop-web').parent = 'policy-20';
    });
    const changed = report.findings.find(({ kind }) => kind === 'changed');
    expect(changed).toMatchObject({ severity: 'critical', changes: [{ attribute: 'parent' }] });
    expect(changed.flows[0]).toMatchObject({ effect: 'opened', service: 'tcp/22' });
    expect(checksIn(report)).toEqual([]);
  });

  it.each([
    ['the default rule allows', (e) => (e.defaultSection.rules[1].action = 'allow'), 'deny-by-default'],
    ['the default deny is for IPv4 only', (e) => (e.defaultSection.rules[1].packetType = 'ipv4'), 'deny-by-default'],
    ['a hand-made rule allows everything', (e) => handMade(e, { id: 9, action: 'allow' }), 'deny-by-default'],
    ['a protected VM is excluded', (e) => e.excluded.push('vm-121'), 'firewall-bypass'],
    ['the firewall is off', (e) => e.clusters.pop(), 'firewall-bypass'],
    ["the firewall is off on a VM's cluster", (e) => (named(e.vms, 'db-01').cluster = 'domain-c9'), 'firewall-bypass'],
    [
      'a policy has no rules',
      (e) => e.policies.push({ id: 'policy-20', name: 'new', precedence: 1, groups: [WEB], rules: [] }),
      'empty-policy',
    ],
    [
      "a rule's copy was edited",
      (e) => (named(e.policies, 'shop-deny').tamper = (rules) => (rules[0].action = 'allow')),
      'policy-not-enforced',
    ],
    [
      "a rule's copy was deleted",
      (e) => (named(e.policies, 'shop-deny').tamper = (rules) => rules.pop()),
      'policy-not-enforced',
    ],
    ['Service Composer is out of sync', (e) => (e.composerStatus = 'out_of_sync'), 'policy-not-enforced'],
  ])('fails a check when %s', async (_, change, id) => {
    expect(checksIn(await checkShop(change))).toContain(id);
  });

  it('shows the Terraform that gives deny by default', async () => {
    const { findings } = await checkShop((estate) => (estate.defaultSection.rules[1].action = 'allow'));
    expect(findings.find(({ check }) => check === 'deny-by-default').fix).toContain(
      'resource "nsx_security_policy_rule"',
    );
  });
});

it('reads 1,100 resources in 50 groups with at most 160 requests', async () => {
  const { states, simulator, credentials } = generate(1100);
  const { url, requests } = await serving(simulator);
  const report = await check({ kind: 'nsx-v', url, credentials, state: states[0] });
  expect(report).toMatchObject({ status: 'clean', targets: [{ checked: 1100 }] });
  expect(requests.length).toBeLessThanOrEqual(160);
});
