import type { Readable } from 'node:stream';
import { type _Object, GetObjectCommand, ListObjectsV2Command, type S3Client } from '@aws-sdk/client-s3';
import pRetry from 'p-retry';
import { type AwsAccess, awsFailure } from '../../aws/clients.ts';
import { createS3Client } from '../../aws/s3.ts';
import { DriftwallError, errorCode } from '../../errors.ts';
import { MOST_BYTES, tooLarge } from '../json.ts';
import { withinTime } from './time-limit.ts';

const MOST_PAGES = 1000;
const PAGE_SECONDS = 30;
const OBJECT_SECONDS = 120;

/** Lists and reads one bucket, completely or not at all. */
export class Bucket {
  /** As S3 gave it with a listing. */
  region?: string;
  #client?: Promise<S3Client>;

  constructor(
    readonly name: string,
    private readonly access: AwsAccess,
    private readonly deadline?: AbortSignal,
  ) {}

  /** By key. */
  list(prefix: string): Promise<Map<string, _Object>> {
    return this.#list(prefix).catch((error) => {
      // The SDK has no class for a reply that it could not parse.
      if (error.$metadata?.httpStatusCode === 200 && !errorCode(error)) throw brokenListing();
      throw s3Failure(error, `list s3://${this.name}/${prefix}`, 's3:ListBucket');
    });
  }

  /** Gives nothing when the key is gone. */
  read(key: string): Promise<Buffer | undefined> {
    return this.#download(key).catch((error: Error) => {
      if (error.name === 'NoSuchKey') return undefined;
      throw s3Failure(error, 'read the state', 's3:GetObject');
    });
  }

  close(): void {
    this.#client?.then(
      (client) => client.destroy(),
      () => {},
    );
  }

  #connect(): Promise<S3Client> {
    this.#client ??= createS3Client(this.access);
    return this.#client;
  }

  async #list(Prefix: string): Promise<Map<string, _Object>> {
    const client = await this.#connect();
    const objects = new Map<string, _Object>();
    const tokens = new Set<string>();
    let ContinuationToken: string | undefined;
    while (tokens.size < MOST_PAGES) {
      const command = new ListObjectsV2Command({ Bucket: this.name, Prefix, ContinuationToken });
      command.middlewareStack.add(
        (next) => (request) =>
          next(request).then((result) => {
            this.region ??= (result.response as { headers: Record<string, string> }).headers['x-amz-bucket-region'];
            return result;
          }),
        { step: 'build' },
      );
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
    const command = new GetObjectCommand({ Bucket: this.name, Key });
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
