import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { simulateNsx } from '../../../lib/demo/nsx-simulator.ts';
import { readTarget } from '../../../lib/run/read-target.ts';
import { realWorld } from '../../../lib/run/world.ts';
import { checkFolder, folderWith, serving, targetFor } from '../../support/check.ts';
import { addVm, declareAs, withVpc } from './extras.ts';
import { CORE, wholeShop } from './scenario.ts';
import {
  asking,
  brief,
  briefDrift,
  credentials,
  DOMAIN,
  flowsOf,
  isTree,
  reportAfter,
  SHARED_POLICY,
  SHOP,
  Shop,
} from './shop.ts';

const messagesOf = (entries) => entries.map(({ message }) => message);

/** Lets `edit` change the manager's own reply to each request that `isChosen`. */
const editing = (isChosen, edit) => (request, simulator) => {
  if (!isChosen(request)) return undefined;
  const reply = simulator(request);
  const body = JSON.parse(reply.body);
  if (reply.status === 200) edit(body);
  return { ...reply, body: JSON.stringify(body) };
};
const hasListed = (shop) => shop.requests.some(({ url }) => url.pathname.endsWith('/security-policies'));

async function snapshotOf(shop, target = {}) {
  const { url } = await serving(simulateNsx(shop.manager).simulator);
  const context = { config: { folder: '.' }, ...realWorld(credentials) };
  return (await readTarget(context, targetFor('nsx-t', url, credentials, target), [])).snapshot;
}

describe('a tree', () => {
  const repeating = (spoil) =>
    editing(isTree, ({ children }) => {
      const inDomain = children.find(({ Domain }) => Domain).Domain.children;
      const copies = structuredClone(inDomain.filter(({ SecurityPolicy }) => SecurityPolicy));
      spoil(copies.flatMap(({ SecurityPolicy }) => SecurityPolicy.children));
      inDomain.push(...copies);
    });

  test.each([
    ['identical', () => {}, false],
    ['different', ([first]) => first && Object.assign(first.Rule, { action: 'REJECT' }), true],
  ])('that lists each policy twice is read whole when the copies are %s', async (_, spoil, needsLists) => {
    const shop = new Shop();
    expect([(await shop.check(repeating(spoil))).status, hasListed(shop)]).toEqual(['clean', needsLists]);
  });

  test.each([true, false])('whose entries lack their type as children is clean (inline too: %s)', async (isInline) => {
    const shop = new Shop();
    const report = await shop.check(
      editing(isTree, ({ children }) => {
        for (const { Service } of children.filter((each) => each.Service)) {
          Service.children = Service.service_entries.map(({ resource_type: _, ...ServiceEntry }) => ({ ServiceEntry }));
          if (!isInline) delete Service.service_entries;
        }
      }),
    );
    expect([report.status, hasListed(shop)]).toEqual(['clean', !isInline]);
  });
});

describe('a 500 on the second tree', () => {
  const isSecond = (request) => isTree(request) && request.url.search.includes('SegmentPort');
  const policy = {
    checks: [
      { id: 'flood', on: 'flood-protection-profile', require: 'object.enable_syncache', message: 'No SYN cache' },
    ],
  };
  const checkWith = (fails) => {
    const shop = new Shop();
    shop.put('GatewayFloodProtectionProfile', '/infra/flood-protection-profiles/flood');
    const options = { files: { 'policy.yaml': policy }, config: { policies: ['./policy.yaml'] } };
    return shop.check((request) => (fails(request) ? { status: 500 } : undefined), options);
  };

  test("gives way to lists, so that a user's check still fails", async () => {
    expect((await checkWith(isSecond)).findings.map(brief)).toEqual(['flood flood']);
  });

  test('is a problem when the list fails too', async () => {
    const report = await checkWith(
      (request) => isSecond(request) || request.url.pathname.endsWith('flood-protection-profiles'),
    );
    expect(report.status).toBe('incomplete');
  });
});

test('a last page that keeps its cursor ends the list', async () => {
  const isList = ({ url }) => url.pathname.startsWith('/api/v1/fabric');
  const report = await new Shop().check(editing(isList, (page) => Object.assign(page, { cursor: '0' })));
  expect(report.status).toBe('clean');
});

test.each([
  ['says that the role lacks it', (shop) => Object.assign(shop.manager, { forbidden: /exclude-list/ }), undefined],
  ['says nothing', () => {}, ({ url }) => (url.pathname.endsWith('exclude-list') ? { status: 403 } : undefined)],
])('a 403 that %s is a problem, and no reason to log in again', async (_, change, intercept) => {
  const shop = new Shop();
  change(shop);
  expect((await shop.check(intercept)).status).toBe('incomplete');
  expect(shop.requests.filter(({ url }) => url.pathname.endsWith('/create'))).toHaveLength(1);
});

test('an ICMP entry that names no version allows ICMP, and nothing else', async () => {
  const shop = new Shop();
  shop.putRule(SHARED_POLICY, 'ping', 30, { service_entries: [{ resource_type: 'ICMPTypeServiceEntry' }] });
  const ask = await asking(shop.manager);
  expect(['icmp/8', 'tcp/22'].map((service) => ask('vm:web-01', 'vm:db-01', service).verdict)).toEqual([
    'allow',
    'deny',
  ]);
});

describe('a built-in rule', () => {
  const dhcp = (shop) => shop.live('Rule', 'Default Rule DHCP');
  const forget = (shop) => Object.assign(shop.recorded('predefined_security_policy', 'default'), { rule: [] });
  const widened = ({ findings }) => findings.filter(({ check }) => check === 'widened-built-in-rule');
  const SSH = { resource_type: 'L4PortSetServiceEntry', l4_protocol: 'TCP', destination_ports: ['22'] };

  test.each([
    ['more services', (shop) => dhcp(shop).services.push('/infra/services/SSH', '/infra/services/RDP')],
    ['ports of its own', (shop) => Object.assign(dhcp(shop), { service_entries: [SSH] })],
    [
      'a service that is only named like DHCP',
      (shop) => dhcp(shop).services.push(shop.put('Service', '/infra/services/DHCP-x', { service_entries: [SSH] })),
    ],
    [
      'more services, where NSX marks it as a default',
      (shop) => Object.assign(dhcp(shop), { is_default: true }).services.push('/infra/services/SSH'),
    ],
  ])('that was given %s is critical, with the flow and who did it', async (_, change) => {
    const report = await reportAfter((shop) => [
      forget(shop),
      change(shop),
      Object.assign(dhcp(shop), { _last_modified_user: 'mallory' }),
    ]);
    expect(widened(report)).toMatchObject([{ severity: 'critical', changedBy: { user: 'mallory' } }]);
    expect(flowsOf(widened(report)[0])[0]).toMatch(/^opened .* tcp\/(22|3389)$/);
  });

  test.each([
    ['narrowed', { services: ['/infra/services/DHCP-Server'] }],
    ['widened, and drops', { services: ['/infra/services/SSH'], action: 'DROP' }],
  ])('that was %s is not', async (_, fields) => {
    expect(widened(await reportAfter((shop) => [forget(shop), Object.assign(dhcp(shop), fields)]))).toEqual([]);
  });

  test('that state holds is drift, and is still reported once state has taken in the change', async () => {
    const shop = new Shop();
    dhcp(shop).services.push('/infra/services/SSH');
    expect((await shop.check()).findings).toMatchObject([{ kind: 'changed', severity: 'critical' }]);
    const { rule } = shop.recorded('predefined_security_policy', 'default');
    rule.find(({ nsx_id }) => nsx_id === 'default_rule_DHCP').services = dhcp(shop).services;
    expect((await shop.check()).findings).toMatchObject([{ check: 'widened-built-in-rule', severity: 'critical' }]);
  });
});

test("a Supervisor's and NCP's objects are not unmanaged, but what a person adds to them is", async () => {
  const report = await reportAfter((shop) => {
    shop.put('Group', `${DOMAIN}/groups/supervised`, { _create_user: 'wcp-cluster-user-1f0c' });
    const fields = {
      _create_user: 'ncp',
      tags: [{ scope: 'ncp/cluster', tag: 'prod' }],
      category: 'Application',
      sequence_number: 77,
    };
    const policy = shop.put('SecurityPolicy', `${DOMAIN}/security-policies/namespace`, fields);
    shop.putRule(policy, 'made', 1, { _create_user: 'ncp', disabled: true });
    shop.putRule(policy, 'added', 2, { disabled: true });
  });
  expect(briefDrift(report)).toEqual(['unmanaged added']);
});

test('a gateway is laid to whoever last edited it or what is compared with it', async () => {
  const shop = wholeShop();
  Object.assign(shop.at(CORE), { _last_modified_user: 'terraform', _last_modified_time: 1e12 });
  Object.assign(shop.at(`${CORE}/locale-services/default/bgp`), {
    ecmp: false,
    _last_modified_user: 'bob',
    _last_modified_time: 2e12,
  });
  expect((await shop.check()).findings).toMatchObject([{ kind: 'changed', changedBy: { user: 'bob' } }]);
});

describe('hit counts', () => {
  test("add up a rule's entries, and leave a rule without any uncounted", async () => {
    const shop = new Shop();
    const [first, second] = [shop.live('Rule', 'web-to-api'), shop.live('Rule', 'api-to-db')];
    shop.manager.realized[`${SHOP}/statistics`] = [
      {
        statistics: {
          results: [
            { rule: first.path, hit_count: 2 },
            { internal_rule_id: String(second.rule_id), hit_count: 0 },
          ],
        },
      },
      { statistics: { results: [{ rule: first.path, hit_count: 3 }] } },
    ];
    const { hits, warnings, unread } = await snapshotOf(shop, { hitCounts: true });
    expect(Object.fromEntries(hits)).toEqual({
      [`firewall-rule ${first.path}`]: 5,
      [`firewall-rule ${second.path}`]: 0,
    });
    expect([warnings, unread]).toEqual([[expect.stringContaining('Could not read the hit counts of')], []]);
  });

  test('are not asked for by default', async () => {
    const shop = new Shop();
    expect(messagesOf((await shop.check()).warnings)).toEqual([]);
    expect(shop.requests.filter(({ url }) => url.pathname.endsWith('/statistics'))).toEqual([]);
  });
});

test('from one night to the next, an apply is no news, and a hand edit of what no state holds is', async () => {
  const shop = new Shop();
  const { url } = await serving((request) => simulateNsx(shop.manager).simulator(request));
  const partner = shop.put('Group', `${DOMAIN}/groups/partner`, {
    expression: [{ resource_type: 'IPAddressExpression', ip_addresses: ['10.8.0.1'] }],
  });
  shop.declare('group', partner, {}, 'data');
  const ssh = { action: 'ALLOW', sequence_number: 30, source_groups: [partner], services: ['/infra/services/SSH'] };
  const declareRule = (id, fields) =>
    shop.declare('security_policy_rule', shop.putRule(SHARED_POLICY, id, 0, fields), fields);
  declareRule('partner', ssh);
  const targets = [targetFor('nsx-t', url, credentials)];
  const folder = await folderWith({ 'driftwall.yaml': { targets, reports: './reports' } });
  const night = async (day) => {
    await writeFile(join(folder, 'main.tfstate'), JSON.stringify(shop.state));
    const environment = { ...credentials, NSXT_VMC_AUTH_MODE: 'Basic' };
    const { report } = await checkFolder(folder, environment, { now: new Date(Date.UTC(2027, 0, day)) });
    return [...report.problems, ...report.findings.filter(({ severity }) => severity !== 'info')];
  };
  expect(await night(1)).toEqual([]);

  declareRule('more', { ...ssh, sequence_number: 5, services: ['/infra/services/RDP'] });
  const tags = shop.vm('api-01').tags;
  addVm(shop, 'api-02', '10.20.2.12', { tags });
  declareAs(shop, 'nsxt_policy_vm_tags', 'api-02', { path: undefined, tag: tags });
  withVpc(shop);
  expect(await night(2)).toEqual([]);

  shop.at(partner).expression[0].ip_addresses = ['0.0.0.0/0'];
  expect(await night(3)).toContainEqual(
    expect.objectContaining({ severity: 'critical', object: expect.objectContaining({ id: partner }) }),
  );
});
