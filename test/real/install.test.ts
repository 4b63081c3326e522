import { existsSync } from 'node:fs';
import { appendFile, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { scenario } from '../platforms/nsx-v/scenario.ts';
import { driftIn, folderWith, serving, targetFor } from '../support/check.ts';
import { runProgram } from '../support/program.ts';
import { startMoto } from './support/moto.ts';
import { cdk, deploy, putObjects, putSecret } from './support/moto-stack.ts';
import { PROJECT } from './support/tools.ts';

const APP = `
import { App, Stack } from 'aws-cdk-lib';
import { Vpc } from 'aws-cdk-lib/aws-ec2';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Driftwall, type DriftwallProps } from 'driftwall/cdk';

const app = new App({ outdir: process.argv[2] });
const stack = new Stack(app, 'Mine');
const props: DriftwallProps = { config: 'stack.yaml', vpc: new Vpc(stack, 'Vpc') };
const drift = new Driftwall(stack, 'Drift', props);
drift.gate.grantInvoke(new Role(stack, 'Pipeline', { assumedBy: new AccountRootPrincipal() }));
app.synth();

// @ts-expect-error: without real types, any value would pass.
const wrong: DriftwallProps = { vpc: 'vpc-0a1b2c3d' };
`;

const TSCONFIG = {
  compilerOptions: { module: 'NodeNext', target: 'ES2022', strict: true, skipLibCheck: true, types: ['node'] },
  files: ['app.cts', 'app.mts'],
};

const STACK = stringify({
  targets: [
    {
      name: 'prod',
      kind: 'nsx-t',
      url: 'https://nsx.example.com',
      credentials: { secret: 'nsx' },
      states: 's3://tf-state/**',
    },
  ],
});

async function succeed(cwd, file, ...args) {
  const { code, stdout, stderr } = await runProgram(file, args, { cwd });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** A repository of the files as they are now, whether or not they are committed, and with nothing built. */
async function gitUrl() {
  const folder = await folderWith();
  const git = (...args) => succeed(PROJECT, 'git', `--git-dir=${folder}`, `--work-tree=${PROJECT}`, ...args);
  await succeed(folder, 'git', 'init', '--bare');
  await git('add', '--all');
  await git('-c', 'user.name=Test', '-c', 'user.email=test@example.com', 'commit', '--message', 'Test');
  return `git+${pathToFileURL(folder)}`;
}

async function tarball() {
  const folder = await folderWith();
  await succeed(PROJECT, 'npm', 'pack', '--pack-destination', folder);
  return join(folder, `driftwall-${manifest.version}.tgz`);
}

describe.each([
  ['npm pack', tarball],
  ['a git URL', gitUrl],
])('installed from %s', (_, source) => {
  it('runs without the CDK, and with it gives a typed construct to CommonJS and ES module apps', async () => {
    const { url } = await serving(scenario.start(true).simulator);
    const folder = await folderWith({
      'package.json': { private: true },
      'driftwall.yaml': stringify({ targets: [targetFor(scenario.kind, url, scenario.credentials)] }),
      'main.tfstate': scenario.state,
      'stack.yaml': STACK,
      'tsconfig.json': TSCONFIG,
    });
    const install = (...names) => succeed(folder, 'npm', 'install', '--no-audit', '--prefer-offline', ...names);
    const driftwall = join(folder, 'node_modules/.bin/driftwall');

    await install(await source());
    const installed = await readdir(join(folder, 'node_modules'));
    expect(installed.filter((name) => !name.startsWith('.'))).toEqual(['driftwall']);
    for (const file of ['docs/deploying.md', 'examples/kubernetes-rbac.yaml']) {
      expect(existsSync(join(folder, 'node_modules/driftwall', file))).toBe(true);
    }
    const withoutCdk = await runProgram(`${driftwall}-app`, [], { cwd: folder });
    expect(withoutCdk).toMatchObject({ code: 1, stderr: expect.stringMatching(/^Deploying needs the CDK/) });
    expect(driftIn(JSON.parse(await succeed(folder, driftwall, 'demo', '--format', 'json')))).not.toEqual([]);
    const env = { ...process.env, ...scenario.credentials };
    const checked = await runProgram(driftwall, ['check', '--format', 'json'], { cwd: folder, env });
    expect(checked.code).toBe(2);
    expect(driftIn(JSON.parse(checked.stdout))).not.toEqual([]);

    await install(
      ...['aws-cdk-lib', 'constructs', '@types/node'].map((name) => `${name}@${manifest.devDependencies[name]}`),
    );
    for (const file of TSCONFIG.files) await writeFile(join(folder, file), APP);
    await succeed(folder, join(PROJECT, 'node_modules/.bin/tsc'));
    for (const app of ['app.cjs', 'app.mjs']) {
      await succeed(folder, process.execPath, app, `${app}.out`);
      const { Resources } = JSON.parse(await readFile(join(folder, `${app}.out/Mine.template.json`), 'utf8'));
      const inVpc = Object.values(Resources).filter(({ Properties }) => Properties?.VpcConfig);
      expect(inVpc).toMatchObject([{ Properties: { Handler: 'scan.handler' } }]);
    }

    await writeFile(join(folder, 'stack.yaml'), `${STACK}shedule: {}\n`);
    const { stderr } = await runProgram(process.execPath, ['app.cjs', 'fault.out'], { cwd: folder });
    expect(stderr).toContain('shedule: unknown key');
    expect(stderr.length).toBeLessThan(3000);
  });
});

it("deploys from the user's own folder, and keeps the history when it is deployed again", async () => {
  const [moto, manager, slack] = [
    await startMoto(),
    await serving(scenario.start(true).simulator),
    await serving(() => ({})),
  ];
  onTestFinished(() => moto.close());
  await putObjects(moto, 'tf-state', { 'shop/terraform.tfstate': scenario.state });
  await putSecret(moto, 'driftwall/nsx-v', scenario.credentials);
  await putSecret(moto, 'slack', slack.url);
  const folder = await folderWith({ 'package.json': { private: true } });
  const configFile = join(folder, 'driftwall.yaml');
  const driftwall = (...args) =>
    runProgram(join(folder, 'node_modules/.bin/driftwall'), args, { cwd: folder, env: moto.env });
  const invoke = async () => JSON.parse((await driftwall('invoke', '--format', 'json')).stdout);
  const ages = (report) => driftIn(report).map(({ id, history, firstSeen }) => ({ id, history, firstSeen }));

  await succeed(folder, 'npm', 'install', '--no-audit', await tarball());
  expect(await driftwall('init', 's3://tf-state', '--url', manager.url)).toMatchObject({ code: 0 });
  const first = await deploy(moto, folder);
  expect(first.outputs).toEqual(['Gate', 'ReadersPolicy', 'Reports', 'StateReaders', 'Topic']);
  const report = await invoke();
  expect(report).toMatchObject({
    status: 'findings',
    warnings: [{ message: expect.stringContaining('Nobody hears') }],
  });
  const ongoing = ages(report).map((finding) => ({ ...finding, history: 'ongoing' }));
  expect(ongoing).not.toEqual([]);

  await appendFile(configFile, 'notify: { slack: { secret: slack } }\n');
  const second = await deploy(moto, folder);
  expect(second.bucket).toBe(first.bucket);
  expect((await driftwall('invoke')).stdout).toMatch(/\nTold slack\. Nobody is subscribed to topic \S+\n$/);
  expect(slack.requests.map(({ body }) => body)).toEqual([expect.stringContaining('office-to-db')]);
  expect(ages(await invoke())).toEqual(ongoing);

  expect(await cdk(moto, folder, 'destroy', '--force')).toMatchObject({ code: 0 });
  await appendFile(configFile, `reports: s3://${first.bucket}/reports/\n`);
  expect((await deploy(moto, folder)).bucket).not.toBe(first.bucket);
  const carried = await invoke();
  expect([ages(carried), carried.trend.length, slack.requests.length]).toEqual([ongoing, 4, 1]);

  await appendFile(configFile, 'shedule: {}\n');
  const { code, stderr } = await cdk(moto, folder, 'synth');
  expect([code, stderr.length < 1000]).toEqual([1, true]);
  expect(stderr).toMatch(/driftwall\.yaml:\d+: shedule: unknown key/);
});
