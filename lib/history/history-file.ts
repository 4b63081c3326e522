import type { Store } from '../storage/store.ts';
import { VERSION } from '../version.ts';
import { HISTORY_VERSION, type History, parseHistory } from './formats.ts';
import { HISTORY_KEY } from './layout.ts';

export const EMPTY_HISTORY: History = {
  formatVersion: HISTORY_VERSION,
  driftwallVersion: VERSION,
  policyHash: '',
  runs: [],
  findings: [],
  resolved: [],
  expiries: [],
  trend: [],
  channels: [],
  waivers: [],
  memories: [],
};

export async function readHistory(store: Store): Promise<History> {
  return historyIn(await store.get(HISTORY_KEY), store);
}

/** Returns the history as it was written. A damaged or newer file throws before anything is. */
export async function updateHistory(store: Store, change: (history: History) => History): Promise<History> {
  let updated = EMPTY_HISTORY;
  await store.update(HISTORY_KEY, (bytes) => {
    updated = { ...change(historyIn(bytes, store)), driftwallVersion: VERSION };
    return `${JSON.stringify(updated)}\n`;
  });
  return updated;
}

function historyIn(bytes: Uint8Array | undefined, store: Store): History {
  return bytes ? parseHistory(bytes, store.locate(HISTORY_KEY)) : EMPTY_HISTORY;
}
