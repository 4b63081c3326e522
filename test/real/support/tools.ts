import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

export const PROJECT = resolve(import.meta.dirname, '../../..');
export const TOOLS = join(PROJECT, '.tools');

/** Installs programs from conda-forge, unless they are there already, and returns the folder that holds them. */
export async function condaTool(name, packages) {
  const prefix = join(TOOLS, name);
  const receipt = join(prefix, 'installed.txt');
  const wanted = packages.join('\n');
  if (!existsSync(receipt) || (await readFile(receipt, 'utf8')) !== wanted) {
    await rm(prefix, { recursive: true, force: true });
    await promisify(execFile)('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', ...packages]);
    await writeFile(receipt, wanted);
  }
  return join(prefix, 'bin');
}
