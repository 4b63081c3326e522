import { basename, dirname, resolve } from 'node:path';
import { DriftwallError } from '../errors.ts';

export const MOST_BYTES = 256 * 2 ** 20;

export type Content = string | Uint8Array;

/** A folder or an S3 prefix. Keys are relative to it and use `/`. A reader never sees half a file. */
export interface Store {
  /** The path or `s3://` address of a key. */
  locate(key: string): string;
  get(key: string): Promise<Uint8Array | undefined>;
  put(key: string, content: Content): Promise<void>;
  /**
   * Replaces a file with what `change` makes of it, unless that is `undefined`. No other update is lost: when one gets
   * in between, `change` is called again.
   */
  update(key: string, change: (current: Uint8Array | undefined) => Content | undefined): Promise<void>;
  /** Deletes the files that match a glob and were written before a time. In S3 a lifecycle rule does this. */
  prune?(glob: string, before: Date): Promise<void>;
}

/** `location` is `s3://bucket/prefix`, or a path that may be relative to `folder`. */
export async function openStore(location: string, folder: string): Promise<Store> {
  const [, bucket, prefix = ''] = /^s3:\/\/([^/]+)\/?(.*)$/i.exec(location) ?? [];
  if (bucket) return new (await import('./s3-store.ts')).S3Store(bucket, prefix);
  return new (await import('./disk-store.ts')).DiskStore(resolve(folder, location));
}

/** The store and key of one file. */
export async function openFile(location: string, folder: string): Promise<{ store: Store; key: string }> {
  if (/^s3:\/\/[^/]*(?:\/|\/.*\/)?$/i.test(location)) {
    throw new DriftwallError(`${location} names no file. Write s3://bucket/key.`);
  }
  return { store: await openStore(dirname(location), folder), key: basename(location) };
}

export function checkSize(location: string, bytes: number): void {
  if (bytes <= MOST_BYTES) return;
  throw new DriftwallError(`${location} is larger than the limit of ${MOST_BYTES / 2 ** 20} MB.`);
}
