import { extname } from 'node:path/posix';
import { Readable } from 'node:stream';
import {
  GetObjectCommand,
  PutObjectCommand,
  type PutObjectCommandInput,
  paginateListObjectsV2,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import pRetry from 'p-retry';
import { awsFailure } from '../aws/clients.ts';
import { createS3Client } from '../aws/s3.ts';
import { DriftwallError, errorCode } from '../errors.ts';
import { withinTime } from '../state/stores/time-limit.ts';
import { type Content, checkSize, type Store } from './store.ts';

const MOST_SECONDS = 120;
const RACE_RETRIES = { retries: 30, minTimeout: 20, maxTimeout: 1000, randomize: true };
const CUT_OFF_RETRIES = { retries: 2, minTimeout: 100 };

const CONTENT_TYPES: Record<string, string> = {
  '.json': 'application/json',
  '.html': 'text/html; charset=utf-8',
  '.gz': 'application/gzip',
};

type Condition = Pick<PutObjectCommandInput, 'IfMatch' | 'IfNoneMatch'>;

interface Found {
  bytes?: Uint8Array;
  etag?: string;
}

class LostRace extends DriftwallError {}

export class S3Store implements Store {
  readonly #bucket: string;
  readonly #prefix: string;
  readonly #client = createS3Client();

  constructor(bucket: string, prefix: string) {
    this.#bucket = bucket;
    this.#prefix = prefix.replace(/(?<=[^/])\/*$/, '/');
  }

  locate(key: string): string {
    return `s3://${this.#bucket}/${this.#prefix}${key}`;
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    return (await this.#read(key))?.bytes;
  }

  async folders(prefix: string): Promise<string[]> {
    const Prefix = this.#prefix + prefix;
    const list = async (abortSignal: AbortSignal): Promise<string[]> => {
      const names: string[] = [];
      const input = { Bucket: this.#bucket, Prefix, Delimiter: '/' };
      for await (const page of paginateListObjectsV2({ client: await this.#client }, input, { abortSignal })) {
        names.push(...(page.CommonPrefixes ?? []).map((folder) => folder.Prefix?.slice(Prefix.length, -1) ?? ''));
      }
      return names;
    };
    return withinTime(MOST_SECONDS, undefined, list).catch((error) => {
      throw awsFailure(error, `list ${this.locate(prefix)}`, 's3:ListBucket');
    });
  }

  put(key: string, content: Content): Promise<void> {
    return this.#write(key, content, {});
  }

  update(key: string, change: (current: Uint8Array | undefined) => Content | undefined): Promise<void> {
    const attempt = async (): Promise<void> => {
      const current = await this.#read(key);
      const content = change(current?.bytes);
      if (content === undefined) return;
      await this.#write(key, content, current ? { IfMatch: current.etag } : { IfNoneMatch: '*' });
    };
    return pRetry(attempt, { ...RACE_RETRIES, shouldRetry: ({ error }) => error instanceof LostRace });
  }

  async #read(key: string): Promise<Found | undefined> {
    const download = async (abortSignal: AbortSignal): Promise<Found> => {
      const command = new GetObjectCommand({ Bucket: this.#bucket, Key: this.#prefix + key });
      const { Body, ContentLength = 0, ETag } = await (await this.#client).send(command, { abortSignal });
      try {
        checkSize(this.locate(key), ContentLength);
        return { bytes: await Body?.transformToByteArray(), etag: ETag };
      } finally {
        if (Body instanceof Readable) Body.destroy();
      }
    };
    try {
      // The SDK retries a request, but not a body that breaks off.
      return await pRetry(() => withinTime(MOST_SECONDS, undefined, download), {
        ...CUT_OFF_RETRIES,
        shouldRetry: ({ error }) => errorCode(error) === 'ECONNRESET',
      });
    } catch (error) {
      if (error instanceof S3ServiceException && error.name === 'NoSuchKey') return undefined;
      // Without s3:ListBucket, S3 answers "denied" for a file that is merely absent.
      throw awsFailure(error, `read ${this.locate(key)}`, 's3:GetObject and s3:ListBucket');
    }
  }

  async #write(key: string, content: Content, condition: Condition): Promise<void> {
    const object = { Bucket: this.#bucket, Key: this.#prefix + key, ContentType: CONTENT_TYPES[extname(key)] };
    try {
      const client = await this.#client;
      const command = new PutObjectCommand({ ...object, Body: content, ...condition });
      await withinTime(MOST_SECONDS, undefined, (abortSignal) => client.send(command, { abortSignal }));
    } catch (error) {
      if (!isLostRace(error)) throw awsFailure(error, `write ${this.locate(key)}`, 's3:PutObject');
      throw new LostRace(`Could not write ${this.locate(key)}: other runs kept changing it. Run again.`);
    }
  }
}

function isLostRace(error: unknown): boolean {
  if (!(error instanceof S3ServiceException)) return false;
  return error.name === 'NoSuchKey' || [409, 412].includes(error.$metadata.httpStatusCode ?? 0);
}
