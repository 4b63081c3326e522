import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import pLimit from 'p-limit';
import type { Config } from '../config/schema.ts';
import { DriftwallError } from '../errors.ts';
import type { Report } from '../findings/schema.ts';
import type { FirewallModel } from '../firewall/model.ts';
import type { TargetResult } from '../judge/result.ts';
import { openStore } from '../storage/open.ts';
import { MOST_BYTES, type Store } from '../storage/store.ts';
import { damaged, FORMAT_VERSION, parseFirewall, type StoredFirewall } from './formats.ts';
import { firewallKey } from './layout.ts';

const WRITES_AT_ONCE = 8;

export async function storeFirewalls(store: Store, { run }: Report, results: readonly TargetResult[]): Promise<void> {
  const { id, startedAt, driftwallVersion, policyHash } = run;
  const stamp = { formatVersion: FORMAT_VERSION, driftwallVersion, policyHash, run: id, at: startedAt } as const;
  const write = async ({ target, firewall }: TargetResult): Promise<void> => {
    if (!firewall) return;
    const stored: StoredFirewall = { ...stamp, target: target.name, model: [...firewall] };
    await store.put(firewallKey(id, target.name), await promisify(gzip)(JSON.stringify(stored)));
  };
  const limit = pLimit(WRITES_AT_ONCE);
  await Promise.all(results.map((result) => limit(write, result)));
}

/** A target's firewall as a past run saw it. */
export async function storedFirewall(config: Config, runId: string, targetName: string): Promise<FirewallModel> {
  const { reports, folder, keepDays } = config;
  if (!reports) throw new DriftwallError('Past runs are kept only where "reports" is set. Set it to where they are.');
  const store = await openStore(reports, folder);
  const key = firewallKey(runId, targetName);
  const location = store.locate(key);
  const bytes = await store.get(key);
  if (!bytes) {
    throw new DriftwallError(
      `There is no firewall of ${targetName} for run ${runId} at ${location}. Take the id from a report's run.id. Firewalls are kept for ${keepDays} days, and only when they were read whole.`,
    );
  }
  const json = await promisify(gunzip)(bytes, { maxOutputLength: MOST_BYTES }).catch(() => {
    throw damaged(location, `it does not unzip to at most ${MOST_BYTES / 2 ** 20} MB`);
  });
  const { run, target, model } = parseFirewall(json, location);
  if (run !== runId || target !== targetName) throw damaged(location, `it holds ${target} of run ${run}`);
  return model;
}
