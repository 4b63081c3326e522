import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { loadConfig } from '../../lib/config/load.ts';
import { NO_MEMORY } from '../../lib/judge/recall/memory.ts';
import { emptyResult } from '../../lib/judge/result.ts';
import { finishRun } from '../../lib/run/finish-run.ts';
import { realWorld } from '../../lib/run/world.ts';
import { loadWaivers } from '../../lib/waivers/load.ts';
import { waiverFor, withWaiver } from '../../lib/waivers/match.ts';
import { folderWith } from '../support/check.ts';

export const night = (number) => new Date(Date.UTC(2027, 0, number, 2));

export function finding(id, fields = {}) {
  const base = { digest: 'd1', kind: 'changed', severity: 'high', target: 'east', state: 'a.tfstate' };
  return { id, ...base, title: `Rule ${id} changed`, fix: 'Apply.', ...fields };
}

/** The result of a target that was read whole, unless `fields` says otherwise. */
export function result(name, findings = [], fields = {}) {
  const recalled = {
    memory: NO_MEMORY,
    estate: { types: [], unread: [], lines: [] },
    isSettled: true,
    replaced: [],
    successors: [],
  };
  return { ...emptyResult({ name, kind: 'nsx-t' }), states: ['a.tfstate', 'b.tfstate'], findings, recalled, ...fields };
}

/** Finishes runs of given results, a night apart, for a configuration with the targets `names`. */
export async function project({ names = ['east'], config = {}, files = {}, environment = {} } = {}) {
  const targets = names.map((name) => ({ name, kind: 'nsx-t', url: 'http://127.0.0.1:9', states: '*.tfstate' }));
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets, reports: 'reports', ...config }),
    ...files,
  });
  const loaded = await loadConfig(join(folder, 'driftwall.yaml'));
  let nights = 0;
  return {
    folder,
    config: loaded,
    read: (path) => readFile(join(folder, path), 'utf8'),
    async run(results, { now = night(++nights), ...request } = {}) {
      const whole = { id: `night-${nights}`, startedAt: now.toISOString(), ...request };
      const world = { ...realWorld(environment), now: () => now };
      const waivers = await loadWaivers(loaded, world.openStore).catch(() => []);
      const judged = results.map((one) => ({
        ...one,
        findings: one.findings.map((it) => withWaiver(it, waiverFor(it, waivers, now))),
      }));
      return (await finishRun({ ...world, config: loaded, request: whole }, judged)).report;
    },
  };
}

export const labels = (report) => Object.fromEntries(report.findings.map(({ id, history }) => [id, history]));
export const resolvedIds = (report) => report.resolved.map(({ id }) => id);
