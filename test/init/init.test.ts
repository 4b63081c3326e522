import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createServer } from 'node:tls';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { loadConfig } from '../../lib/config/load.ts';
import { initialise } from '../../lib/init/init.ts';
import { LOCK, resource, stateOf } from '../state/support.ts';
import { certificateFor } from '../support/certificate.ts';
import { folderWith } from '../support/check.ts';
import { fakeS3 } from '../support/fake-s3.ts';

const run = promisify(execFile);
const nsx = stateOf([resource('nsx_service'), resource('aws_vpc')]);
const aliased = stateOf([resource('nsx_service'), resource('nsx_service', { name: 'b', alias: 'dr' })]);

/** Runs init on `files`. With `answers`, a person is at the terminal. */
async function init({ files = { 'main.tfstate': nsx }, places, answers, environment = {}, ...options } = {}) {
  const folder = await folderWith(files);
  const file = join(folder, 'driftwall.yaml');
  const said = [];
  const dialogue = { say: (line) => said.push(line), ask: answers && (async () => answers.shift()) };
  const error = await initialise(places ?? [folder], { config: file, ...options }, environment, dialogue).catch(
    (thrown) => thrown,
  );
  const text = existsSync(file) ? await readFile(file, 'utf8') : undefined;
  return {
    error: error?.message,
    said: said.join('\n'),
    text,
    cdk: () => readFile(join(folder, 'cdk.json'), 'utf8').then(JSON.parse),
    targets: error ? undefined : (await loadConfig(file)).targets,
  };
}

/** A manager with a self-signed certificate, which records all that it is sent. */
async function manager() {
  const { key, cert, fingerprint } = await certificateFor('nsx.test');
  const received = [];
  const server = createServer({ key, cert }, (socket) =>
    socket.on('data', (data) => received.push(data)).on('error', () => {}),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return {
    url: `https://127.0.0.1:${server.address().port}`,
    fingerprint,
    pin: fingerprint.replaceAll(':', ''),
    received,
  };
}

test('names the schema for editors only where the package is installed', async () => {
  const schema = './node_modules/driftwall/schemas/config.schema.json';
  const { text } = await init({ files: { 'main.tfstate': nsx, [schema]: {} } });
  expect(text.split('\n')[0]).toBe(`# yaml-language-server: $schema=${schema}`);
  expect((await init()).text).not.toContain('$schema');
});

describe('cdk.json', () => {
  const installed = { 'main.tfstate': nsx, 'node_modules/driftwall/package.json': {} };

  test('is written, and installs the CDK at the first deploy only where that is missing', async () => {
    const { cdk, said } = await init({ files: installed });
    expect(await cdk()).toMatchObject({
      app: 'npx --no driftwall-app',
      build: expect.stringContaining('aws-cdk-lib@'),
    });
    expect(said).toMatch(/secret driftwall\/nsx-v.*move the states to S3.*npx cdk deploy/is);
    const withCdk = await init({ files: { ...installed, 'node_modules/aws-cdk-lib/package.json': {} } });
    expect(await withCdk.cdk()).not.toHaveProperty('build');
  });

  test("is left alone when it is another app's", async () => {
    const { cdk, said } = await init({ files: { ...installed, 'cdk.json': { app: 'mine' } } });
    expect([await cdk(), said]).toEqual([{ app: 'mine' }, expect.stringContaining('driftwall/cdk')]);
  });
});

describe('targets', () => {
  test('one is written for each platform that the states manage', async () => {
    const { targets, said } = await init({
      files: {
        'net/terraform.tfstate': nsx,
        'apps/terraform.tfstate': stateOf([
          resource('kubernetes_service', { alias: 'only' }),
          resource('vcd_vapp', { attributes: { org: 'acme' } }),
          resource('vra_project', { mode: 'data' }),
        ]),
        Makefile: 'all:',
      },
    });
    const states = [{ uri: './**/*.tfstate' }];
    expect(targets).toEqual([
      { name: 'nsx-v', kind: 'nsx-v', url: 'https://nsx-v.example.invalid', states },
      { name: 'vcd', kind: 'vcd', url: 'https://vcd.example.invalid', org: 'acme', states },
      { name: 'kubernetes', kind: 'kubernetes', url: 'https://kubernetes.example.invalid', states },
    ]);
    expect(said).toContain('nsx-v: fill in "url"');
    expect(said).not.toContain('could not be read');
  });

  test('each alias gets its own, with its own credentials', async () => {
    const environment = { NSXSERVER: 'http://127.0.0.1:1/' };
    const { targets } = await init({
      files: { 'a.tfstate': aliased },
      environment,
      url: ['nsx.dr=http://127.0.0.1:2'],
    });
    expect(targets).toMatchObject([
      { name: 'nsx-v', provider: 'nsx', url: 'http://127.0.0.1:1' },
      {
        name: 'nsx-v-dr',
        provider: 'nsx.dr',
        url: 'http://127.0.0.1:2',
        credentials: { env: { password: 'NSXPASSWORD_DR' } },
      },
    ]);
  });

  test('aliases of one manager share one', async () => {
    const answers = ['ftp://nonsense', 'http://127.0.0.1:1', 'http://127.0.0.1:1'];
    const { targets, said } = await init({ files: { 'a.tfstate': aliased }, answers });
    expect(said).toContain("no manager's URL");
    expect(targets).toEqual([
      { name: 'nsx-v', kind: 'nsx-v', url: 'http://127.0.0.1:1', states: [{ uri: './**/*.tfstate' }] },
    ]);
  });

  test('text from a state stays text', async () => {
    const hostile = 'x"\n  url: https://evil.test # \x1b[2J\u2028\u0085*a';
    const resources = [
      resource('vcd_vapp', { attributes: { org: 'acme' } }),
      ...[hostile, `${hostile}2`].map((org) => resource('vcd_vapp', { alias: hostile, attributes: { org } })),
    ];
    const { targets, said, text } = await init({ files: { 'a.tfstate': stateOf(resources), 'b\x1b.tfstate': 'oops' } });
    expect(targets[1]).toMatchObject({
      provider: `vcd.${hostile}`,
      org: hostile,
      url: expect.stringMatching(/\.invalid$/),
    });
    expect(said + text).not.toMatch(/[^\n -~]/);
  });
});

describe('in a bucket', () => {
  test.each([
    ['s3://b', 's3://b/**'],
    ['s3://b/net', 's3://b/net/**/*.tfstate'],
    ['S3://b/net/', 's3://b/net/**/*.tfstate'],
    ['s3://b/net/a.tfstate', 's3://b/net/a.tfstate'],
    ['s3://b/apps/web', 's3://b/apps/web'],
    ['s3://b/*/web', 's3://b/*/web'],
  ])('%s is written as %s', async (place, uri) => {
    await fakeS3({ objects: { 'b/net/a.tfstate': nsx, 'b/apps/web': nsx } });
    const { targets } = await init({ places: [place], region: 'eu-west-2' });
    expect(targets[0].states).toEqual([{ uri, region: 'eu-west-2' }]);
  });

  test('a state that cannot be read is named', async () => {
    await fakeS3({ objects: { 'b/a.tfstate': nsx, 'b/b.tfstate.tflock': LOCK } });
    expect((await init({ places: ['s3://b'] })).said).toContain('s3://b/b.tfstate: The state is locked');
  });
});

describe('a certificate that nobody trusts', () => {
  test.each([
    ['a yes', ['Yes'], true],
    ['Enter', [''], false],
    ['no terminal', undefined, false],
  ])('is shown, and pinned or not after %s', async (_, answers, isPinned) => {
    const { url, fingerprint, pin, received } = await manager();
    const environment = { NSXUSERNAME: 'admin', NSXPASSWORD: 'marker-secret' };
    const { targets, said, text } = await init({ url: [`NSX-V=${url}`], answers, environment });
    expect(said).toContain(fingerprint);
    expect(targets[0].tls).toEqual(isPinned ? { fingerprint: pin } : undefined);
    expect(received).toEqual([]);
    expect(said + text).not.toContain('marker');
  });

  test('is pinned when the flag gives its fingerprint', async () => {
    const { url, pin } = await manager();
    const { targets } = await init({ url: [url], fingerprint: [`nsx-v=${pin.toLowerCase()}`] });
    expect(targets[0].tls).toEqual({ fingerprint: pin });
  });

  test('stops everything when the flag gives another', async () => {
    const { url } = await manager();
    const result = await init({ url: [url], fingerprint: ['AB'.repeat(32)] });
    expect(result).toMatchObject({ error: expect.stringContaining('not the fingerprint'), text: undefined });
  });
});

test('a manager that does not shake hands is still written down', async () => {
  const url = (await fakeS3()).url.replace('http:', 'https:');
  const { targets, said } = await init({ url: [url] });
  expect(targets[0].url).toBe(url);
  expect(said).toContain('Could not see the certificate');
});

test.each([
  ['the file exists', { files: { 'a.tfstate': nsx, 'driftwall.yaml': 'mine' } }, /exists already/, 'mine'],
  ['there is no state', { files: {} }, /No state was read/],
  ['no state is ours', { files: { 'a.tfstate': stateOf([resource('aws_vpc')]) } }, /no resource of these providers/],
  ['a flag names no target', { url: ['vsphere=https://127.0.0.1'] }, /targets found are nsx-v/],
  ['a URL is plain HTTP', { url: ['nsx-v=http://nsx.invalid'] }, /use https/],
  ['a fingerprint is too short', { fingerprint: ['AB:CD'] }, /64 hexadecimal/],
])('nothing is written when %s', async (_, options, cause, text = undefined) => {
  expect(await init(options)).toMatchObject({ error: expect.stringMatching(cause), text });
});

test('the command looks in the current folder, and needs no terminal', async () => {
  const cwd = await folderWith({ 'terraform.tfstate': nsx });
  const project = resolve(import.meta.dirname, '../..');
  const command = [join(project, 'bin/driftwall.ts'), 'init', '--url', 'nsx-v=http://127.0.0.1:1'];
  const { stdout } = await run(join(project, 'node_modules/.bin/tsx'), command, { cwd });
  expect(stdout).toContain('Wrote driftwall.yaml');
  expect((await loadConfig(join(cwd, 'driftwall.yaml'))).targets).toMatchObject([{ url: 'http://127.0.0.1:1' }]);
});
