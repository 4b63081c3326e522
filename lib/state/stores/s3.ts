import { unique } from '../../collections.ts';
import type { StateSource } from '../../config/schema.ts';
import { DriftwallError } from '../../errors.ts';
import { decodeText } from '../../text.ts';
import { type S3Scope, statePattern } from '../uri.ts';
import type { Listed, StateBackend } from './backend.ts';
import { Bucket } from './bucket.ts';

const LOCK_SUFFIX = '.tflock';

/** Makes the stores of one run. Those of one bucket share their connections, and assume a role only once. */
export function s3Stores(deadline?: AbortSignal): (source: StateSource, scope: S3Scope) => StateBackend {
  const buckets = new Map<string, Bucket>();
  return (source, { bucket: name, prefix }) => {
    const id = [name, source.role, source.region].join(' ');
    const bucket = buckets.get(id) ?? new Bucket(name, source, deadline);
    buckets.set(id, bucket);
    return { list: () => listStates(bucket, prefix, source, deadline), close: () => bucket.close() };
  };
}

async function listStates(
  bucket: Bucket,
  prefix: string,
  source: StateSource,
  deadline?: AbortSignal,
): Promise<Listed[]> {
  const objects = await bucket.list(prefix);
  const { matches } = statePattern(source, '/');
  // A lock file stands for its state too: a first apply holds the lock before it has written one.
  const stateKeys = [...objects.keys()].map((key) =>
    key.endsWith(LOCK_SUFFIX) ? key.slice(0, -LOCK_SUFFIX.length) : key,
  );
  const keys = unique(stateKeys).filter((key) => matches(`s3://${bucket.name}/${key}`));
  const tableLocks = await readTableLocks(bucket, keys, source, deadline);
  const listed = keys.map(async (key): Promise<Listed[]> => {
    const object = objects.get(key);
    const lockFile = objects.has(key + LOCK_SUFFIX) ? await readLockFile(bucket, key + LOCK_SUFFIX) : undefined;
    const lock = lockFile ?? tableLocks.get(`${bucket.name}/${key}`);
    if (!object && lock === undefined) return [];
    const uri = `s3://${bucket.name}/${key}`;
    const version = `${object?.ETag ?? object?.LastModified?.getTime()} ${object?.Size}`;
    return [{ uri, identity: uri, version, size: object?.Size ?? 0, lock, read: () => readState(bucket, key) }];
  });
  return (await Promise.all(listed)).flat();
}

async function readState(bucket: Bucket, key: string): Promise<Buffer> {
  const bytes = await bucket.read(key);
  if (bytes) return bytes;
  throw new DriftwallError('The state was removed during the run. Run again.');
}

/** A lock file that cannot be read still locks. */
function readLockFile(bucket: Bucket, key: string): Promise<string | undefined> {
  return bucket.read(key).then(
    (bytes) => bytes && decodeText(bytes),
    () => '',
  );
}

async function readTableLocks(
  bucket: Bucket,
  keys: readonly string[],
  { lockTable, role, region = bucket.region }: StateSource,
  deadline?: AbortSignal,
): Promise<Map<string, string>> {
  if (!lockTable) return new Map();
  const { readLockTable } = await import('./lock-table.ts');
  const ids = keys.map((key) => `${bucket.name}/${key}`);
  return readLockTable(lockTable, ids, { role, region }, deadline);
}
