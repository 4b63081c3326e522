import { lstat, mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { DriftwallError, errorCode } from '../errors.ts';

export async function isThere(path: string): Promise<boolean> {
  return (await lstat(path).catch(() => undefined)) !== undefined;
}

export async function writeNew(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') throw alreadyThere(file);
    throw new DriftwallError(`Could not write ${file} (${errorCode(error)}). Check the path and its permissions.`);
  }
}

export function alreadyThere(file: string): DriftwallError {
  return new DriftwallError(`${file} exists already, and is left as it is. Name another file with --config.`);
}
