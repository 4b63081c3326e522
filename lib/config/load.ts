import { dirname, resolve } from 'node:path';
import { DriftwallError } from '../errors.ts';
import { listSome } from '../text.ts';
import { type Config, configSchema, type Target } from './schema.ts';
import { readYamlFile } from './yaml-file.ts';

export const DEFAULT_CONFIG_FILE = 'driftwall.yaml';

export async function loadConfig(file: string): Promise<Config> {
  const { value } = await readYamlFile(file, configSchema);
  return { ...value, folder: dirname(resolve(file)) };
}

export function targetNamed({ targets }: Config, name: string): Target {
  const target = targets.find((candidate) => candidate.name === name);
  if (target) return target;
  const names = targets.map((candidate) => candidate.name);
  throw new DriftwallError(`No target is named ${name}. The configuration has ${listSome(names, 10)}.`);
}
