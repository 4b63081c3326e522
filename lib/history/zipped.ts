import { promisify } from 'node:util';
import { constants, gunzip, gzip } from 'node:zlib';
import { MOST_BYTES, type Store } from '../storage/store.ts';
import { damaged } from './formats.ts';

/** The fastest level takes a third of the time, for a file that is a little larger. */
export async function putZipped(store: Store, key: string, text: string): Promise<void> {
  await store.put(key, await promisify(gzip)(text, { level: constants.Z_BEST_SPEED }));
}

export async function getZipped(store: Store, key: string): Promise<Buffer | undefined> {
  const bytes = await store.get(key);
  return (
    bytes &&
    promisify(gunzip)(bytes, { maxOutputLength: MOST_BYTES, chunkSize: 2 ** 20 }).catch(() => {
      throw damaged(store.locate(key), `it does not unzip to at most ${MOST_BYTES / 2 ** 20} MB`);
    })
  );
}
