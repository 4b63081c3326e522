import { once } from 'node:events';
import { createServer } from 'node:https';
import { describe, expect, onTestFinished, test } from 'vitest';
import { generate } from '../../../bench/estates/nsx-t.ts';
import { simulateNsx } from '../../../lib/demo/nsx-simulator.ts';
import { basicAuthorization } from '../../../lib/http/session.ts';
import { readTarget } from '../../../lib/run/read-target.ts';
import { realWorld } from '../../../lib/run/world.ts';
import { certificateFor } from '../../support/certificate.ts';
import { check, serving, targetFor } from '../../support/check.ts';
import { CORE, wholeShop } from './scenario.ts';
import {
  brief,
  briefDrift,
  credentials,
  DOMAIN,
  isTree,
  reportAfter,
  SHARED_POLICY,
  SHOP,
  Shop,
  withoutTree,
} from './shop.ts';

const json = (body) => ({ body: JSON.stringify(body) });
const answering =
  (pattern, reply) =>
  ({ url }) =>
    pattern.test(url.pathname) ? reply : undefined;
const messagesOf = ({ problems }) => problems.map(({ message }) => message);
const deleteDns = (shop) => shop.remove(`${SHARED_POLICY}/rules/dns`);
const DNS_MISSING = ['missing nsxt_policy_security_policy_rule.dns'];

describe('logging in', () => {
  test('opens one session first and ends it last', async () => {
    const shop = new Shop();
    expect((await shop.check()).problems).toEqual([]);
    const posts = shop.requests.filter(({ method }) => method === 'POST');
    expect(posts).toEqual([shop.requests[0], shop.requests.at(-1)]);
    expect(posts.map(({ url }) => url.pathname)).toEqual(['/api/session/create', '/api/session/destroy']);
  });

  test('is basic where the manager offers no sessions', async () => {
    const report = await reportAfter(deleteDns, answering(/session/, { status: 404 }));
    expect([report.problems, briefDrift(report)]).toEqual([[], DNS_MISSING]);
  });

  test('is by client certificate alone where one is given', async () => {
    const [server, client] = await Promise.all([certificateFor(), certificateFor('driftwall')]);
    const shop = new Shop();
    deleteDns(shop);
    const { simulator } = simulateNsx(shop.manager);
    const sent = new Set();
    const options = { cert: server.cert, key: server.key, ca: client.cert, requestCert: true };
    const manager = createServer(options, async ({ method, url, headers }, response) => {
      sent.add([method, headers.authorization, headers.cookie].join(''));
      const asPrincipal = { authorization: basicAuthorization(credentials.username, credentials.password) };
      const reply = await simulator({ method, url: new URL(url, 'https://loopback'), headers: asPrincipal, body: '' });
      response.writeHead(reply.status).end(reply.body);
    });
    await once(manager.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => manager.close().closeAllConnections());

    const report = await shop.check(undefined, {
      url: `https://127.0.0.1:${manager.address().port}`,
      credentials: { certificate: client.cert, key: client.key },
      target: { tls: { fingerprint: server.fingerprint } },
    });
    expect([report.problems, briefDrift(report), [...sent]]).toEqual([[], DNS_MISSING, ['GET']]);
  });

  test('is tried once with a wrong password', async () => {
    const shop = new Shop();
    const report = await shop.check(undefined, { credentials: { ...credentials, password: 'mistyped' } });
    expect(shop.requests).toHaveLength(1);
    expect([messagesOf(report), report.findings]).toEqual([[expect.stringContaining('refused the login')], []]);
  });

  test('says what it needs when it has too little', async () => {
    const report = await new Shop().check(undefined, { credentials: { token: 'a-token' } });
    expect(messagesOf(report)).toEqual([expect.stringContaining('a username and password, or a certificate and key')]);
  });

  test('happens again when the session lapses', async () => {
    const shop = new Shop();
    const { simulator, endSessions } = simulateNsx(shop.manager);
    let count = 0;
    const report = await shop.check((request) => {
      if (++count === 4) endSessions();
      return simulator(request);
    });
    expect([report.problems, briefDrift(report)]).toEqual([[], []]);
    expect(shop.requests.filter(({ url }) => url.pathname.endsWith('/create'))).toHaveLength(2);
  });
});

describe('the tree', () => {
  test.each([
    ['stalls', new Promise(() => {})],
    ['is refused', { status: 400 }],
    ['has no children', json({ resource_type: 'Infra' })],
    ['holds only a domain', json({ children: [{ resource_type: 'ChildDomain', Domain: { path: DOMAIN } }] })],
    ['is a login page', { body: '<html></html>' }],
  ])('gives way to lists when it %s', async (_, reply) => {
    const shop = new Shop();
    deleteDns(shop);
    const isMain = (request) =>
      isTree(request) && request.url.search.includes('Rule') && request.url.pathname.endsWith('/infra');
    const report = await shop.check((request) => (isMain(request) ? reply : undefined), { target: { timeout: 2 } });
    expect([report.problems, briefDrift(report)]).toEqual([[], DNS_MISSING]);
  });

  test('is not missed when the lists answer', async () => {
    const report = await reportAfter(deleteDns, withoutTree);
    expect([report.problems, report.warnings, briefDrift(report)]).toEqual([[], [], DNS_MISSING]);
  });

  test('gives way to the list of rules where a policy does not say what it holds', async () => {
    const shop = new Shop();
    const report = await shop.check((request) =>
      request.url.pathname.endsWith(SHOP) ? json(shop.at(SHOP)) : withoutTree(request),
    );
    expect([report.problems, briefDrift(report)]).toEqual([[], []]);
  });

  test('and a list that both fail hide only what that list holds', async () => {
    const report = await reportAfter(deleteDns, (request) =>
      isTree(request) || request.url.pathname.endsWith(SHOP) ? { status: 500 } : undefined,
    );
    expect([messagesOf(report), briefDrift(report)]).toEqual([
      [expect.stringContaining(`the rules of ${SHOP}`)],
      DNS_MISSING,
    ]);
  });
});

describe('a feature that the manager lacks', () => {
  test.each([400, 404, 501])('is no problem when it answers %i', async (status) => {
    const lacked = answering(/session|projects|global-infra|fabric|NAT64/, { status });
    const report = await reportAfter(deleteDns, (request) => lacked(request) ?? withoutTree(request));
    expect([report.problems, report.warnings, briefDrift(report)]).toEqual([[], [], DNS_MISSING]);
  });

  test('does not make the objects of a project missing', async () => {
    const report = await reportAfter(
      (shop) => shop.declare('group', '/orgs/default/projects/dev/infra/domains/default/groups/own'),
      answering(/projects/, { status: 400 }),
    );
    expect([messagesOf(report), briefDrift(report)]).toEqual([[expect.stringContaining('projects/dev')], []]);
  });
});

describe('the VMs', () => {
  test('are read by offset from a list that gives no cursor, where the Manager API is closed', async () => {
    const shop = new Shop();
    const report = await shop.check(({ url }) => {
      if (url.pathname.startsWith('/api/v1/')) return { status: 403 };
      const start = Number(url.searchParams.get('cursor'));
      return url.pathname.endsWith('/virtual-machines')
        ? json({ results: shop.manager.vms.slice(start, start + 2) })
        : undefined;
    });
    expect([report.problems, briefDrift(report)]).toEqual([[], []]);
  });

  test.each([
    ['an empty object', json({})],
    ['a list that falls short', json({ results: [], result_count: 5 })],
    ['a page that repeats', json({ results: [{ external_id: 'one' }], cursor: 'again' })],
  ])('answered with %s are a problem, and nothing is missing or dead', async (_, reply) => {
    const report = await reportAfter(() => {}, answering(/virtual-machines$/, reply));
    expect([messagesOf(report), report.findings]).toEqual([[expect.stringContaining('Could not read the VMs')], []]);
  });
});

test.each([
  ['rule web-to-api', (shop) => Object.assign(shop.live('Rule', 'web-to-api'), { action: 'SHRUG' })],
  ['rule web-to-api', (shop) => Object.assign(shop.live('Rule', 'web-to-api'), { action: undefined })],
  ['rule web-to-api', (shop) => Object.assign(shop.live('Rule', 'web-to-api'), { source_groups: 7 })],
  ['group office', (shop) => Object.assign(shop.live('Group', 'office'), { expression: 'everyone' })],
  ['VM db-01', (shop) => Object.assign(shop.vm('db-01'), { tags: 7 })],
])('an odd %s is named, and costs only itself', async (name, spoil) => {
  const report = await reportAfter((shop) => [spoil(shop), deleteDns(shop)]);
  expect([messagesOf(report), briefDrift(report)]).toEqual([
    [expect.stringContaining(`Could not read ${name}`)],
    DNS_MISSING,
  ]);
});

test("an older manager's firewall switch is read", async () => {
  const report = await reportAfter(
    (shop) => delete shop.at('/infra/settings/firewall/security').enable_firewall,
    answering(/firewall\/status$/, json({ results: [{ context: 'transport_nodes', global_status: 'DISABLED' }] })),
  );
  expect(report.findings.map(brief)).toContain('firewall-bypass distributed firewall');
});

test('hardening facts are unknown until the manager gives its profiles', async () => {
  const formsOf = async (shop) => {
    const { url } = await serving(simulateNsx(shop.manager).simulator);
    const context = { config: { folder: '.' }, ...realWorld(credentials) };
    const { snapshot } = await readTarget(context, targetFor('nsx-t', url, credentials), []);
    return Object.fromEntries(snapshot.objects.map(({ name, form }) => [name, form]));
  };
  const shop = wholeShop();
  shop.remove('/infra/spoofguard-profiles/strict');
  expect(await formsOf(shop)).toMatchObject({ transit: { spoofguard_enforced: null, ip_discovery: null } });

  shop.put('SpoofGuardProfile', '/infra/spoofguard-profiles/strict', { address_binding_allowlist: true });
  shop.put('SpoofGuardProfile', '/infra/spoofguard-profiles/default-spoofguard-profile');
  shop.put('IPDiscoveryProfile', '/infra/ip-discovery-profiles/default-ip-discovery-profile', { tofu_enabled: true });
  const profile_path = shop.put('GatewayFloodProtectionProfile', '/infra/flood-protection-profiles/flood', {
    udp_active_flow_limit: 9,
  });
  shop.put('FloodProtectionProfileBindingMap', `${CORE}/flood-protection-profile-bindings/default`, { profile_path });
  shop.at(CORE).display_name = 'guarded';
  expect(await formsOf(shop)).toMatchObject({
    transit: { spoofguard_enforced: true, ip_discovery: { trust_on_first_use: true, vmware_tools: false } },
    'shop-net': { spoofguard_enforced: false },
    guarded: { flood_protection: [profile_path] },
    uplink: { flood_protection: [] },
    flood: { udp_active_flow_limit: 9, icmp_active_flow_limit: null },
  });
});

test('2,000 clean resources in four states take at most 48 requests', async () => {
  const { states, simulator, credentials } = generate(2000, 4);
  const { url, requests } = await serving(simulator);
  const files = Object.fromEntries(states.map((state, index) => [`${index}.tfstate`, state]));
  const report = await check({ kind: 'nsx-t', url, credentials, files });
  expect(report).toMatchObject({ status: 'clean', findings: [], targets: [{ checked: 2001 }] });
  expect(requests.length).toBeLessThanOrEqual(48);
});
