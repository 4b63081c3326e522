import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { bundleCommandLine } from '../../scripts/bundle.ts';

/** Builds the command line as it ships, and returns a function that runs it as a process of its own. */
export async function builtCommandLine() {
  const folder = await mkdtemp(join(tmpdir(), 'driftwall-build-'));
  afterAll(() => rm(folder, { recursive: true, force: true }));
  await bundleCommandLine(folder);
  await writeFile(join(folder, 'package.json'), '{ "type": "module" }');
  return (args, { cwd = folder, env = {} } = {}) =>
    new Promise((resolve) => {
      const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
      execFile(process.execPath, [join(folder, 'driftwall.js'), ...args], options, (error, stdout, stderr) =>
        resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
    });
}
