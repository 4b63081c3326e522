import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { FirewallEngine } from '../../lib/firewall/engine.ts';
import { parseHistory, parseReport } from '../../lib/history/formats.ts';
import { storedFirewall } from '../../lib/history/stored-firewall.ts';
import { openStore } from '../../lib/storage/open.ts';
import { named } from '../platforms/nsx-v/shop.ts';
import { serving } from '../support/check.ts';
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
