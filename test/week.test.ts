import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { night } from './history/runs.ts';
import { nightlyShop, OFFICE_TO_DB, story } from './history/shop.ts';
import { named } from './platforms/nsx-v/shop.ts';
import { serving } from './support/check.ts';

test('a week of nights tells each piece of news once', async () => {
  let isSlackUp = true;
  const slack = await serving(() => ({ status: isSlackUp ? 200 : 404 }));
  const webhook = await serving(() => ({ status: 204 }));
  const notify = { slack: { env: 'SLACK' }, webhook: { url: { env: 'WEBHOOK' }, signingKey: { env: 'KEY' } } };
  const shop = await nightlyShop({ notify }, { SLACK: slack.url, WEBHOOK: webhook.url, KEY: 'key' });
  const postgres = named(shop.estate.services, 'shop-postgres');

  /** The night's report, which must also be the stored one, and what each server received. */
  async function nextNight() {
    const report = await shop.check();
    expect(JSON.parse(await readFile(join(shop.folder, 'reports/latest.json'), 'utf8'))).toEqual(report);
    if (isSlackUp) expect(report.warnings).toEqual([]);
    const [toSlack, toWebhook] = [slack, webhook].map(({ requests }) =>
      requests.splice(0).map(({ body }) => JSON.parse(body)),
    );
    const texts = toSlack.map(({ blocks }) => blocks.map(({ text }) => text.text));
    expect(texts.map((text) => text.at(-1))).toEqual(
      texts.map(() => expect.stringContaining(`/runs/${report.run.id}/report.`)),
    );
    return {
      ...report,
      story: story(report),
      slack: texts.flatMap((text) => text.slice(0, -1).flatMap((block) => block.split('\n'))),
      webhook: toWebhook,
    };
  }
  const silence = { slack: [], webhook: [] };

  const monday = await nextNight();
  expect(monday).toMatchObject({ status: 'clean', story: [], ...silence });

  // Drift appears: a service is widened, and a rule is made by hand.
  postgres.ports = '22,5432';
  shop.estate.sections.push({ id: 1010, name: 'Troubleshooting', rules: [OFFICE_TO_DB] });
  const tuesday = await nextNight();
  const [rule, service] = ['unmanaged', 'changed'].map((kind) => tuesday.findings.find((each) => each.kind === kind));
  const ruleLine = `• [high] nsx-v: ${rule.title} (opened 10.9.0.1 → db-01 (10.20.3.11) on tcp/22, by rule office-to-db)`;
  expect(tuesday).toMatchObject({
    status: 'findings',
    story: [`new high: ${rule.title}`, `new high: ${service.title}`],
    slack: ['driftwall: 2 new; worst is high', '*New (2)*', ruleLine, expect.stringContaining(service.title)],
    webhook: [{ new: [{ id: rule.id }, { id: service.id }] }],
  });

  // An outage resolves nothing.
  shop.fault = () => ({ status: 500 });
  const wednesday = await nextNight();
  expect(wednesday).toMatchObject({
    status: 'incomplete',
    story: [],
    slack: [
      'driftwall: incomplete (1 problem)',
      '*Could not be read or stored (1)*',
      expect.stringContaining('answered 500'),
    ],
    webhook: [{ status: 'incomplete', problems: [{ target: 'nsx-v' }], resolved: [] }],
  });

  // Nothing is new after it. The rule is waived until Friday.
  shop.fault = undefined;
  await shop.waive({ finding: rule.id, digest: rule.digest, expires: '2027-01-05' });
  const thursday = await nextNight();
  const whileWaived = [`ongoing high waived: ${rule.title}`, `ongoing high: ${service.title}`];
  expect(thursday).toMatchObject({
    story: whileWaived,
    waivers: [{ status: 'expiring' }],
    slack: ['driftwall: waivers expire soon', '*Waivers that expire soon (1)*', '• 1 waiver on 2027-01-05'],
    webhook: [{ new: [], expiring: [{ day: '2027-01-05', waivers: 1 }] }],
  });

  const friday = await nextNight();
  expect(friday).toMatchObject({ status: 'findings', story: whileWaived, ...silence });

  // The waiver has expired, and Slack is down.
  isSlackUp = false;
  const saturday = await nextNight();
  expect(saturday).toMatchObject({
    story: [`ongoing high: ${rule.title}`, `ongoing high: ${service.title}`],
    waivers: [{ status: 'expired' }],
    warnings: [{ message: expect.stringContaining('notify.slack: it answered 404') }],
    webhook: [{ unwaived: [{ id: rule.id, firstSeen: night(2).toISOString() }] }],
  });

  // The service is fixed, and Slack catches up.
  isSlackUp = true;
  postgres.ports = '5432';
  const sunday = await nextNight();
  expect(sunday).toMatchObject({
    story: [`ongoing high: ${rule.title}`, `resolved: ${service.title}`],
    slack: [
      'driftwall: 1 no longer waived, 1 resolved; worst is high',
      ...['*No longer waived (1)*', ruleLine],
      ...['*Resolved (1)*', `• nsx-v: ${service.title}`],
      ...['*Earlier digests that did not arrive (1)*', expect.stringContaining('2027-01-06')],
    ],
    webhook: [{ unwaived: [], resolved: [{ id: service.id }], missed: [] }],
  });
  expect(sunday.trend.map(({ findings, problems }) => (problems ? 'unread' : findings.high))).toEqual([
    0,
    2,
    'unread',
    1,
    1,
    2,
    1,
  ]);
});
