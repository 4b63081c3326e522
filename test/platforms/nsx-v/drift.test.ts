import { describe, expect, it } from 'vitest';
import { generate } from '../../../bench/estates/nsx-v.ts';
import { check, driftIn, serving } from '../../support/check.ts';
import { APP, DB, INFRA, NTP, named, SHOP_STATE, SSH, shop, WEB } from './shop.ts';
import { CREDENTIALS, NOT_FOUND, simulateNsxv } from './simulator.ts';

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

  it('names an excluded VM that shares its addresses, and is sure of it', async () => {
    const { findings } = await checkShop((estate) => estate.excluded.push('vm-102'));
    expect(findings.map(({ severity, flows }) => [severity, flows[0].to])).toEqual(
      Array(2).fill(['critical', { name: 'web-02' }]),
    );
    expect(findings.flatMap(({ flows }) => flows).filter(({ certain }) => certain === false)).toEqual([]);
    expect(findings.find(({ check }) => check === 'firewall-bypass').workloads).toEqual(['web-02']);
  });

  it('says that rejecting in place of blocking changes no traffic', async () => {
    const report = await checkShop((estate) => (rule(estate, 'shop-deny', 'deny-inbound').action = 'reject'));
    expect(report.findings).toMatchObject([{ detail: expect.stringContaining('no effect on traffic') }]);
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

describe("a policy's section in the firewall", () => {
  const tamper = (policy, name, edit) => (estate) =>
    (named(estate.policies, policy).tamper = (rules) => Object.assign(named(rules, name), edit));
  const notEnforced = ({ findings }) => findings.filter(({ check }) => check === 'policy-not-enforced');

  it.each([
    ['a deny now allows', tamper('shop-deny', 'deny-inbound', { action: 'allow' }), 'critical', 'opened'],
    ['its sources are negated', tamper('shop-app', 'to-next-tier', { sourcesExcluded: true }), 'critical', 'opened'],
    ['its services are gone', tamper('shop-app', 'to-next-tier', { services: undefined }), 'high', 'opened'],
    ['an allow is disabled', tamper('shop-web', 'https-in', { disabled: true }), 'medium', 'closed'],
    ['an allow is for IPv6 only', tamper('shop-web', 'https-in', { packetType: 'ipv6' }), 'medium', 'closed'],
    ['an allow is outbound only', tamper('shop-web', 'https-in', { direction: 'out' }), 'medium', 'closed'],
    ['a deny is applied elsewhere', tamper('shop-deny', 'deny-inbound', { appliedTo: [INFRA] }), 'high', undefined],
  ])('gives the traffic of a copy in which %s', async (_, change, severity, effect) => {
    const findings = notEnforced(await checkShop(change));
    expect(findings.map((each) => [each.severity, each.flows?.[0].effect])).toEqual([[severity, effect]]);
  });

  it('must stand where its precedence says', async () => {
    const report = await checkShop((estate) => (named(estate.policies, 'shop-db').publishedAt = 9000));
    expect(report.findings).toMatchObject([
      { check: 'policy-not-enforced', address: 'module.db.nsx_security_policy.this' },
    ]);
  });

  it('does not make its policy empty by being emptied', async () => {
    const report = await checkShop(
      (estate) => (named(estate.policies, 'shop-deny').tamper = (rules) => rules.splice(0)),
    );
    expect(checksIn(report)).toEqual(['policy-not-enforced', 'policy-not-enforced']);
  });

  it('is what the other checks judge', async () => {
    const report = await checkShop(tamper('shop-deny', 'deny-inbound', { action: 'allow' }));
    expect(checksIn(report)).toContain('deny-by-default');
  });

  it('may reorder rules, unless an allow passes a deny', async () => {
    const reversed = (...added) =>
      checkShop((estate) => {
        const policy = named(estate.policies, 'shop-web');
        policy.rules.push(...added);
        policy.tamper = (rules) => rules.reverse();
      });
    expect((await reversed()).findings).toEqual([]);
    const report = await reversed({ name: 'stop', action: 'block', direction: 'inbound' });
    expect(notEnforced(report).filter(({ flows }) => flows)).toMatchObject([
      { object: { name: 'https-in' }, flows: expect.arrayContaining([expect.objectContaining({ effect: 'closed' })]) },
    ]);
  });

  it('does not hide the traffic of a drift that it has yet to copy', async () => {
    const report = await checkShop((estate) => {
      rule(estate, 'shop-deny', 'deny-inbound').action = 'allow';
      tamper('shop-deny', 'deny-inbound', { action: 'deny' })(estate);
    });
    expect(driftIn(report)).toMatchObject([{ kind: 'changed', severity: 'critical' }]);
    expect(notEnforced(report)).toHaveLength(1);
  });

  it('is not hand-made for still holding a deleted rule', async () => {
    const report = await checkShop((estate) => {
      const policy = named(estate.policies, 'shop-app');
      remove(policy.rules, 'to-next-tier');
      const copy = { id: 9, name: 'to-next-tier', action: 'allow', sources: [APP], destinations: [DB] };
      policy.tamper = (rules) => rules.push(copy);
    });
    expect(driftIn(report)).toMatchObject([{ kind: 'missing' }]);
    expect(notEnforced(report)).toMatchObject([{ title: expect.stringContaining('still enforces') }]);
  });
});

describe('flows on NSX-V', () => {
  const sshToDb = (...sources) => ({
    id: 9,
    name: 'ssh',
    action: 'allow',
    sources,
    destinations: [DB],
    services: [SSH],
  });

  it("name the VM that joined a group, and not a neighbour's address", async () => {
    const [{ flows }] = driftIn(await checkShop((e) => named(e.vms, 'build-01').tags.push('securitytag-12')));
    expect(flows.find(({ service }) => service === 'tcp/5432').from).toEqual({ name: 'build-01' });
  });

  it('follow a VM into the groups that hold the one it joined', async () => {
    const report = await checkShop((estate) => {
      estate.groups.push({ id: 'securitygroup-50', name: 'outer', sets: [], members: [DB] });
      handMade(estate, { id: 9, name: 'ssh', action: 'allow', destinations: ['securitygroup-50'], services: [SSH] });
      named(estate.vms, 'app-01').tags.push('securitytag-14');
    });
    expect(report.findings.find(({ kind }) => kind === 'changed')).toMatchObject({
      severity: 'critical',
      flows: expect.arrayContaining([expect.objectContaining({ to: { name: 'app-01', ip: '10.20.2.11' }, rule: '9' })]),
    });
  });

  it('do not take a logical switch for the outside', async () => {
    const [finding] = (await checkShop((estate) => handMade(estate, sshToDb('virtualwire-3')))).findings;
    expect(finding).toMatchObject({ kind: 'unmanaged', severity: 'high' });
  });

  it('follow a universal IP set', async () => {
    const [finding] = (
      await checkShop((estate) => {
        estate.universalIpSets = [{ id: 'ipset-4d2c', name: 'office', value: '10.9.0.7' }];
        handMade(estate, sshToDb('ipset-4d2c'));
      })
    ).findings;
    expect(finding).toMatchObject({ severity: 'high', flows: [{ from: { ip: '10.9.0.7' } }] });
  });

  it('are only closed by a deleted service that a rule still names', async () => {
    expect(driftIn(await checkShop((estate) => remove(estate.services, 'shop-postgres')))).toMatchObject([
      { kind: 'missing', severity: 'medium', flows: [{ effect: 'closed', service: 'tcp/5432' }] },
    ]);
  });

  it('of a deleted rule keep to its service when that is deleted too', async () => {
    const report = await checkShop((estate) => {
      remove(named(estate.policies, 'shop-app').rules, 'to-next-tier');
      remove(estate.services, 'shop-postgres');
    });
    expect(report.findings.flatMap(({ flows = [] }) => flows.map(({ service }) => service))).toEqual(['tcp/5432']);
  });
});

describe('on NSX-V', () => {
  it.each([
    ['an empty section', (e) => handMade(e)],
    [
      'a router with no interfaces to list',
      (e) => e.edges.push({ id: 'edge-9', name: 'r', type: 'distributedRouter' }),
    ],
    [
      'a default DHCP rule with its ports inline',
      (e) => (e.defaultSection.rules[0].services = [{ protocol: 17, destinationPort: '67,68' }]),
    ],
  ])('%s is no fault', async (_, change) => {
    expect((await checkShop(change)).findings.filter(({ severity }) => severity !== 'info')).toEqual([]);
  });

  it("only services are read in the scope of an edge's service", async () => {
    const attributes = { id: 'application-900', name: 'own', scopeid: 'edge-1', protocol: 'TCP', ports: '80' };
    const resource = { mode: 'managed', type: 'nsx_service', name: 'own', provider: 'provider.nsx' };
    const state = { ...SHOP_STATE, resources: [...SHOP_STATE.resources, { ...resource, instances: [{ attributes }] }] };
    const report = await checkShop((estate) => (estate.edgeServices = [{ ...attributes, scope: 'edge-1' }]), { state });
    expect(report).toMatchObject({ status: 'clean', targets: [{ checked: 38 }] });
  });

  it("drift is still found when the firewall's status cannot be read", async () => {
    const estate = shop();
    named(estate.services, 'shop-postgres').ports = '22';
    const simulator = (request) =>
      request.url.pathname.endsWith('0/status') ? NOT_FOUND : simulateNsxv(estate)(request);
    expect(await check({ kind: 'nsx-v', simulator, credentials: CREDENTIALS, state: SHOP_STATE })).toMatchObject({
      findings: [{ address: 'nsx_service.postgres' }],
      problems: [{ message: expect.stringContaining("the firewall's status") }],
    });
  });

  it.each([
    ['Security policy shop-web was renamed to web', (e) => (named(e.policies, 'shop-web').name = 'web')],
    ['Rule to-infra is missing from shop-web', (e) => remove(named(e.policies, 'shop-web').rules, 'to-infra')],
    ['Rule https-in in shop-web: serviceids gained SSH', (e) => rule(e, 'shop-web', 'https-in').services.push(SSH)],
    ['Rule to-infra in shop-web: serviceids lost shop-ntp', (e) => rule(e, 'shop-web', 'to-infra').services.pop()],
    [
      'Rule https-in in shop-web: serviceids is now any, not shop-https',
      (e) => (rule(e, 'shop-web', 'https-in').services = undefined),
    ],
  ])('a title reads "%s"', async (title, change) => {
    expect(driftIn(await checkShop(change))).toMatchObject([{ title }]);
  });

  it('an added rule names the resource that it was slipped into', async () => {
    const added = { name: 'ssh', action: 'allow', direction: 'inbound', services: [SSH] };
    const [finding] = driftIn(await checkShop((estate) => named(estate.policies, 'shop-db').rules.push(added)));
    expect(finding.detail).toContain('module.db.nsx_security_policy.this');
  });
});

it('reads 1,100 resources in 50 groups with at most 160 requests', async () => {
  const { states, simulator, credentials } = generate(1100);
  const { url, requests } = await serving(simulator);
  const report = await check({ kind: 'nsx-v', url, credentials, state: states[0] });
  expect(report).toMatchObject({ status: 'clean', targets: [{ checked: 1100 }] });
  expect(requests.length).toBeLessThanOrEqual(160);
});
