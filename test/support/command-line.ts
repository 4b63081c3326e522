import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { bundleCommandLine } from '../../scripts/bundle.ts';
import { runProgram } from './program.ts';

/** Builds the command line as it ships, and returns a function that runs it as a process of its own. */
export async function builtCommandLine() {
  const folder = await mkdtemp(join(tmpdir(), 'driftwall-build-'));
  afterAll(() => rm(folder, { recursive: true, force: true }));
  await bundleCommandLine(folder);
  await writeFile(join(folder, 'package.json'), '{ "type": "module" }');
  return (args, { cwd = folder, env = {} } = {}) =>
    runProgram(process.execPath, [join(folder, 'driftwall.js'), ...args], { cwd, env: { ...process.env, ...env } });
}
