import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FirewallEngine } from '../../lib/firewall/engine.ts';
import { changesBetweenRecords } from '../../lib/history/estate-diff.ts';
import { parseHistory, parseReport } from '../../lib/history/formats.ts';
import { storedEstate } from '../../lib/history/stored-estate.ts';
import { storedFirewall } from '../../lib/history/stored-firewall.ts';
import { loadPlatform } from '../../lib/platforms/index.ts';
import { openStore } from '../../lib/storage/open.ts';
import { named } from '../platforms/nsx-v/shop.ts';
import { serving } from '../support/check.ts';
import { gatewayEstate, refresh, widenGroups } from './gateway-estate.ts';
import { DOMAIN, nightly, open } from './nightly-nsx.ts';
import { oldEstate } from './old-estate.ts';
import { night } from './runs.ts';
import { nightlyShop, OFFICE_TO_DB } from './shop.ts';

describe('format 1', () => {
  const folder = join(import.meta.dirname, 'fixtures/format-1');

  test.each([
    ['history.json', parseHistory],
    ['runs/night-2/report.json', parseReport],
  ])('%s opens whole', async (file, parse) => {
    const bytes = await readFile(join(folder, file));
    const { formatVersion: _, ...content } = JSON.parse(bytes.toString());
    expect(parse(bytes, file)).toMatchObject(content);
  });

  test('a firewall still decides traffic', async () => {
    const model = await storedFirewall(await openStore('.', folder), 'night-2', 'nsx-v');
    const engine = new FirewallEngine(model, { internal: ['10.0.0.0/8'] });
    const { flows } = engine.effectOf({ removed: [named(model, 'office-to-db')], added: [] });
    expect(flows[0]).toMatchObject({ effect: 'opened', to: { name: 'db-01' }, service: 'tcp/22' });
  });

  test('the next night carries on from the history and the waivers, with the same ids and digests', async () => {
    const slack = await serving(() => ({}));
    const shop = await nightlyShop(
      { waivers: 'reports/waivers.yaml', notify: { slack: { env: 'SLACK' } } },
      { SLACK: slack.url },
    );
    await cp(folder, join(shop.folder, 'reports'), { recursive: true });
    shop.estate.sections.push({ id: 1010, name: 'Legacy', rules: [OFFICE_TO_DB] });
    named(shop.estate.services, 'shop-postgres').ports = '22,5432';
    shop.resource('nsx_service', 'postgres').instances[0].attributes_flat.ports = '22,5432';

    const before = JSON.parse(await readFile(join(folder, 'runs/night-2/report.json'), 'utf8'));
    expect(await shop.check({ id: 'night-3', now: night(3) })).toMatchObject({
      findings: before.findings.map(({ id, firstSeen, waived }) => ({
        id,
        firstSeen,
        history: 'ongoing',
        ...(waived && { waived }),
      })),
      resolved: [],
      problems: [],
      trend: [...before.trend, { run: 'night-3' }],
    });
    expect(slack.requests.map(({ body }) => body)).toEqual([
      expect.stringContaining('Hand-made deny block-attacker was deleted'),
    ]);
  });
});

describe('an NSX-T estate that format 1 baselined', () => {
  const folder = join(import.meta.dirname, 'fixtures/format-1-nsx-t');

  async function upgraded(config) {
    const estate = oldEstate();
    const world = await nightly(estate, { config: { waivers: 'reports/waivers.yaml', ...config } });
    await cp(folder, join(world.folder, 'reports'), { recursive: true });
    return { estate, world };
  }

  test('is quiet after the upgrade, and after a VM is built', async () => {
    const { estate, world } = await upgraded();
    for (const name of ['new-01', 'new-02']) {
      const report = await world.check();
      expect(open(report).map(({ title }) => title)).toEqual([]);
      expect(report).toMatchObject({ status: 'clean', resolved: [], waivers: [] });
      expect(report.findings.filter(({ history, waived }) => history !== 'ongoing' || !waived)).toEqual([]);
      estate.vm(name, `10.0.9.${name.at(-1)}`);
    }
  });

  test('is waived without the history too', async () => {
    const { world } = await upgraded({ reports: undefined });
    expect(await world.check()).toMatchObject({ status: 'clean', waivers: [] });
  });

  test('is news when a baselined rule is then edited, or another VM is tagged', async () => {
    const { estate, world } = await upgraded();
    await world.check();
    estate.edit(`${DOMAIN}/security-policies/legacy/rules/ssh-to-db`, { services: ['ANY'] });
    estate.vm('stray-03', '10.0.8.3').tags = [{ scope: 'tier', tag: 'web' }];
    const names = open(await world.check()).map(({ object }) => object.name);
    expect(names).toEqual(expect.arrayContaining(['ssh-to-db', 'web']));
  });
});

describe('format 2', () => {
  const folder = join(import.meta.dirname, 'fixtures/format-2');
  const internal = ['10.0.0.0/8'];

  test('the history opens whole', async () => {
    const bytes = await readFile(join(folder, 'history.json'));
    const { formatVersion: _, ...content } = JSON.parse(bytes.toString());
    expect(parseHistory(bytes, 'history.json')).toMatchObject(content);
  });

  test('a firewall still follows a packet through NAT', async () => {
    const model = await storedFirewall(await openStore('.', folder), 'night-3', 'nsx-t');
    const { flows } = new FirewallEngine(model, { internal }).effectOf({ removed: [named(model, 'www')], added: [] });
    expect(flows[0]).toMatchObject({ effect: 'opened', via: '198.51.100.10', to: { name: 'web-01' } });
  });

  test('two estates are still compared', async () => {
    const store = await openStore('.', folder);
    const [first, last] = await Promise.all(['night-1', 'night-3'].map((run) => storedEstate(store, run, 'nsx-t')));
    const platform = await loadPlatform('nsx-t');
    const changes = changesBetweenRecords(first, last, { target: 'nsx-t', platform, internal });
    expect(changes.map(({ severity, object }) => `${severity} ${object.name}`).sort()).toEqual([
      'high office',
      'high partners',
    ]);
  });

  test('the next night still holds the edit and the refreshed drift, and the baseline', async () => {
    const estate = gatewayEstate();
    const world = await nightly(estate, { config: { waivers: 'reports/waivers.yaml' } });
    await cp(folder, join(world.folder, 'reports'), { recursive: true });
    widenGroups(estate);
    refresh(world);
    const report = await world.check({ id: 'night-4', now: night(4) });
    expect(report).toMatchObject({ problems: [], resolved: [] });
    expect(
      open(report)
        .map(({ history, object }) => `${history} ${object.name}`)
        .sort(),
    ).toEqual(['ongoing office', 'ongoing partners']);
  });
});
