import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { scenario } from '../platforms/nsx-v/scenario.ts';
import { driftIn, folderWith, serving, targetFor } from '../support/check.ts';
import { runProgram } from '../support/program.ts';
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
    expect(existsSync(join(folder, 'node_modules/aws-cdk-lib'))).toBe(false);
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
  });
});
