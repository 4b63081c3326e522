import { DriftwallError } from '../errors.ts';

export const MOST_BYTES = 256 * 2 ** 20;

export type Content = string | Uint8Array;

/** A folder or an S3 prefix. Keys are relative to it and use `/`. A reader never sees half a file. */
export interface Store {
  /** The path or `s3://` address of a key. */
  locate(key: string): string;
  get(key: string): Promise<Uint8Array | undefined>;
  /** The names of the folders directly under a prefix that ends in `/`. */
  folders(prefix: string): Promise<string[]>;
  put(key: string, content: Content): Promise<void>;
  /**
   * Replaces a file with what `change` makes of it, unless that is `undefined`. No other update is lost: when one gets
   * in between, `change` is called again.
   */
  update(key: string, change: (current: Uint8Array | undefined) => Content | undefined): Promise<void>;
  /** Deletes the files that match a glob and were written before a time. In S3 a lifecycle rule does this. */
  prune?(glob: string, before: Date): Promise<void>;
}

export function checkSize(location: string, bytes: number): void {
  if (bytes <= MOST_BYTES) return;
  throw new DriftwallError(`${location} is larger than the limit of ${MOST_BYTES / 2 ** 20} MB.`);
}
