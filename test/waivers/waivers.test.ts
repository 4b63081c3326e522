import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { openStore } from '../../lib/storage/open.ts';
import { loadWaivers } from '../../lib/waivers/load.ts';
import { waiverFor } from '../../lib/waivers/match.ts';
import { finding, night, project, result } from '../history/runs.ts';
import { folderWith } from '../support/check.ts';

const load = async (content) =>
  loadWaivers({ waivers: 'waivers.yaml', folder: await folderWith({ 'waivers.yaml': content }) }, openStore);
const terms = { reason: 'NET-482', expires: '2027-03-01' };
const fileOf = (...waivers) => stringify({ waivers: waivers.map((waiver) => ({ ...terms, ...waiver })) });
const expiring = (date) => `waivers:\n  - finding: aa\n    reason: Zoë asked\n    expires: ${date}\n`;

describe('the waivers file', () => {
  test.each([
    ...['2027-03-25', '"2027-03-25"', '2027/3/25', '2027.03.25', '20270325', '2027-03-25T00:00:00Z', '25/03/2027'],
    ...['3/25/2027', '25.3.2027', '25 March 2027', '25-MAR-2027', 'March 25th, 2027', 'mar 25 2027'],
  ])('reads the date %s', async (date) => {
    expect(await load(expiring(date))).toMatchObject([{ expires: '2027-03-25' }]);
  });

  const clean = expiring('2027-03-25');
  test.each([
    ['a BOM', `\ufeff${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['an id in capitals', clean.replace('aa', 'AA')],
  ])('reads the same with %s', async (_, content) => {
    expect(await load(content)).toEqual([{ finding: 'aa', reason: 'Zoë asked', expires: '2027-03-25', line: 2 }]);
  });

  test.each(['', '# none yet\n', 'waivers:\n', 'waivers: []\n', 'version: 1\n'])(
    'holds none as %j',
    async (content) => {
      expect(await load(content)).toEqual([]);
    },
  );

  test.each(['0012345678901234', '1234567890123456', '123456789e123456'])('keeps the id %s as text', async (id) => {
    expect(await load(clean.replace('aa', id))).toMatchObject([{ finding: id }]);
  });

  test.each([
    [
      expiring('01/03/2027'),
      ':4: waivers[0].expires: this could mean 2027-03-01 or 2027-01-03; write it as YYYY-MM-DD',
    ],
    [expiring('2027-02-30'), ':4: waivers[0].expires: expected a date written as YYYY-MM-DD'],
    [expiring('25/03/27'), 'expected a date written as YYYY-MM-DD'],
    [expiring('never'), 'expected a date written as YYYY-MM-DD'],
    [clean.replace('reason', 'reasons'), ':3: waivers[0].reasons: unknown key'],
    [clean.replace('Zoë asked', ''), ':3: waivers[0].reason: must not be empty'],
    [clean.replace('aa', ''), ':2: waivers[0].finding'],
    [fileOf({}), ':2: waivers[0]: this could waive every finding'],
    [fileOf({ address: '**' }), 'this could waive every finding'],
    [fileOf({ digest: 'ab12' }), 'this could waive every finding'],
    [`version: 2\n${clean}`, ':1: version: this driftwall reads format 1 only'],
    [`${clean}  - [`, 'waivers.yaml:5:'],
  ])('is refused, with its line, as %j', async (content, message) => {
    await expect(load(content)).rejects.toThrow(message);
  });

  test.each([
    ['absent', {}, 'There is no waivers file'],
    ['bad', { 'waivers.yaml': fileOf({ finding: 'aa' }, {}) }, 'waivers.yaml:5'],
  ])('waives nothing, and is a problem, when it is %s', async (_, files, message) => {
    const report = await (await project({ config: { waivers: 'waivers.yaml' }, files })).run([
      result('east', [finding('aa')]),
    ]);
    expect(report.problems).toEqual([{ message: expect.stringContaining(message) }]);
    expect(report.findings[0].waived).toBeUndefined();
  });
});

describe('a waiver', () => {
  const address = 'module.app["eu/west.1"].nsxt_policy_security_policy.this[0]';
  const changed = (...attributes) =>
    finding('aa', { address, changes: attributes.map((attribute) => ({ attribute })) });

  test.each([
    [{ finding: 'aa' }, true],
    [{ finding: 'ab' }, false],
    [{ finding: 'aa', digest: 'd1' }, true],
    [{ finding: 'aa', digest: 'd2' }, false],
    [{ target: 'east', kind: 'Changed' }, true],
    [{ target: 'east', kind: 'unmanaged' }, false],
    [{ check: 'deny-by-default' }, false],
    [{ state: '*.tfstate' }, true],
    [{ state: './a.tfstate' }, true],
    [{ address }, true],
    [{ address: 'module.{db,app}[*' }, true],
    [{ address: 'module.{db,web}[*' }, false],
    [{ address: '*.this[?]' }, true],
    [{ address: '*.this[??]' }, false],
    [{ address: 'module.app[*].*' }, true],
    [{ address: '*.this\\[0\\]' }, true],
    [{ address: '*.this[01]' }, false],
    [{ address: 'module.app' }, false],
    [{ address: 'moduleXapp*' }, false],
  ])('%j selects the finding: %s', async (selectors, isWaived) => {
    expect(!!waiverFor(changed('description'), await load(fileOf(selectors)), night(1))).toBe(isWaived);
  });

  test.each([
    [['description'], ['description'], true],
    [['description'], ['rule[2].description'], true],
    [['rule[*].logged'], ['rule[2].logged'], true],
    [['tags'], ['tags.owner', 'tags["a.b"]'], true],
    [['tag'], ['tags.owner'], false],
    [['description'], ['tags.description'], false],
    [['description'], ['rule[2].description', 'rule[2].action'], false],
    [['description', 'logged'], ['description', 'logged'], true],
    [['description'], [], false],
  ])('for the attributes %j waives changes to %j: %s', async (attributes, changes, isWaived) => {
    const waivers = await load(fileOf(...attributes.map((attribute) => ({ attribute }))));
    expect(!!waiverFor(changed(...changes), waivers, night(1))).toBe(isWaived);
  });

  test('lasts through its last day, and the longest of two counts', async () => {
    const waivers = await load(fileOf({ finding: 'aa', expires: '2027-02-01' }, { target: 'east' }));
    const on = (time) => waiverFor(changed(), waivers, new Date(time))?.expires;
    expect([on('2027-01-01'), on('2027-03-01T23:59:59Z'), on('2027-03-02')]).toEqual([
      '2027-03-01',
      '2027-03-01',
      undefined,
    ]);
  });
});

describe('notices', () => {
  const waivers = fileOf(
    { finding: 'a1', expires: '2026-12-31' },
    { finding: 'a2', expires: '2027-01-15' },
    { finding: 'a3', expires: '2027-01-16' },
    { finding: 'a4' },
    { finding: 'a5', target: 'east' },
  );
  const east = result(
    'east',
    ['a1', 'a2', 'a3'].map((id) => finding(id)),
  );
  const always = ['expired: finding a1', 'expiring: finding a2'];

  test.each([
    ['whole', [east, result('west')], {}, [...always, 'unused: finding a4', 'unused: finding a5, target east']],
    ['for one target', [east], { targets: ['east'] }, [...always, 'unused: finding a5, target east']],
    ['for one state', [east, result('west')], { states: ['a.tfstate'] }, always],
    ['incomplete', [{ ...east, problems: [{ target: 'east', message: 'Down.' }] }, result('west')], {}, always],
  ])('a run that is %s calls unused only what it could have seen', async (_, results, request, expected) => {
    const { run } = await project({
      names: ['east', 'west'],
      config: { waivers: 'w.yaml' },
      files: { 'w.yaml': waivers },
    });
    const report = await run(results, request);
    expect(report.waivers.map(({ status, selects }) => `${status}: ${selects}`)).toEqual(expected);
    expect(report.findings.map(({ waived }) => waived?.expires)).toEqual([undefined, '2027-01-15', '2027-01-16']);
  });
});
