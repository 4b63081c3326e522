import { describe, expect, it } from 'vitest';
import { askerOf } from '../../support/ask.ts';
import { check, driftIn } from '../../support/check.ts';
import { answering, linesOf } from '../../support/resources.ts';
import { APP, DB, named, POSTGRES, SHOP_STATE, SSH, shop, WEB } from './shop.ts';
import { CREDENTIALS, simulateNsxv } from './simulator.ts';

const OUTSIDE = '203.0.113.7';
const [WEB_01, APP_01, DB_01] = ['10.20.1.11', '10.20.2.11', '10.20.3.11'];

function shopWith(change, around = (simulator) => simulator) {
  const estate = shop();
  change(estate);
  return { kind: 'nsx-v', simulator: around(simulateNsxv(estate)), credentials: CREDENTIALS };
}

const perimeter = (fields) => (estate) => Object.assign(named(estate.edges, 'perimeter'), fields);
const handMade =
  (...rules) =>
  (estate) =>
    estate.sections.push({
      id: 1010,
      name: 'By hand',
      rules: rules.map((rule, id) => ({ id, name: `r${id}`, ...rule })),
    });

const dropping = perimeter({ firewall: { enabled: true, defaultPolicy: { action: 'deny' } } });
const balancing = (pool = {}) =>
  perimeter({
    balancer: {
      enabled: true,
      virtualServer: {
        virtualServerId: 'vs-1',
        name: 'sql',
        ipAddress: '203.0.113.20',
        port: 15432,
        defaultPoolId: 'p',
      },
      pool: { poolId: 'p', member: { ipAddress: DB_01, port: 5432 }, ...pool },
    },
  });
const redirecting = (fields) => (estate) => {
  estate.redirects = [{ id: 7, name: 'to-ips', action: 'redirect', destinations: [DB], ...fields }];
};

describe('what is not modelled', () => {
  it.each([
    ['the firewall of edge perimeter', [OUTSIDE, WEB_01, 'tcp/443'], dropping],
    ['the partner service of redirect rule to-ips', [APP_01, DB_01, 'tcp/5432'], redirecting()],
    ['virtual server sql of edge perimeter', [OUTSIDE, DB_01, 'tcp/5432'], balancing()],
    [
      'NAT rule 5 of edge perimeter',
      [OUTSIDE, DB_01, 'tcp/22'],
      perimeter({
        vnics: [{ index: 1, address: '10.20.3.254' }],
        natRules: [{ ruleId: 5, action: 'snat', vnic: 1, originalAddress: 'any', translatedAddress: '10.20.3.254' }],
      }),
    ],
    [
      'host esx-02',
      [OUTSIDE, DB_01, 'tcp/22'],
      (estate) => Object.assign(estate, { hosts: [{ hostName: 'esx-02', status: 'failed' }] }),
    ],
  ])('makes a verdict "may", and names %s', async (name, question, change) => {
    const answer = (await askerOf(shopWith(change)))(...question);
    expect(answer.verdict).toBe('may');
    expect(JSON.stringify(answer)).toContain(name);
  });

  it('includes a load balancer that could not be read', async () => {
    const ask = await askerOf(shopWith(() => {}, answering(/loadbalancer/, { status: 500 })));
    expect(ask(OUTSIDE, DB_01, 'tcp/22').verdict).toBe('may');
  });

  it.each([
    ['an edge firewall, behind one router', 'allow', [APP_01, DB_01, 'tcp/5432'], dropping],
    ['an edge firewall, for what is denied anyway', 'deny', [OUTSIDE, DB_01, 'tcp/22'], dropping],
    [
      'an edge firewall that accepts everything',
      'allow',
      [OUTSIDE, WEB_01, 'tcp/443'],
      perimeter({ firewall: { enabled: true, defaultPolicy: { action: 'accept' } } }),
    ],
    ['a disabled redirect rule', 'allow', [APP_01, DB_01, 'tcp/5432'], redirecting({ disabled: true })],
    ['a redirect rule for other VMs', 'allow', [WEB_01, APP_01, 'tcp/8443'], redirecting()],
    ['a virtual server, on other ports', 'deny', [OUTSIDE, DB_01, 'tcp/22'], balancing()],
    ['a transparent pool', 'deny', [OUTSIDE, DB_01, 'tcp/5432'], balancing({ transparent: true })],
  ])('leaves a verdict alone with %s', async (_, verdict, question, change) => {
    expect((await askerOf(shopWith(change)))(...question).verdict).toBe(verdict);
  });

  it.each([
    ['an edge firewall', dropping],
    ['a virtual server', balancing()],
  ])('is no finding, and %s hides no hand-made way in', async (_, change) => {
    expect(await check({ ...shopWith(change), state: SHOP_STATE })).toMatchObject({ status: 'clean', findings: [] });
    const opening = handMade({ action: 'allow', destinations: [DB], services: [POSTGRES] });
    const report = await check({ ...shopWith((estate) => change(estate) && opening(estate)), state: SHOP_STATE });
    expect(driftIn(report)[0]).toMatchObject({ severity: 'critical', object: { name: 'r0' } });
  });
});

describe('the rules', () => {
  const layer2 = (change) => (estate) => change(estate.layer2Sections[0].rules);
  const allowSsh = { action: 'allow', destinations: [DB], services: [SSH] };

  it.each([
    ['a layer-2 default deny', 'deny', [APP_01, DB_01, 'tcp/5432'], layer2((rules) => (rules[0].action = 'deny'))],
    [
      'a layer-2 deny, which a router defeats',
      'may',
      [APP_01, DB_01, 'tcp/5432'],
      layer2((rules) => rules.unshift({ id: 9, action: 'deny', sources: [APP], destinations: [DB] })),
    ],
    [
      'a block at the top of a policy',
      'deny',
      [APP_01, DB_01, 'tcp/5432'],
      (estate) =>
        named(estate.policies, 'shop-app').rules.unshift({ name: 'stop', action: 'block', direction: 'outbound' }),
    ],
    ['a reject', 'deny', [APP_01, DB_01, 'tcp/5432'], handMade({ action: 'reject', destinations: [DB] })],
    ['an allow above a deny', 'allow', [OUTSIDE, DB_01, 'tcp/22'], handMade(allowSsh, { action: 'deny' })],
    ['an allow below a deny', 'deny', [OUTSIDE, DB_01, 'tcp/22'], handMade({ action: 'deny' }, allowSsh)],
    [
      'an allow that is for the way out',
      'deny',
      [OUTSIDE, DB_01, 'tcp/22'],
      handMade({ ...allowSsh, direction: 'out' }),
    ],
    ['an allow for IPv6', 'deny', [OUTSIDE, DB_01, 'tcp/22'], handMade({ ...allowSsh, packetType: 'ipv6' })],
    ['an allow that other VMs hold', 'deny', [OUTSIDE, DB_01, 'tcp/22'], handMade({ ...allowSsh, appliedTo: [WEB] })],
    [
      'an allow from all but a group',
      'allow',
      [OUTSIDE, DB_01, 'tcp/22'],
      handMade({ ...allowSsh, sources: [WEB], sourcesExcluded: true }),
    ],
    [
      'an allow to all but a group',
      'deny',
      [OUTSIDE, DB_01, 'tcp/22'],
      handMade({ ...allowSsh, destinationsExcluded: true }),
    ],
    [
      'an allow from a group that follows its users',
      'may',
      ['10.20.8.40', DB_01, 'tcp/22'],
      (estate) => {
        estate.groups.push({ id: 'securitygroup-50', name: 'admins', sets: [], members: ['directory_group-4'] });
        handMade({ ...allowSsh, sources: ['securitygroup-50'] })(estate);
      },
    ],
  ])('with %s answer %s', async (_, verdict, question, change) => {
    expect((await askerOf(shopWith(change)))(...question).verdict).toBe(verdict);
  });
});

describe('a check', () => {
  it.each([
    [
      'policy-not-enforced distributed firewall',
      (estate) => Object.assign(estate, { hosts: [{ hostName: 'esx-02', status: 'failed' }] }),
    ],
    ['firewall-bypass tz-main', (estate) => Object.assign(estate, { zoneClusters: ['domain-c7', 'domain-c9'] })],
    [
      'unmanaged Default Rule DHCP',
      (estate) => {
        estate.serviceGroups = [{ objectId: 'applicationgroup-9', name: 'DHCP', member: { objectId: SSH } }];
        estate.defaultSection.rules[0].services.push({ value: 'applicationgroup-9', name: 'DHCP' });
      },
    ],
    [
      'unmanaged back-door',
      (estate) => {
        const rules = [{ name: 'back-door', action: 'allow', direction: 'inbound', services: [SSH] }];
        estate.policies.push({ id: 'policy-1', name: 'spo', hidden: true, precedence: 9000, groups: [DB], rules });
      },
    ],
  ])('reports "%s"', async (line, change) => {
    const { findings, problems } = await check({ ...shopWith(change), state: SHOP_STATE });
    expect(problems).toEqual([]);
    expect(linesOf(findings)).toContain(line);
  });
});
