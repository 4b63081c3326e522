import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { runDemo } from '../../lib/demo/run-demo.ts';
import { folderWith } from '../support/check.ts';

test('the demo finds a fault of each kind, and first a flow opened from outside through NAT', async () => {
  const { report } = await runDemo();
  expect(report).toMatchObject({ status: 'findings', problems: [], warnings: [], unchecked: [] });
  expect(new Set(report.findings.map(({ kind }) => kind))).toEqual(
    new Set(['changed', 'missing', 'unmanaged', 'policy']),
  );
  expect(report.findings[0].severity).toBe('critical');
  expect(report.findings[0].flows[0]).toMatchObject({
    effect: 'opened',
    between: { from: 'outside' },
    to: { name: 'db-01' },
    service: 'tcp/5432',
    via: '198.51.100.25',
    path: [
      { kind: 'nat', hop: 'db-migration', note: 'bypasses the firewall of perimeter' },
      { kind: 'distributed', verdict: 'allow', ruleName: 'api-to-db' },
    ],
  });
  expect(report.exposure.map(({ address, services }) => `${address} ${services}`)).toEqual([
    '198.51.100.10 tcp/443',
    '198.51.100.25 tcp/5432',
    '10.20.1.11-10.20.1.12 tcp/443',
  ]);
});

test('the command exits 0, writes the web page, and neither shows nor leaves a temporary folder', async () => {
  const [cwd, temporary] = [await folderWith(), await folderWith()];
  const command = [
    '--import',
    pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href,
    resolve(import.meta.dirname, '../../bin/driftwall.ts'),
  ];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [...command, 'demo', '--format', 'json'], {
    cwd,
    env: { ...process.env, TMPDIR: temporary, TSX_DISABLE_CACHE: '1' },
  });
  expect(JSON.parse(stdout).findings[0].state).toBe('shop.tfstate');
  expect(stdout + stderr).not.toContain(temporary);
  expect((await readdir(temporary)).filter((name) => name.startsWith('driftwall'))).toEqual([]);
  expect(stderr).toContain('./driftwall-demo.html');
  expect(await readFile(join(cwd, 'driftwall-demo.html'), 'utf8')).toContain('api-to-db');
});
