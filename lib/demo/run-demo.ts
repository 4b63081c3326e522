import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configSchema } from '../config/schema.ts';
import type { RunResult } from '../findings/schema.ts';
import { runCheck } from '../run/run-check.ts';
import { realWorld } from '../run/world.ts';
import { demoEstate } from './estate.ts';
import { simulateNsx } from './nsx-simulator.ts';
import { serve } from './serve.ts';

const STATE = 'shop.tfstate';

/** Checks the built-in estate as any other: from a state file, and over HTTP, here on loopback. */
export async function runDemo(): Promise<RunResult> {
  const startedAt = new Date();
  const estate = demoEstate(startedAt);
  const { username, password } = estate.manager.credentials;
  const folder = await mkdtemp(join(tmpdir(), 'driftwall-demo-'));
  try {
    await writeFile(join(folder, STATE), JSON.stringify(estate.states()[0]));
    const { url, close } = await serve(simulateNsx(estate.manager).simulator);
    return await runCheck({
      config: { ...configSchema.parse({ targets: [{ name: 'demo-nsx', kind: 'nsx-t', url, states: STATE }] }), folder },
      request: { id: 'demo', startedAt: startedAt.toISOString() },
      ...realWorld({ NSXT_USERNAME: username, NSXT_PASSWORD: password }),
    }).finally(close);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
