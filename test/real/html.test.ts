import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { runDemo } from '../../lib/demo/run-demo.ts';
import { renderHtml } from '../../lib/report/formats/html/index.ts';
import { checkOldEstate } from '../report/old-estate.ts';
import {
  busyReport,
  finding,
  largeReport,
  PUBLISHED,
  reportNamed,
  reportWith,
  WAIVED,
  WAY_IN,
} from '../report/samples.ts';
import { folderWith } from '../support/check.ts';

// Debian's: apt-get install chromium. Its sandbox does not start as root.
const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', chromiumSandbox: process.getuid() !== 0 });
afterAll(() => browser.close());

const busy = busyReport();

/** Opens the report from a file. The test fails if the page asks for anything else, or logs an error. */
async function open(report, { hash = '', ...options } = {}) {
  const file = join(await folderWith(), 'report.html');
  await writeFile(file, renderHtml(report));
  const url = pathToFileURL(file).href;
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  const [requests, errors] = [[], []];
  page.on('request', (request) => requests.push(request.url()));
  page.on('console', (message) => errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  onTestFinished(async () => {
    await page.close();
    expect({ requests: [...new Set(requests)], errors }).toEqual({ requests: [url], errors: [] });
  });
  await page.goto(url + hash);
  return page;
}

function shown(page, selector) {
  return page.$$eval(selector, (all) =>
    all.filter((one) => one.checkVisibility()).map((one) => one.firstChild?.textContent.trim()),
  );
}

function titles(page) {
  return shown(page, '.finding .title');
}

function focused(page) {
  return page.evaluate(() => document.activeElement.textContent);
}

/** The least contrast between any of these texts and the card that they stand on, as WCAG measures it. */
function leastContrast(page, selector) {
  return page.$$eval(selector, (all) => {
    const luminance = (colour) =>
      colour
        .match(/\d+/g)
        .slice(0, 3)
        .reduce((sum, part, at) => sum + [0.2126, 0.7152, 0.0722][at] * ((part / 255 + 0.055) / 1.055) ** 2.4, 0.05);
    const card = luminance(getComputedStyle(document.querySelector('.list')).backgroundColor);
    const inks = all.map((one) => luminance(getComputedStyle(one).color));
    return Math.min(...inks.map((ink) => Math.max(ink / card, card / ink)));
  });
}

it("shows the demo's worst finding unfolded, and its flows as a picture", async () => {
  const { report } = await runDemo();
  const page = await open(report);
  expect((await titles(page)).sort()).toEqual(report.findings.map(({ title }) => title).sort());
  expect(await shown(page, '.fix')).toHaveLength(1);
  expect(await shown(page, 'ins')).toEqual(['ANY']);
  expect(await shown(page, '.path small')).toEqual(['Outside', 'NAT', 'Firewall', 'To']);
  expect(await page.locator('#outside').innerText()).toMatch(/198.51.100.25.*tcp\/5432.*db-01/s);
  expect(await shown(page, '.node text')).toEqual(expect.arrayContaining(['outside', 'db']));
});

it('has no search and no empty sections for a clean run', async () => {
  const page = await open(reportWith());
  expect(await shown(page, 'h1, h2, input')).toEqual(['Nothing to act on', 'Need attention', 'Coverage']);
});

it('has the verdict, what could not be read and the trend on the first screen', async () => {
  const page = await open(busy, { viewport: { width: 1280, height: 720 } });
  for (const selector of ['h1', '#problems', '.trend']) {
    const { y, height } = await page.locator(selector).boundingBox();
    expect(y + height).toBeLessThan(720);
  }
  expect(await page.locator('.trend g').count()).toBe(20);
  expect(await page.locator('.trend .unread').count()).toBe(2);
});

it.each([
  [{ search: 'TCP/3389' }, ['Rule temp-rdp in helpdesk is not in Terraform']],
  [{ search: 'admin shop.tfstate' }, ['Rule api-to-db now allows any source']],
  [{ search: 'promisc' }, ['Port group dmz is promiscuous']],
  [{ editor: 'admin' }, ['Rule api-to-db now allows any source']],
  [{ policy: 'partners' }, ['Rule vendor in partners is not in Terraform']],
  [{ check: 'denies-are-logged' }, ['A deny is not logged']],
  [{ search: 'no such thing' }, []],
  [{ severity: 'low' }, ['A deny is not logged']],
  [{ kind: 'missing', severity: 'medium' }, ['Rule invoices is missing']],
  [{ target: 'prod-vc' }, ['Port group dmz is promiscuous']],
  [{ status: 'altered' }, ['Policy billing is missing']],
  [{ status: 'waived', search: 'net-482' }, ['Rule vendor in partners is not in Terraform']],
])('narrows the findings by %j', async ({ search = '', ...menus }, expected) => {
  const page = await open(busy);
  await page.getByRole('searchbox').fill(search);
  for (const [name, value] of Object.entries(menus)) await page.getByLabel(`Filter by ${name}`).selectOption(value);
  expect(await titles(page)).toEqual(expected);
  expect(await page.getByRole('status').textContent()).toContain(`${expected.length} of 8 findings match `);
  expect(await page.locator('#problems').isVisible()).toBe(true);
});

it('works by keyboard alone', async () => {
  const page = await open(busy, { permissions: ['clipboard-read', 'clipboard-write'] });
  const { keyboard } = page;
  await keyboard.type('/');
  await keyboard.type('tcp/3389\n');
  expect(await titles(page)).toHaveLength(1);
  expect(await focused(page)).toContain('1 of 2 unmanaged rules in helpdesk');
  await keyboard.press('Tab');
  expect(await focused(page)).toContain('Rule temp-rdp');
  expect(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle)).toBe('solid');
  for (const key of ['Enter', 'Tab', 'Enter']) await keyboard.press(key);
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toBe('terraform plan -target=\'module.db.rule["a"]\'');
  for (const key of ['/', 'Escape']) await keyboard.press(key);
  expect(await titles(page)).toHaveLength(8);
});

it('follows an arrow of the picture to its finding, even one that a filter hides', async () => {
  const page = await open(busy);
  for (const _ of ['a new hash', 'the same hash']) {
    await page.getByLabel('Filter by severity').selectOption('low');
    await page.locator('.flow-map a', { hasText: 'tcp/3389' }).locator('text').click();
    await expect.poll(() => focused(page)).toContain('Rule temp-rdp');
    expect(await titles(page)).toHaveLength(8);
  }
});

it('unfolds and folds everything', async () => {
  const page = await open(busy);
  await page.getByRole('button', { name: 'Expand all' }).click();
  expect(await shown(page, '.fix')).toHaveLength(8);
  await page.getByRole('button', { name: 'Collapse all' }).click();
  expect(await shown(page, '.fix')).toHaveLength(0);
});

it.each([
  ['light', 'rgb(247, 247, 245)'],
  ['dark', 'rgb(18, 20, 23)'],
])('is legible in %s', async (colorScheme, background) => {
  const page = await open(busy, { colorScheme });
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(background);
  expect(await leastContrast(page, 'h1, .title, small, dt, .tiles b, .mark, td a')).toBeGreaterThan(4.5);
});

it.each([
  ['a busy night', busy],
  ['a path', reportWith({ findings: [finding({ flows: [PUBLISHED] })], exposure: [WAY_IN] })],
  ['long names', reportNamed('x'.repeat(300))],
])('fits the width of a phone with %s', async (_, report) => {
  const page = await open(report, { viewport: { width: 360, height: 740 } });
  await page.getByRole('button', { name: 'Expand all' }).click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

it.each([true, false])('prints everything, dark on light, with scripts on: %s', async (javaScriptEnabled) => {
  const page = await open(largeReport(120), { javaScriptEnabled, colorScheme: 'dark' });
  await page.emulateMedia({ media: 'print' });
  expect(await shown(page, '.fix')).toHaveLength(120);
  expect(await shown(page, 'button, input, select')).toEqual([]);
  expect(await page.evaluate(() => getComputedStyle(document.body).color)).toBe('rgb(27, 31, 36)');
});

it('leaves the page as it was after printing', async () => {
  const page = await open(busy);
  await page.pdf();
  expect(await shown(page, '.fix')).toHaveLength(1);
});

it('can be read with scripts off, and shows no control that would not work', async () => {
  const page = await open(busy, { javaScriptEnabled: false });
  expect(await shown(page, 'h1')).toEqual(['Not everything could be checked']);
  expect(await titles(page)).toHaveLength(8);
  expect(await shown(page, 'button, input, select')).toEqual([]);
  await page.locator('summary').getByText('Port group dmz').click();
  expect(await shown(page, '.fix')).toHaveLength(2);
});

it.each(['"><img src=x onerror=console.error(1)>', '</title></script><script>console.error(1)</script><!--'])(
  'shows the name %s as text',
  async (name) => {
    const page = await open(reportNamed(name));
    await page.getByRole('searchbox').fill(name);
    expect(await titles(page)).toEqual([name, name, name]);
    expect(await page.locator('body img, body script, [onerror]').count()).toBe(0);
  },
);

it('lays out a page of 10,000 findings at a time, and searches and links to them all', async () => {
  const report = largeReport(10_000);
  const last = report.findings.at(-1);
  const page = await open(report, { hash: `#finding-${last.id}` });
  expect(await focused(page)).toContain(last.title);
  expect((await titles(page)).length).toBeLessThan(110);

  await page.locator('input').fill('rule-9998-x');
  expect(await titles(page)).toEqual(['Rule rule-9998-x has changed']);
  await page.locator('input').fill('"has changed" critical');
  expect(await page.locator('#matches').textContent()).toMatch(/^1,000 of 10,000 findings match/);
  expect(await titles(page)).toHaveLength(50);
  await page.locator('.more:visible').click();
  const more = await titles(page);
  expect(more).toHaveLength(100);
  expect(await focused(page)).toContain(more[50]);
});

describe('with 1,200 hand-made rules', () => {
  const checked = [];
  const openOld = async (options) => {
    checked[0] ??= (await checkOldEstate({ policies: 20, rulesInEach: 60 })).report;
    return open(checked[0], options);
  };
  const headings = (page) => page.locator('.group:not(.out) > details > summary').allInnerTexts();
  const matches = async (page) => Number.parseInt((await page.getByRole('status').textContent()).replace(',', ''), 10);

  it('finds phrases and whole values, and headings count what is left', async () => {
    const page = await openOld();
    const closed = await page.locator('.group > details:not([open])').count();
    for (const search of ['helpdesk legacy 7', 'HelpDesk "legacy 7"', '“legacy 7” helpdesk']) {
      await page.getByRole('searchbox').fill(search);
      expect(await matches(page)).toBe(20);
      expect(await headings(page)).toEqual([expect.stringMatching(/20 of 60 unmanaged rules in legacy 7 on/)]);
    }
    await page.getByRole('searchbox').fill('172.18.0.1');
    expect((await titles(page)).filter((title) => title.startsWith('Rule'))).toEqual([
      'Rule r-0-0 in legacy 0 is not in Terraform',
    ]);
    for (const text of await page.locator('.finding:not(.out)').allTextContents())
      expect(text).toMatch(/172\.18\.0\.1\b/);
    await page.getByRole('searchbox').fill('');
    expect(await page.locator('.group > details:not([open])').count()).toBe(closed);
    expect((await headings(page)).join()).not.toContain(' of 60 unmanaged');
  });

  it('keeps its filters through a reload, a link to a section and printing', async () => {
    const page = await openOld();
    await page.getByLabel('Filter by editor').selectOption('helpdesk');
    await page.getByLabel('Filter by policy').selectOption('legacy 7');
    await page.getByRole('link', { name: 'Coverage' }).click();
    await page.reload();
    expect(await page.getByLabel('Filter by policy').inputValue()).toBe('legacy 7');
    await page.emulateMedia({ media: 'print' });
    expect(await shown(page, '.fix')).toHaveLength(20);
    expect(await shown(page, '#matches')).toEqual([
      expect.stringContaining('match policy legacy 7 and editor helpdesk'),
    ]);
  });

  it('reaches any group in a few keys', async () => {
    const page = await openOld();
    for (const key of ['Tab', 'Enter', 'ArrowDown']) await page.keyboard.press(key);
    expect(await focused(page)).toContain('Rule web-to-db in payments');
    const entries = await page.locator('#findings > .list > li').count();
    expect(await page.locator('#findings > .more:visible').count()).toBe(0);
    for (let step = 2; step < entries; step++) await page.keyboard.press('ArrowDown');
    expect(await focused(page)).toBe(
      await page.locator('#findings > .list > li > details > summary').last().textContent(),
    );
  });

  it('has one total on its first screen, and each cause leads to its findings', async () => {
    const page = await openOld();
    const numbers = async (selector) =>
      (await shown(page, selector)).map((text) => Number.parseInt(text.replace(',', ''), 10));
    const [[total], tiles, causes] = await Promise.all(['h1', '.tiles b', '.causes li > b'].map(numbers));
    expect([tiles, causes].map((parts) => parts.reduce((sum, part) => sum + part))).toEqual([total, total]);
    const cause = page.locator('.causes li', { hasText: 'Firewall rules that are not in Terraform' }).first();
    await cause.getByRole('link').click();
    expect(await matches(page)).toBe(Number((await cause.locator('b').textContent()).replace(',', '')));
    await page.goBack();
    await expect.poll(() => page.getByRole('status').textContent()).toBe('');
  });
});

it('filters by team, also from a link that names a team with no findings', async () => {
  const findings = [finding({ title: 'a', teams: ['shop', 'data'] }), finding({ title: 'b' })];
  const page = await open(reportWith({ findings }), { hash: '#findings?team=crm' });
  expect(await page.getByRole('status').textContent()).toBe('0 of 2 findings match team crm.');
  await page.getByLabel('Filter by team').selectOption('data');
  expect(await titles(page)).toEqual(['a']);
  await page.getByRole('link', { name: 'no team' }).click();
  expect(await titles(page)).toEqual(['b']);
});

it("copies a finding's link, without the filters", async () => {
  const page = await open(busy, {
    hash: '#findings?severity=critical',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  await page.getByRole('link', { name: 'Copy link' }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(new RegExp(`^file:.*report.html#finding-${busy.findings[0].id}$`));
});

it.each([
  [busy, '0123456789abcdef', 'was resolved in this run: Rule old-ftp is not in Terraform'],
  [busy, 'feed', 'is not in this report. This run did not cover everything, so it may still be open.'],
  [reportWith(), 'feed', 'is not in this report. It was resolved before this run'],
])('says what became of a finding that a link names (%#)', async (report, id, words) => {
  const page = await open(report, { hash: `#finding-${id}` });
  expect(await page.getByRole('alert').innerText()).toContain(`Finding ${id} ${words}`);
});

it('leads from a failed control, and from a waiver, to all of its findings', async () => {
  const some = (count, fields) => Array.from({ length: count }, () => finding(fields));
  const [failing, waived, lapsed] = [some(13), some(7, { waived: WAIVED }), some(4)];
  const idsOf = (findings) => findings.map(({ id }) => id);
  const page = await open(
    reportWith({
      findings: [...failing, ...waived, ...lapsed],
      controls: [
        { target: 'nsx', pack: 'stig', id: 'V-1', title: 'Denies log', status: 'failed', findings: idsOf(failing) },
      ],
      waivers: [
        {
          status: 'expired',
          line: 4,
          selects: 'check a',
          findings: idsOf(lapsed),
          reason: 'Old',
          expires: '2027-01-01',
        },
      ],
    }),
  );
  expect(await page.locator('#controls').innerText()).toContain(failing[0].title);
  for (const findings of [failing, waived, lapsed]) {
    await page.getByRole('link', { name: `Show all ${findings.length} findings` }).click();
    expect(await titles(page)).toEqual(findings.map(({ title }) => title));
  }
});

it("draws a finding's path, and leads from a way in to the finding about its rule", async () => {
  const about = finding({ flows: [PUBLISHED], object: { type: 'firewall-rule', ...WAY_IN.rules[0] } });
  const page = await open(reportWith({ findings: [finding({ severity: 'high' }), about], exposure: [WAY_IN] }));
  await page.locator('#outside').getByRole('link', { name: 'api-to-db' }).click();
  expect(await shown(page, '.path b')).toEqual([
    '203.0.113.7',
    'publish-db',
    'edge',
    'distributed firewall',
    'db-01 (10.0.3.11)',
  ]);
});
