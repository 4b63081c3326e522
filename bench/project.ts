import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { simulateNsx } from '../lib/demo/nsx-simulator.ts';
import { serve } from '../lib/demo/serve.ts';
import { PROJECT } from '../scripts/bundle.ts';
import type { Shaped } from './estates/shapes.ts';
import { measureNode, type Usage } from './measure.ts';

export interface Project {
  folder: string;
  /** Runs the built command line there, on the estate as it is now. */
  run(...args: string[]): Promise<Usage>;
}

/** A user's folder for one NSX-T estate, with its manager served on loopback. */
export async function inProject<T>(
  { estate, states = estate.states(), config, files }: Shaped,
  work: (project: Project) => Promise<T>,
): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'driftwall-bench-'));
  let manager = simulateNsx(estate.manager);
  const served = await serve((request) => manager.simulator(request));
  const env = { username: 'username', password: 'password' };
  const target = {
    name: 'nsx',
    kind: 'nsx-t',
    url: served.url,
    credentials: { env },
    states: ['./*.tfstate'],
    timeout: 600,
  };
  const yaml = { 'driftwall.yaml': { targets: [target], ...config }, ...files };
  for (const [name, content] of Object.entries(yaml)) await writeFile(join(folder, name), stringify(content));
  for (const [index, state] of states.entries())
    await writeFile(join(folder, `${index}.tfstate`), JSON.stringify(state));
  const run = (...args: string[]): Promise<Usage> => {
    manager = simulateNsx(estate.manager);
    return measureNode([join(PROJECT, 'dist/bin/driftwall.js'), ...args], {
      cwd: folder,
      env: estate.manager.credentials,
    });
  };
  return work({ folder, run }).finally(() =>
    Promise.all([served.close(), rm(folder, { recursive: true, force: true })]),
  );
}
