import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../../lib/config/load.ts';
import { serve } from '../../lib/demo/serve.ts';
import { runCheck } from '../../lib/run/run-check.ts';
import { realWorld } from '../../lib/run/world.ts';

/** Reference material that may sit beside the project. Tests that need it are skipped without it. */
export const SHARED = resolve(import.meta.dirname, '../../../shared');
export const hasShared = existsSync(SHARED);

/** A folder that holds `files` until the test ends. Values other than text and bytes are written as JSON. */
export async function folderWith(files = {}) {
  const folder = await mkdtemp(join(tmpdir(), 'driftwall '));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    await writeFile(join(folder, name), isRaw ? content : JSON.stringify(content));
  }
  return folder;
}

/** Serves a simulator until the test ends. */
export async function serving(simulator) {
  const served = await serve(simulator);
  onTestFinished(served.close);
  return served;
}

/** A target named after its kind, whose credentials come from variables named after their fields. */
export function targetFor(kind, url, credentials, extra = {}) {
  const env = Object.fromEntries(Object.keys(credentials).map((field) => [field, field]));
  return { name: kind, kind, url, credentials: { env }, states: ['./*.tfstate'], ...extra };
}

/** Runs the real pipeline on the configuration in `folder`. */
export async function checkFolder(folder, environment, { now = new Date(), ...request } = {}) {
  const config = await loadConfig(join(folder, 'driftwall.yaml'));
  const whole = { id: crypto.randomUUID(), startedAt: now.toISOString(), ...request };
  return runCheck({ config, ...realWorld(environment), now: () => now, request: whole });
}

/**
 * Checks one target over real HTTP and returns the report. Give `simulator` or `url`, and `state` or `files` that end
 * in `.tfstate`. `target` and `config` add keys to the configuration; `request` narrows the run.
 */
export async function check({ kind, simulator, url, credentials, state, files, target, config, request }) {
  const served = url ? { url } : await serving(simulator);
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets: [targetFor(kind, served.url, credentials, target)], ...config }),
    ...(state && { 'main.tfstate': state }),
    ...files,
  });
  return (await checkFolder(folder, credentials, request)).report;
}

/** The findings that are drift, without those of checks. */
export function driftIn(report) {
  return report.findings.filter(({ kind }) => kind !== 'policy');
}
