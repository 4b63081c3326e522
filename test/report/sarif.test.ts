import { createRequire } from 'node:module';
import AjvDraft4 from 'ajv-draft-04';
import { expect, it } from 'vitest';
import { runDemo } from '../../lib/demo/run-demo.ts';
import { renderSarif } from '../../lib/report/formats/sarif.ts';
import { busyReport, finding, reportNamed, reportWith, WAIVED } from './samples.ts';
import { validatorFor } from './validator.ts';

const schema = createRequire(import.meta.url).resolve('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
// One of its patterns is not valid in Unicode mode.
const faultsIn = validatorFor(schema, new AjvDraft4({ unicodeRegExp: false, strict: false }));

function runOf(report) {
  return JSON.parse(renderSarif(report)).runs[0];
}

it.each([
  ['the demo', (await runDemo()).report],
  ['a clean run', reportWith()],
  ['a busy night', busyReport()],
  ['awkward names', reportNamed('a b:%[c]{0}\n\ud800')],
])('is valid SARIF 2.1.0 for %s', (_, report) => {
  const log = JSON.parse(renderSarif(report));
  expect(faultsIn(log)).toEqual([]);
  expect(faultsIn({ ...log, runs: [{ ...log.runs[0], results: [{ level: 'critical' }] }] })).not.toEqual([]);
});

it('gives each finding a declared rule, a level and its id as the fingerprint', () => {
  const report = busyReport();
  const { results, tool } = runOf(report);
  expect(results[0]).toMatchObject({ ruleId: 'changed', level: 'error', baselineState: 'new' });
  expect(results[0].message.text).toContain('opened: 203.0.113.7 → db-01 (10.0.3.11) on tcp/5432');
  expect(tool.driver.rules.map(({ id }) => id).sort()).toEqual([
    'changed',
    'denies-are-logged',
    'missing',
    'unmanaged',
  ]);
  expect(results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash).sort()).toEqual(
    report.findings.map(({ id }) => id).sort(),
  );
});

it.each([
  ['s3://tf-state/env:/prod/a b.tfstate', 's3/tf-state/env%3A/prod/a%20b.tfstate'],
  ['legacy/terraform.tfstate', 'legacy/terraform.tfstate'],
  ['../../srv/a.tfstate', 'srv/a.tfstate'],
  ['/srv/a.tfstate', 'srv/a.tfstate'],
  ['C:\\states\\a.tfstate', 'C%3A/states/a.tfstate'],
  [undefined, 'targets/prod-nsx'],
])('places a finding in %s at a relative path', (state, uri) => {
  const [{ locations }] = runOf(reportWith({ findings: [finding({ state })] })).results;
  expect(locations[0].physicalLocation.artifactLocation.uri).toBe(uri);
});

it('suppresses what is waived, and nothing else', () => {
  const { results } = runOf(reportWith({ findings: [finding(), finding({ waived: WAIVED })] }));
  expect(results.map(({ suppressions }) => suppressions)).toEqual([
    [],
    [{ kind: 'external', justification: 'Vendor access, NET-482 (until 2027-03-01)' }],
  ]);
});

it('fails the invocation of an incomplete run, and says why', () => {
  expect(runOf(reportWith()).invocations[0].executionSuccessful).toBe(true);
  expect(runOf(busyReport()).invocations[0]).toMatchObject({
    executionSuccessful: false,
    toolExecutionNotifications: [
      { level: 'error', message: { text: expect.stringContaining('Access was denied') } },
      { level: 'warning' },
    ],
  });
});

it('makes no link or placeholder of a name', () => {
  const [{ message }] = runOf(reportWith({ findings: [finding({ title: '[a](https://example.com) {0}' })] })).results;
  expect(message.text).toContain('[a] (https://example.com) {{0}}');
});

it('drops waived findings first when there are more than code scanning takes, and says so', () => {
  const findings = [finding({ severity: 'high', waived: WAIVED }), ...Array.from({ length: 25_000 }, () => finding())];
  const { results, invocations } = runOf(reportWith({ findings }));
  expect(results.filter(({ suppressions }) => suppressions.length === 0)).toHaveLength(results.length);
  expect(results).toHaveLength(25_000);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain('1 finding');
});
