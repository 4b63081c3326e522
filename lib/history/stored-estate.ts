import type { Report } from '../findings/schema.ts';
import type { EstateRecord } from '../judge/recall/memory.ts';
import type { Store } from '../storage/store.ts';
import { damaged, ESTATE_VERSION, type EstateHeader, parseEstateHeader } from './formats.ts';
import { estateKey } from './layout.ts';
import { getZipped, putZipped } from './zipped.ts';

/** A line that says what the file is, then a line for each object. */
export async function storeEstate(
  store: Store,
  { id, startedAt, driftwallVersion, policyHash }: Report['run'],
  { name, kind }: Report['targets'][number],
  { types, unread, lines }: EstateRecord,
): Promise<void> {
  const stamp = { formatVersion: ESTATE_VERSION, driftwallVersion, policyHash } as const;
  const header = { ...stamp, run: id, at: startedAt, target: name, kind, types, unread, objects: lines.length };
  await putZipped(store, estateKey(id, name), `${[JSON.stringify(header)].concat(lines).join('\n')}\n`);
}

/** Nothing when that run stored none, or it is no longer kept. */
export async function storedEstate(
  store: Store,
  runId: string,
  target: string,
): Promise<(EstateRecord & EstateHeader) | undefined> {
  const key = estateKey(runId, target);
  const bytes = await getZipped(store, key);
  if (!bytes) return undefined;
  const end = bytes.indexOf('\n') + 1;
  const header = parseEstateHeader(bytes.subarray(0, end), store.locate(key));
  const lines = bytes.toString('utf8', end).split('\n').slice(0, -1);
  if (header.run !== runId || header.target !== target) {
    throw damaged(store.locate(key), `it holds ${header.target} of run ${header.run}`);
  }
  if (lines.length !== header.objects) throw damaged(store.locate(key), 'some of its objects are gone');
  return { ...header, lines };
}
