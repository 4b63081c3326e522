import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { SCRIPT, STYLE } from '../../lib/report/formats/html/assets.ts';
import { differenceTable } from '../../lib/report/formats/html/difference.ts';
import { renderHtml } from '../../lib/report/formats/html/index.ts';
import { folderWith } from '../support/check.ts';
import { builtCommandLine } from '../support/command-line.ts';
import { busyReport, finding, flow, reportNamed, reportWith, unmanagedRule, WAIVED } from './samples.ts';

const driftwall = await builtCommandLine();

function captured(text, pattern) {
  return [...text.matchAll(pattern)].map(([, part]) => part.trim());
}

function titlesIn(findings) {
  return captured(
    renderHtml(reportWith({ findings })),
    /class="title">(?:<span class="size">)?([^<]*(?:(?<=\d)<\/span>[^<]*)?)/g,
  ).map((title) => title.replace('</span>', ''));
}

it.each([
  ['Nothing to act on', {}],
  ['Nothing to act on', { findings: [finding({ waived: WAIVED }), finding({ severity: 'info' })] }],
  ['1 finding needs attention', { findings: [finding()] }],
  [
    '2 findings need attention; 1 of them opened traffic',
    { findings: [finding(), finding({ flows: [flow('a', 'b', 'tcp/1')] })] },
  ],
  ['Not everything could be checked', { problems: [{ message: 'Refused' }] }],
])('leads with "%s" (%#)', (headline, fields) => {
  expect(captured(renderHtml(reportWith(fields)), /<h1>(.*?)</g)).toEqual([headline]);
});

it.each([
  [[{ high: 2 }, { critical: 1 }], 'Worse than the last run (2027-01-01 00:00 UTC): 1 more critical and 2 fewer high.'],
  [[{ high: 2 }, { high: 1, low: 9 }], 'Better than the last run (2027-01-01 00:00 UTC): 1 fewer high and 9 more low.'],
  [[{ high: 2 }, { high: 2, info: 9 }], 'As many findings of each severity as in the last run (2027-01-01 00:00 UTC).'],
  [
    [{ critical: 2 }, { problems: 1 }],
    'Not known to be better than the last run (2027-01-01 00:00 UTC), which had 2 critical.',
  ],
  [
    [{ high: 2 }, { problems: 1 }, { high: 1 }],
    'Better than the last complete run (2027-01-01 00:00 UTC): 1 fewer high.',
  ],
  [[{ high: 2 }], 'There is no earlier complete run to compare with.'],
])('says how the run compares with the last (%#)', (nights, text) => {
  const trend = nights.map(({ problems = 0, ...counts }, night) => ({
    run: `${night}`,
    at: `2027-01-0${night + 1}T00:00:00Z`,
    problems,
    findings: { critical: 0, high: 0, medium: 0, low: 0, info: 0, ...counts },
  }));
  const { run: id, problems } = trend.at(-1);
  const page = renderHtml(reportWith({ trend, run: { id }, problems: Array(problems).fill({ message: 'Refused' }) }));
  expect(captured(page, /class="since"><span[^>]*>(.*?)</g)).toEqual([text]);
});

it('does not call a run better when a finding as bad as those that went is new', () => {
  const { trend, run } = busyReport();
  const [before, now] = [3, 1].map((critical, at) => ({ ...trend[at], findings: { ...trend[0].findings, critical } }));
  const findings = [finding({ severity: 'critical', history: 'new' })];
  const page = renderHtml(reportWith({ trend: [before, { ...now, run: run.id }], findings }));
  expect(page).toMatch(/Both better and worse than the last run.*2 fewer critical.*1 new \(1 critical\)/);
});

it('gives the counts of an incomplete run as the least that there are', () => {
  const page = renderHtml(reportWith({ findings: [finding()], problems: [{ message: 'Refused' }] }));
  expect(captured(page, /<b>([^<]*)<\/b> (?:critical|high|medium|low)/g)).toEqual(['?', '?', '1+', '?']);
  expect(page).toContain('only what this run could see');
});

it('says that a narrowed run is narrowed', () => {
  expect(renderHtml(reportWith({ run: { narrowedTo: { targets: ['east'] } } }))).toContain('narrowed to east');
});

it('does not count unmanaged objects as none on a target that was not all read', () => {
  expect(captured(renderHtml(busyReport()), /data-label="Unmanaged">(.*?)</g)).toEqual(['3', 'unknown']);
});

it("groups a policy's unmanaged rules where the worst of them stands", () => {
  const rule = (name, policy, severity, fields) => unmanagedRule(name, policy, 1, { title: name, severity, ...fields });
  expect(
    titlesIn([
      rule('a', 'shop', 'high'),
      finding({ title: 'b' }),
      rule('c', 'shop', 'info'),
      rule('d', 'shop', 'info', { target: 'other' }),
      rule('e', 'shop', 'critical', { waived: WAIVED }),
    ]),
  ).toEqual(['2 unmanaged rules in shop on prod-nsx', 'a', 'c', 'b', 'd', 'e']);
});

it('puts consequences under their first cause, and loses none whose cause is absent, waived or circular', () => {
  const one = (id, cause, fields) => finding({ id, title: id, cause, ...fields });
  expect(
    titlesIn([
      one('c', 'b', { severity: 'high' }),
      one('absent', 'z'),
      one('a'),
      one('b', 'a'),
      one('x', 'y'),
      one('y', 'x'),
      one('w', undefined, { waived: WAIVED }),
      one('v', 'w'),
    ]),
  ).toEqual(['a', '2 findings follow from: a', 'c', 'b', 'absent', 'x', 'y', 'v', 'w']);
});

it('draws only the flows that unwaived findings opened', () => {
  const findings = [
    finding({
      flows: [flow('a', 'b', 'tcp/1'), flow('a', 'b', 'tcp/2'), flow('a', 'c', 'tcp/3', { effect: 'closed' })],
    }),
    finding({ flows: [flow('a', 'd', 'tcp/4')], waived: WAIVED }),
  ];
  expect(captured(renderHtml(reportWith({ findings })), /<a href="#finding-[^>]*><title>(.*?)</g)).toEqual([
    'a to b on tcp/1 and tcp/2 (prod-nsx, medium)',
  ]);
});

const MANY = Array.from({ length: 500 }, (_, port) => port);

it.each([
  ['DROP', 'ALLOW', ['DROP'], ['ALLOW']],
  ['10.0.1.0/24', '10.0.1.0/8', ['24'], ['8']],
  ['web', 'web web', [], ['web']],
  [true, false, ['true'], ['false']],
  [null, 'a', ['(none)'], ['a']],
  [['a', 'b'], ['b', 'c'], ['a'], ['c']],
  [
    ['a', 'b', 'c'],
    ['a', 'c', 'b'],
    ['b', 'c'],
    ['c', 'b'],
  ],
  [['a'], [], ['a'], ['[]']],
  [{ port: 1, name: 'a' }, { port: 2, name: 'a' }, ['1'], ['2']],
  [[{ ports: ['tcp/8443'] }], [{ ports: ['tcp/22'] }], ['8443'], ['22']],
  [MANY, [...MANY, 999], [], ['999']],
])('picks out the difference (%#)', (expected, actual, lost, gained) => {
  const { source } = differenceTable([{ attribute: 'a', expected, actual }]);
  expect([captured(source, /<del>(.*?)</g), captured(source, /<ins>(.*?)</g)]).toEqual([lost, gained]);
  expect(source.length).toBeLessThan(600);
});

it('has the same tags whatever the names are', () => {
  const tagsWith = (name) => captured(renderHtml(reportNamed(name)), /<(\/?\w+)/g);
  expect(tagsWith('"><img src=x></script></title>')).toEqual(tagsWith('name'));
});

it('comes whole from the built command line', async () => {
  const cwd = await folderWith();
  const { code, stdout } = await driftwall(['demo', '--format', 'rules'], { cwd });
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('temp-rdp') });
  const page = await readFile(join(cwd, 'driftwall-demo.html'), 'utf8');
  expect(page).toContain(`<style>${STYLE}</style><script>${SCRIPT}</script>`);
});
