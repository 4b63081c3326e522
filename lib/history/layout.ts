import { digestOf } from '../findings/identity.ts';

// Where each file is, under `reports`.

export const HISTORY_KEY = 'history.json';
/** Only what is under this prefix is deleted after `keepDays`. */
export const FIREWALLS_PREFIX = 'firewalls/';
export const FIREWALLS_GLOB = `${FIREWALLS_PREFIX}*/*.{json,jsonl}.gz`;

export const RUNS_PREFIX = 'runs/';

export function reportKey(runId: string, format: string): string {
  return `${RUNS_PREFIX}${segment(runId)}/report.${format}`;
}

export function latestKey(format: string): string {
  return `latest.${format}`;
}

export function firewallKey(runId: string, target: string): string {
  return `${FIREWALLS_PREFIX}${segment(runId)}/${segment(target)}.json.gz`;
}

export function estateKey(runId: string, target: string): string {
  return `${FIREWALLS_PREFIX}${segment(runId)}/${segment(target)}.estate.jsonl.gz`;
}

/** A name as one step of a path. One that has to be changed gains a hash, so that two names never share a file. */
export function segment(name: string): string {
  return /^[\w-]{1,100}$/.test(name) ? name : `${name.replace(/[^\w-]+/g, '_').slice(0, 100)}.${digestOf(name)}`;
}
