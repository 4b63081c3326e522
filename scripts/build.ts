import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { bundleCommandLine, bundleConstruct, bundleFunctions, PROJECT } from './bundle.ts';

const dist = join(PROJECT, 'dist');

/** The construct's public types name only the CDK's own, so these two files are all that needs declaring. */
async function declareConstruct(outdir: string): Promise<void> {
  const tsc = join(PROJECT, 'node_modules', 'typescript', 'bin', 'tsc');
  const options = ['--ignoreConfig', '--noCheck', '--noResolve', '--declaration', '--emitDeclarationOnly'];
  const files = ['lib/cdk/index.ts', 'lib/cdk/driftwall.ts'];
  await promisify(execFile)(process.execPath, [tsc, ...options, '--outDir', outdir, ...files], { cwd: PROJECT });
}

await Promise.all([
  bundleCommandLine(join(dist, 'bin')),
  bundleFunctions(join(dist, 'functions')),
  bundleConstruct(join(dist, 'cdk')).then(() => declareConstruct(join(dist, 'cdk'))),
]);
