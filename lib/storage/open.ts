import { basename, dirname, resolve } from 'node:path';
import { DriftwallError } from '../errors.ts';
import type { Store } from './store.ts';

export type OpenStore = typeof openStore;

/** `location` is `s3://bucket/prefix`, or a path that may be relative to `folder`. */
export async function openStore(location: string, folder: string): Promise<Store> {
  const [, bucket, prefix = ''] = /^s3:\/\/([^/]+)\/?(.*)$/i.exec(location) ?? [];
  if (bucket) return new (await import('./s3-store.ts')).S3Store(bucket, prefix);
  return new (await import('./disk-store.ts')).DiskStore(resolve(folder, location));
}

/** The store and key of one file. */
export async function openFile(
  location: string,
  folder: string,
  open: OpenStore,
): Promise<{ store: Store; key: string }> {
  if (/^s3:\/\/[^/]*(?:\/|\/.*\/)?$/i.test(location)) {
    throw new DriftwallError(`${location} names no file. Write s3://bucket/key.`);
  }
  return { store: await open(dirname(location), folder), key: basename(location) };
}
