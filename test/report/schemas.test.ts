import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { configSchema } from '../../lib/config/schema.ts';
import { runDemo } from '../../lib/demo/run-demo.ts';
import { render } from '../../lib/report/formats/index.ts';
import { PROJECT } from '../../scripts/bundle.ts';
import { check } from '../support/check.ts';
import { SCENARIOS } from '../support/scenarios.ts';
import { busyReport } from './samples.ts';
import { validatorFor } from './validator.ts';

const faultsIn = Object.fromEntries(
  ['config', 'policies', 'waivers', 'report'].map((name) => [
    name,
    validatorFor(join(PROJECT, `schemas/${name}.schema.json`)),
  ]),
);
const target = { name: 'nsx', kind: 'nsx-t', url: 'https://nsx.example.com', states: './main.tfstate' };

it.each([
  ['config', 'driftwall.yaml'],
  ['policies', 'examples/policies/*.yaml'],
  ['waivers', 'test/history/fixtures/*/waivers.yaml'],
  ['report', 'test/history/fixtures/*/runs/*/report.json'],
])('the %s schema accepts %s', (name, pattern) => {
  const files = globSync(pattern, { cwd: PROJECT, absolute: true });
  expect(files).not.toEqual([]);
  expect(files.flatMap((file) => faultsIn[name](parse(readFileSync(file, 'utf8'), { merge: true })))).toEqual([]);
});

it("accepts the demo's report, and one with a field from a later version", async () => {
  expect(faultsIn.report(JSON.parse(await render('json', await runDemo())))).toEqual([]);
  expect(faultsIn.report({ ...busyReport(), later: true })).toEqual([]);
});

it.each(SCENARIOS)(
  'accepts the report on a drifted $kind estate',
  async ({ start, kind, credentials, state, target }) => {
    const report = await check({ kind, credentials, state, target, simulator: start(true).simulator });
    expect(report.findings).not.toEqual([]);
    expect(faultsIn.report(JSON.parse(JSON.stringify(report)))).toEqual([]);
  },
);

it.each([
  { tls: { fingerprint: Array(32).fill('ab').join(':') } },
  { states: ['s3://bucket/**', { uri: 's3://other/**', exclude: '**/sandbox/**' }] },
])('accepts a target with %j, as driftwall does', (fields) => {
  const config = { targets: [{ ...target, ...fields }] };
  expect(configSchema.safeParse(config).success).toBe(true);
  expect(faultsIn.config(config)).toEqual([]);
});

it.each([
  ['config', 'additionalProperties', { targets: [target], report: './reports' }],
  ['config', 'enum', { targets: [{ ...target, kind: 'nsx' }] }],
  ['config', 'required', { targets: [{ ...target, url: undefined }] }],
  ['policies', 'required', { checks: [{ id: 'a', on: 'firewall-rule' }] }],
  ['policies', 'enum', { flows: [{ id: 'a', from: 'any', to: 'any', service: 'any', expect: 'block' }] }],
  ['waivers', 'required', { waivers: [{ check: 'dead-rule', reason: 'Migration' }] }],
  ['report', 'enum', { ...busyReport(), status: 'fine' }],
])('the %s schema refuses a file that breaks "%s" (%#)', (name, keyword, document) => {
  expect(faultsIn[name](document)[0]).toMatchObject({ keyword });
});
