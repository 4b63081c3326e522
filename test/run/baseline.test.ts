import { execFile } from 'node:child_process';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { loadConfig } from '../../lib/config/load.ts';
import { writeBaseline } from '../../lib/run/baseline.ts';
import { realWorld } from '../../lib/run/world.ts';
import { night } from '../history/runs.ts';
import { nightlyShop, OFFICE_TO_DB } from '../history/shop.ts';
import { named, SSH } from '../platforms/nsx-v/shop.ts';
import { CREDENTIALS } from '../platforms/nsx-v/simulator.ts';
import { serving } from '../support/check.ts';
import { fakeS3 } from '../support/fake-s3.ts';

const FROM_OUTSIDE = { ...OFFICE_TO_DB, id: 1051, name: 'world-to-db', sources: ['192.0.2.0/24'] };

async function dayOne(config = {}, rules = [OFFICE_TO_DB]) {
  const shop = await nightlyShop(config);
  shop.estate.sections.push({ id: 1010, name: 'Legacy', rules: structuredClone(rules) });
  const file = join(shop.folder, 'waivers.yaml');
  async function baseline(options = {}, environment = {}) {
    const request = { id: 'baseline', startedAt: night(1).toISOString() };
    const loaded = await loadConfig(join(shop.folder, 'driftwall.yaml'));
    return writeBaseline(
      { config: loaded, request, ...realWorld({ ...CREDENTIALS, ...environment }), now: () => night(1) },
      options,
    );
  }
  return { shop, file, baseline, text: () => readFile(file, 'utf8') };
}

const unwaived = ({ findings }) => findings.filter(({ waived }) => !waived).map(({ object }) => object.name);

test('the command creates the file, and leaves critical findings out unless asked', async () => {
  const { shop, file } = await dayOne({}, [OFFICE_TO_DB, FROM_OUTSIDE]);
  await rm(file);
  const command = [
    '--import',
    'tsx',
    'bin/driftwall.ts',
    'baseline',
    '--config',
    join(shop.folder, 'driftwall.yaml'),
    '--expires',
    '31 Dec 2099',
  ];
  const run = (...more) =>
    promisify(execFile)(process.execPath, [...command, ...more], { env: { ...process.env, ...CREDENTIALS } });
  expect((await run()).stdout).toMatch(
    /^Added \d waivers? to .*waivers.yaml, lasting until 2099-12-31.\nLeft out 1 critical finding.*\n.*world-to-db/,
  );
  expect(unwaived(await shop.check())).toEqual(['world-to-db']);
  await run('--include-critical');
  expect(await shop.check()).toMatchObject({ status: 'clean', waivers: [] });
});

test('a critical finding stays critical when a rule that it hides is waived', async () => {
  const { shop, baseline } = await dayOne({}, [FROM_OUTSIDE, { ...FROM_OUTSIDE, id: 1052, name: 'twin' }]);
  const { leftOut } = await baseline();
  expect((await shop.check()).findings.filter(({ waived }) => !waived)).toMatchObject([
    { id: leftOut[0].id, severity: 'critical' },
  ]);
  await baseline({ includeCritical: true });
  expect(await shop.check()).toMatchObject({ status: 'clean', waivers: [] });
});

test('it waives what only the history shows', async () => {
  const { shop, baseline } = await dayOne({}, []);
  named(shop.estate.services, 'shop-postgres').ports = '22,5432';
  await shop.check();
  shop.resource('nsx_service', 'postgres').instances[0].attributes_flat.ports = '22,5432';
  expect(unwaived(await shop.check())).toContain('shop-postgres');
  await baseline();
  expect(unwaived(await shop.check())).toEqual([]);
});

test('it stores nothing and notifies nobody', async () => {
  const slack = await serving(() => ({}));
  const { shop, baseline } = await dayOne({ notify: { slack: { env: 'SLACK' } } });
  expect(await baseline({}, { SLACK: slack.url })).toMatchObject({ expires: '2027-04-01' });
  expect([await readdir(shop.folder), slack.requests]).toEqual([
    ['driftwall.yaml', 'main.tfstate', 'waivers.yaml'],
    [],
  ]);
});

test.each([
  ['the rule', ({ sections }) => (sections[0].rules[0].sources = ['10.9.0.0/16'])],
  ['a service that it names', ({ services }) => (services.find(({ id }) => id === SSH).ports = '22,3389')],
  ['a group that it names', ({ groups }) => (named(groups, 'shop-db').members = ['vm-140'])],
])('a later edit to %s is news', async (_, edit) => {
  const { shop, baseline } = await dayOne();
  await baseline();
  expect(unwaived(await shop.check())).toEqual([]);
  edit(shop.estate);
  expect(unwaived(await shop.check())).toContain('office-to-db');
});

test.each([
  [
    'a list',
    '# Ask NetSec first\nwaivers:\n  # Zoë asked\n  - finding: 0012e456 # the old one\n    reason: Vendor\n    expires: 2027-03-01\n',
  ],
  [
    'CRLF',
    '# Ask NetSec first\r\nwaivers:\r\n  - finding: 0012e456\r\n    reason: Vendor\r\n    expires: 2027-03-01\r\n',
  ],
  ['comments alone', '# Ask NetSec first\n'],
  ['an empty key', '# Ask NetSec first\nwaivers:\n  # none yet\n'],
  ['an empty list', '# Ask NetSec first\nwaivers: [] # none yet\n'],
])('it keeps what a file with %s holds, and adds nothing twice', async (_, content) => {
  const { shop, file, baseline, text } = await dayOne();
  await writeFile(file, content);
  await baseline({ reason: 'Day one: "legacy" #1' });
  const written = await text();
  for (const kept of content.match(/#.*\r?\n|finding: \w+/g)) expect(written).toContain(kept);
  expect((await baseline()).added).toEqual([]);
  expect(await text()).toBe(written);
  expect((await shop.check()).findings[0].waived).toMatchObject({
    reason: 'Day one: "legacy" #1',
    expires: '2027-04-01',
  });
});

test("a rule's name cannot add a waiver", async () => {
  const { shop, baseline } = await dayOne({}, [
    { ...OFFICE_TO_DB, name: 'x\n  - {target: nsx-v, reason: r, expires: 2099-01-01}\n#' },
    FROM_OUTSIDE,
  ]);
  await baseline();
  expect(unwaived(await shop.check())).toEqual(['world-to-db']);
});

test('it waives thousands of findings, in S3', async () => {
  await fakeS3({ buckets: ['drift'] });
  const rules = Array.from({ length: 2000 }, (_, index) => ({
    ...OFFICE_TO_DB,
    id: 10_000 + index,
    name: `legacy-${index}`,
    sources: [`10.9.${index >> 8}.${index & 255}`],
  }));
  const { shop, baseline } = await dayOne({ waivers: 's3://drift/waivers.yaml' }, rules);
  expect((await baseline()).added.length).toBeGreaterThanOrEqual(2000);
  expect(await shop.check()).toMatchObject({ status: 'clean', waivers: [] });
});

test.each([
  ['the run is incomplete', { fault: () => ({ status: 500 }) }, 'the run was incomplete'],
  ['the file is bad', { content: 'waivers: 3\n' }, 'waivers.yaml:1'],
  ['no file is configured', { config: { waivers: undefined } }, 'Add "waivers: ./waivers.yaml"'],
  ['the expiry is ambiguous', { options: { expires: '01/03/2027' } }, 'write it as YYYY-MM-DD'],
  ['the expiry has passed', { options: { expires: '2020-01-01' } }, 'has passed'],
])('it writes nothing when %s', async (_, { config, fault, options, content = '# mine\n' }, message) => {
  const { shop, file, baseline, text } = await dayOne(config);
  shop.fault = fault;
  await writeFile(file, content);
  await expect(baseline(options)).rejects.toThrow(message);
  expect(await text()).toBe(content);
});
