import type { Readable } from 'node:stream';
import { type _Object, GetObjectCommand, ListObjectsV2Command, type S3Client } from '@aws-sdk/client-s3';
import pRetry from 'p-retry';
import { awsFailure } from '../../aws/clients.ts';
import { createS3Client } from '../../aws/s3.ts';
import { unique } from '../../collections.ts';
import type { StateSource } from '../../config/schema.ts';
import { DriftwallError } from '../../errors.ts';
import { decodeText } from '../../text.ts';
import { MOST_BYTES, tooLarge } from '../json.ts';
import { statePattern } from '../uri.ts';
import type { Listed, Store } from './store.ts';
import { withinTime } from './time-limit.ts';

const LOCK_SUFFIX = '.tflock';
const MOST_PAGES = 1000;
const PAGE_SECONDS = 30;
const OBJECT_SECONDS = 120;

export class S3Store implements Store {
  #client?: Promise<S3Client>;
  #bucketRegion?: string;

  constructor(
    private readonly source: StateSource,
    private readonly scope: { bucket: string; prefix: string },
    private readonly deadline?: AbortSignal,
  ) {}

  async list(): Promise<Listed[]> {
    const { bucket, prefix } = this.scope;
    const objects = await this.#listObjects().catch((error) => {
      throw s3Failure(error, `list s3://${bucket}/${prefix}`, 's3:ListBucket');
    });
    const { matches } = statePattern(this.source, '/');
    // A lock file stands for its state too: a first apply holds the lock before it has written one.
    const stateKeys = [...objects.keys()].map((key) =>
      key.endsWith(LOCK_SUFFIX) ? key.slice(0, -LOCK_SUFFIX.length) : key,
    );
    const keys = unique(stateKeys).filter((key) => matches(`s3://${bucket}/${key}`));
    const tableLocks = await this.#tableLocks(keys);
    const listed = keys.map(async (key): Promise<Listed[]> => {
      const object = objects.get(key);
      const lockFile = objects.has(key + LOCK_SUFFIX) ? await this.#readLock(key + LOCK_SUFFIX) : undefined;
      const lock = lockFile ?? tableLocks.get(`${bucket}/${key}`);
      if (!object && lock === undefined) return [];
      const uri = `s3://${bucket}/${key}`;
      const version = `${object?.ETag ?? object?.LastModified?.getTime()} ${object?.Size}`;
      const read = (): Promise<Buffer> =>
        this.#download(key).catch((error) => Promise.reject(s3Failure(error, 'read the state', 's3:GetObject')));
      return [{ uri, identity: uri, version, size: object?.Size ?? 0, lock, read }];
    });
    return (await Promise.all(listed)).flat();
  }

  close(): void {
    this.#client?.then(
      (client) => client.destroy(),
      () => {},
    );
  }

  #connect(): Promise<S3Client> {
    this.#client ??= createS3Client(this.source).then((client) => {
      client.middlewareStack.add(
        (next) => async (request) => {
          const result = await next(request);
          this.#bucketRegion ??= (result.response as { headers: Record<string, string> }).headers[
            'x-amz-bucket-region'
          ];
          return result;
        },
        { step: 'deserialize', priority: 'low' },
      );
      return client;
    });
    return this.#client;
  }

  async #listObjects(): Promise<Map<string, _Object>> {
    const client = await this.#connect();
    const { bucket: Bucket, prefix: Prefix } = this.scope;
    const objects = new Map<string, _Object>();
    const tokens = new Set<string>();
    let ContinuationToken: string | undefined;
    while (tokens.size < MOST_PAGES) {
      const command = new ListObjectsV2Command({ Bucket, Prefix, ContinuationToken });
      const page = await withinTime(PAGE_SECONDS, this.deadline, (abortSignal) =>
        client.send(command, { abortSignal }),
      );
      const { Contents = [], KeyCount = Contents.length, IsTruncated, NextContinuationToken } = page;
      // The SDK reads any page with status 200, even a proxy's, as a list that is empty and complete.
      if (IsTruncated === undefined || KeyCount > Contents.length) throw brokenListing();
      for (const object of Contents) objects.set(object.Key ?? '', object);
      if (!IsTruncated) return objects;
      if (!NextContinuationToken || tokens.has(NextContinuationToken)) throw brokenListing();
      ContinuationToken = NextContinuationToken;
      tokens.add(ContinuationToken);
    }
    throw new DriftwallError(
      `The listing runs past the limit of ${MOST_PAGES} pages. Start the pattern with a longer prefix.`,
    );
  }

  async #download(Key: string): Promise<Buffer> {
    const client = await this.#connect();
    const command = new GetObjectCommand({ Bucket: this.scope.bucket, Key });
    // The SDK retries a request, but not a body that breaks off.
    return withinTime(OBJECT_SECONDS, this.deadline, (abortSignal) =>
      pRetry(async () => readBody((await client.send(command, { abortSignal })).Body as Readable), {
        retries: 2,
        minTimeout: 200,
        signal: abortSignal,
        shouldRetry: ({ error }) => error instanceof BrokenDownload,
      }),
    );
  }

  #readLock(key: string): Promise<string | undefined> {
    return this.#download(key).then(decodeText, (error: Error) => (error.name === 'NoSuchKey' ? undefined : ''));
  }

  async #tableLocks(keys: readonly string[]): Promise<Map<string, string>> {
    const { lockTable, role, region = this.#bucketRegion } = this.source;
    if (!lockTable) return new Map();
    const { readLockTable } = await import('./lock-table.ts');
    const ids = keys.map((key) => `${this.scope.bucket}/${key}`);
    return readLockTable(lockTable, ids, { role, region }, this.deadline);
  }
}

class BrokenDownload extends DriftwallError {}

async function readBody(body: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      size += chunk.length;
      if (size > MOST_BYTES) break;
      chunks.push(chunk);
    }
  } catch {
    throw new BrokenDownload('The download from S3 was cut off or garbled. Check the network, and run again.');
  }
  if (size > MOST_BYTES) throw tooLarge();
  return Buffer.concat(chunks);
}

function brokenListing(): DriftwallError {
  return new DriftwallError(
    'The listing from S3 was cut off, repeated a page or was no listing. Check any proxy, and run again.',
  );
}

const CAUSES = new Map([
  ['NoSuchBucket', 'there is no such bucket. Check its name'],
  ['NoSuchKey', 'it was removed during the run. Run again'],
  ['SlowDown', 'S3 kept throttling requests (SlowDown). Run again later'],
  ['InvalidObjectState', 'it is archived. Restore it, or exclude it'],
  [
    'InvalidRequest',
    'S3 refused the request. A state under a customer-provided key (SSE-C) cannot be read; use SSE-KMS',
  ],
  ['PermanentRedirect', 'the bucket is in another region. Give the source its "region"'],
]);

function s3Failure(error: unknown, what: string, action: string): DriftwallError {
  const cause = error instanceof Error && CAUSES.get(error.name);
  return cause ? new DriftwallError(`Could not ${what}: ${cause}.`) : awsFailure(error, what, action);
}
