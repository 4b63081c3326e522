import { stat } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { glob } from 'tinyglobby';
import { unique } from '../collections.ts';
import { readYamlFile, type YamlFile } from '../config/yaml-file.ts';
import { DriftwallError } from '../errors.ts';
import { compareText } from '../text.ts';
import { type PolicyFile, policyFileSchema } from './schema.ts';

export interface ReadPolicyFile extends YamlFile<PolicyFile> {
  /** Its path from the configuration's folder. */
  name: string;
}

async function filesAt(path: string): Promise<string[]> {
  if (!(await stat(path).catch(() => undefined))?.isDirectory()) return [path];
  const names = await glob('**/*.{yaml,yml}', { cwd: path, caseSensitiveMatch: false });
  if (names.length === 0) throw new DriftwallError(`The folder ${path} holds no policy file (.yaml or .yml).`);
  return names.sort(compareText).map((name) => join(path, name));
}

/** Each file once, however many of `paths` lead to it. */
export async function readPolicyFiles(paths: readonly string[], folder: string): Promise<ReadPolicyFile[]> {
  const found = await Promise.all(paths.map((path) => filesAt(resolve(folder, path))));
  const files: ReadPolicyFile[] = [];
  for (const path of unique(found.flat())) {
    files.push({ ...(await readYamlFile(path, policyFileSchema)), name: relative(folder, path) });
  }
  return files;
}
