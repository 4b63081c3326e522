import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DriftwallError } from '../errors.ts';

/** The built functions. This file runs from `lib/cdk` in a clone and from `dist/cdk` once built: equally deep. */
export function functionsFolder(): string {
  const folder = join(import.meta.dirname, '..', '..', 'dist', 'functions');
  if (existsSync(folder)) return folder;
  throw new DriftwallError(`driftwall is not built: there is no ${folder}. Run "npm run build".`);
}
