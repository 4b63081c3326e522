import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { runDemo } from '../../lib/demo/run-demo.ts';
import { renderHtml } from '../../lib/report/formats/html/index.ts';
import { busyReport, largeReport, reportNamed, reportWith } from '../report/samples.ts';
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
    expect({ requests, errors }).toEqual({ requests: [url], errors: [] });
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
  expect(await titles(page)).toEqual(report.findings.map(({ title }) => title));
  expect(await shown(page, 'ins')).toEqual(['ANY']);
  expect(await shown(page, '.node text')).toEqual(expect.arrayContaining(['outside', 'db']));
});

it('has no search and no empty sections for a clean run', async () => {
  const page = await open(reportWith());
  expect(await shown(page, 'h1, h2, input')).toEqual(['Nothing to act on', 'Open findings', 'Coverage']);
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
  expect(await page.getByRole('status').textContent()).toBe(`${expected.length} of 8 findings match.`);
  expect(await page.locator('#problems').isVisible()).toBe(true);
});

it('works by keyboard alone', async () => {
  const page = await open(busy, { permissions: ['clipboard-read', 'clipboard-write'] });
  const { keyboard } = page;
  await keyboard.type('/');
  await keyboard.type('tcp/3389\n');
  expect(await titles(page)).toHaveLength(1);
  // Four menus, "Expand all" and the policy's heading come first.
  for (let step = 0; step < 7; step++) await keyboard.press('Tab');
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
  ['long names', reportNamed('x'.repeat(300))],
])('fits the width of a phone with %s', async (_, report) => {
  const page = await open(report, { viewport: { width: 360, height: 740 } });
  await page.getByRole('button', { name: 'Expand all' }).click();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});

it.each([true, false])('prints everything, dark on light, with scripts on: %s', async (javaScriptEnabled) => {
  const page = await open(largeReport(120), { javaScriptEnabled, colorScheme: 'dark' });
  if (javaScriptEnabled) await page.getByRole('searchbox').fill('rule-7-x');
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
  await page.getByText('Port group dmz').click();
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
  await page.locator('input').fill('has changed');
  expect(await page.locator('#matches').textContent()).toBe('5,000 of 10,000 findings match.');
  expect(await titles(page)).toHaveLength(50);
  await page.locator('#findings > .more').click();
  const more = await titles(page);
  expect(more).toHaveLength(100);
  expect(await focused(page)).toContain(more[50]);
});
