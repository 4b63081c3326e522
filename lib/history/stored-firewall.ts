import type { Report } from '../findings/schema.ts';
import type { FirewallModel } from '../firewall/model.ts';
import type { Store } from '../storage/store.ts';
import { damaged, FIREWALL_VERSION, parseFirewall, type StoredFirewall } from './formats.ts';
import { firewallKey } from './layout.ts';
import { getZipped, putZipped } from './zipped.ts';

export async function storeFirewall(
  store: Store,
  { id, startedAt, driftwallVersion, policyHash }: Report['run'],
  target: string,
  model: FirewallModel,
): Promise<void> {
  const stamp = { formatVersion: FIREWALL_VERSION, driftwallVersion, policyHash } as const;
  const stored: StoredFirewall = { ...stamp, run: id, at: startedAt, target, model: [...model] };
  await putZipped(store, firewallKey(id, target), JSON.stringify(stored));
}

/** A target's firewall as a past run saw it. Nothing when that run did not read it whole, or it is no longer kept. */
export async function storedFirewall(
  store: Store,
  runId: string,
  targetName: string,
): Promise<FirewallModel | undefined> {
  const key = firewallKey(runId, targetName);
  const json = await getZipped(store, key);
  if (!json) return undefined;
  const { run, target, model } = parseFirewall(json, store.locate(key));
  if (run !== runId || target !== targetName) throw damaged(store.locate(key), `it holds ${target} of run ${run}`);
  return model;
}
