import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { HTTPS, named, SSH, WEB } from '../platforms/nsx-v/shop.ts';
import { resolvedIds } from './runs.ts';
import { nightlyShop, story } from './shop.ts';

const RECORDED = expect.stringContaining('State now records the drifted value');

describe('drift that a refresh copied into state', () => {
  /** PostgreSQL's service is widened by hand, seen one night, and then refreshed into state. */
  async function refreshed(beforeRefresh = async () => {}) {
    const shop = await nightlyShop();
    const live = named(shop.estate.services, 'shop-postgres');
    const recorded = shop.resource('nsx_service', 'postgres').instances[0].attributes_flat;
    Object.assign(live, { ports: '22,5432', description: 'Widened' });
    const [original] = (await shop.check()).findings;
    await beforeRefresh(shop, original);
    Object.assign(recorded, { ports: live.ports, description: live.description });
    return { shop, live, recorded, original };
  }

  test('stays, night after night, until the platform is put right', async () => {
    const { shop, live, recorded, original } = await refreshed();
    const { id, digest, severity, flows, changes, firstSeen } = original;
    for (const _ of [1, 2]) {
      expect(await shop.check()).toMatchObject({
        status: 'findings',
        findings: [{ id, digest, severity, flows, changes, firstSeen, history: 'ongoing', detail: RECORDED }],
        resolved: [],
      });
    }
    for (const side of [live, recorded]) Object.assign(side, { ports: '5432', description: 'PostgreSQL' });
    expect(await shop.check()).toMatchObject({ status: 'clean', resolved: [{ id }] });
  });

  test("fails that state's gate", async () => {
    const { shop, original } = await refreshed();
    expect((await shop.check({ states: ['main.tfstate'] })).findings).toMatchObject([{ id: original.id }]);
  });

  test.each([
    ['the manager is down', (shop) => (shop.fault = () => ({ status: 500 }))],
    [
      'services cannot be read',
      (shop) => (shop.fault = ({ url }) => (url.pathname.includes('/application/') ? { status: 500 } : undefined)),
    ],
    ['the state cannot be read', (shop) => (shop.state = 'no state')],
  ])('outlasts a night on which %s', async (_, breakIt) => {
    const { shop, original } = await refreshed();
    const { state } = shop;
    breakIt(shop);
    expect(await shop.check()).toMatchObject({ status: 'incomplete', resolved: [] });
    Object.assign(shop, { state, fault: undefined });
    expect((await shop.check()).findings).toMatchObject([{ id: original.id, history: 'ongoing', detail: RECORDED }]);
  });

  test('shrinks to what is left when part of it is put right', async () => {
    const { shop, live, recorded } = await refreshed();
    for (const side of [live, recorded]) side.ports = '5432';
    expect(story(await shop.check())).toEqual([
      'altered low: State now records the drifted description of shop-postgres',
    ]);
  });

  test('is not hidden by later drift of the same resource', async () => {
    const { shop, live } = await refreshed();
    live.description = 'Nothing to see';
    const first = await shop.check();
    expect(
      first.findings.map(({ severity, changes }) => [severity, changes.map(({ attribute }) => attribute)]),
    ).toEqual([
      ['high', ['ports']],
      ['low', ['description']],
    ]);
    expect((await shop.check()).findings.map(({ id, history }) => [id, history])).toEqual(
      first.findings.map(({ id }) => [id, 'ongoing']),
    );
  });

  test('is accepted for good by a waiver that answers it', async () => {
    const { shop, original } = await refreshed();
    await shop.check();
    await shop.waive({ finding: original.id, expires: '2027-01-03' });
    expect(await shop.check()).toMatchObject({ status: 'clean', findings: [{ waived: { expires: '2027-01-03' } }] });
    expect(await shop.check()).toMatchObject({ status: 'clean', findings: [] });
  });

  test('is not accepted by a waiver from before the refresh', async () => {
    const { shop } = await refreshed((shop, { id, digest }) =>
      shop.waive({ finding: id, digest, expires: '2027-01-03' }),
    );
    const statuses = [];
    for (const _ of [2, 3, 4]) statuses.push((await shop.check()).status);
    expect(statuses).toEqual(['clean', 'clean', 'findings']);
  });

  test('a resource that is moved to another address is reported once', async () => {
    const shop = await nightlyShop();
    named(shop.estate.services, 'shop-postgres').ports = '22,5432';
    await shop.check();
    shop.resource('nsx_service', 'postgres').name = 'database';
    expect((await shop.check()).findings).toMatchObject([{ address: 'nsx_service.database' }]);
  });

  test('a missing resource that state has dropped stays missing until it is made again', async () => {
    const shop = await nightlyShop();
    const { rules } = named(shop.estate.policies, 'shop-app');
    const { resources } = shop.state;
    const deleted = rules.shift();
    const [{ id }] = (await shop.check()).findings;
    shop.state.resources = resources.filter(({ name }) => name !== 'app_to_db');
    expect(await shop.check()).toMatchObject({
      findings: [{ id, kind: 'missing', detail: expect.stringContaining('State no longer holds') }],
      resolved: [],
    });
    rules.unshift(deleted);
    shop.state.resources = resources;
    expect(await shop.check()).toMatchObject({ status: 'clean', resolved: [{ id }] });
  });
});

describe('a hand-made deny', () => {
  const deny = {
    id: 1060,
    name: 'block-attacker',
    action: 'deny',
    sources: ['ipset-9'],
    destinations: [WEB],
    services: [HTTPS],
  };

  async function blocking(rule = deny) {
    const shop = await nightlyShop();
    shop.estate.ipSets.push({ id: 'ipset-9', name: 'attackers', value: '198.51.100.7' });
    shop.estate.sections.push({ id: 1010, name: 'Incident', rules: [rule] });
    const { id } = (await shop.check()).findings.find(({ object }) => object.name === rule.name);
    return { shop, id, section: shop.estate.sections[0] };
  }
  const deletions = ({ findings }) => findings.filter(({ kind }) => kind === 'missing');

  test.each([
    ['alone', ({ sections }) => sections[0].rules.pop()],
    ['with its section and its IP set', ({ sections, ipSets }) => [sections.pop(), ipSets.pop()]],
  ])('that is deleted %s is a finding with the traffic that it let in', async (_, remove) => {
    const { shop, id } = await blocking();
    remove(shop.estate);
    for (const history of ['new', 'ongoing']) {
      const report = await shop.check();
      expect(deletions(report)).toMatchObject([
        { title: 'Hand-made deny block-attacker was deleted', severity: 'critical', history },
      ]);
      expect(deletions(report)[0].flows[0]).toMatchObject({
        effect: 'opened',
        from: { ip: '198.51.100.7' },
        service: 'tcp/443',
      });
      expect(deletions(report)[0].flows[0].certain).toBeUndefined();
      expect(resolvedIds(report)).not.toContain(id);
    }
  });

  test.each([
    ['disabled', { disabled: true }],
    ['made an allow', { action: 'allow' }],
  ])('that is %s is the same finding, before and after it is deleted', async (_, edit) => {
    const { shop, id, section } = await blocking();
    section.rules[0] = { ...deny, ...edit };
    const [lost] = deletions(await shop.check());
    expect(lost).toMatchObject({
      title: 'Hand-made deny block-attacker no longer denies',
      severity: 'critical',
      flows: [{ effect: 'opened', from: { ip: '198.51.100.7' } }],
    });
    section.rules.pop();
    const report = await shop.check();
    expect(deletions(report)).toMatchObject([{ id: lost.id, history: 'ongoing' }]);
    expect(resolvedIds(report)).not.toContain(id);
  });

  test('that is enabled again resolves that finding', async () => {
    const { shop, section } = await blocking();
    section.rules[0] = { ...deny, disabled: true };
    const [{ id }] = deletions(await shop.check());
    section.rules[0] = deny;
    const report = await shop.check();
    expect([deletions(report), resolvedIds(report)]).toEqual([[], [id]]);
  });

  test('that is put back resolves that finding', async () => {
    const { shop, section } = await blocking();
    shop.estate.sections.pop();
    const [{ id }] = deletions(await shop.check());
    shop.estate.sections.push({ ...section, rules: [{ ...deny, id: 1061 }] });
    const report = await shop.check();
    expect([deletions(report), resolvedIds(report)]).toEqual([[], [id]]);
  });

  test('that is waived is still reported when it is deleted, and a waiver of that accepts it', async () => {
    const { shop, id } = await blocking();
    await shop.waive({ finding: id, expires: '2027-12-31' });
    shop.estate.sections.pop();
    const [deleted] = deletions(await shop.check());
    expect(deleted.waived).toBeUndefined();
    await shop.waive({ finding: deleted.id, expires: '2027-01-03' });
    await shop.check();
    expect(await shop.check()).toMatchObject({ status: 'clean' });
  });

  test('that is made again under another id and name is not deleted', async () => {
    const { shop, section } = await blocking();
    section.rules[0] = { ...deny, id: 1061, name: 'still-blocking' };
    expect(deletions(await shop.check())).toEqual([]);
  });

  test('that could not be read is not deleted, and is remembered', async () => {
    const { shop, section } = await blocking();
    shop.fault = ({ url }) => (url.pathname.endsWith('/globalroot-0/config') ? { status: 500 } : undefined);
    expect(deletions(await shop.check())).toEqual([]);
    shop.fault = undefined;
    section.rules.pop();
    expect(deletions(await shop.check())).toHaveLength(1);
  });

  test('that blocked nothing is mentioned once when it is deleted', async () => {
    const { shop, id } = await blocking({ ...deny, services: [SSH] });
    shop.estate.sections.pop();
    const report = await shop.check();
    expect(report.status).toBe('clean');
    expect(deletions(report)).toMatchObject([{ severity: 'info' }]);
    expect(resolvedIds(report)).not.toContain(id);
    expect(deletions(await shop.check())).toEqual([]);
  });
});

test('a damaged history is one problem, and hides no drift', async () => {
  const shop = await nightlyShop();
  await shop.check();
  await writeFile(join(shop.folder, 'reports/history.json'), '{');
  named(shop.estate.services, 'shop-postgres').ports = '22';
  expect(await shop.check()).toMatchObject({
    problems: [{ message: expect.stringContaining('is damaged') }],
    findings: [{ kind: 'changed' }],
  });
});

test('no credential or sensitive value is stored', async () => {
  const shop = await nightlyShop();
  const [description, address] = ['marker-description', '198.51.100.77'];
  const sensitive = (value) => [{ type: 'get_attr', value }];
  const [instance] = shop.resource('nsx_service', 'postgres').instances;
  instance.attributes = { ...instance.attributes_flat, description, partner: address };
  instance.sensitive_attributes = [sensitive('description'), sensitive('partner')];
  delete instance.attributes_flat;
  Object.assign(named(shop.estate.services, 'shop-postgres'), { description: `${description} 2`, ports: '22' });
  shop.estate.sections.push({
    id: 1010,
    name: 'Incident',
    rules: [{ id: 1060, name: description, action: 'deny', sources: [address] }],
  });
  await shop.check();
  shop.estate.sections.pop();
  const report = await shop.check();
  expect(report.problems).toEqual([]);
  expect(report.findings.find(({ kind }) => kind === 'missing').flows[0]).toMatchObject({
    effect: 'opened',
    certain: false,
  });

  const entries = await readdir(join(shop.folder, 'reports'), { recursive: true, withFileTypes: true });
  const paths = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
  const stored = await Promise.all(
    paths.map(async (path) => (path.endsWith('.gz') ? gunzipSync(await readFile(path)) : readFile(path))),
  );
  expect(stored.join()).toContain('shop-postgres');
  expect(stored.join()).not.toMatch(/marker-description|198\.51\.100\.77|word-of-the-auditor/);
});
