import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import pRetry from 'p-retry';
import type { TlsSettings } from './agent.ts';
import { HttpError, networkFailure, statusFailure } from './failure.ts';
import { bodyOf, Transport } from './transport.ts';
import type { Headers, HttpLimits, HttpReply, HttpRequest, Sender } from './types.ts';

export const MOST_REPLY_BYTES = 256 * 2 ** 20;
const DEFAULT_TIMEOUT_SECONDS = 25;
/** A reply that brings less than this within the timeout has stalled, even if it still drips. */
const PROGRESS_BYTES = 64 * 1024;
const RETRIES = 4;
const LONGEST_RETRY_WAIT_MS = 5_000;
/** After this many requests in a row have used up their retries, the manager counts as down. */
const FAILURES_UNTIL_DOWN = 8;

export interface HttpOptions extends HttpLimits {
  url: string;
  tls?: TlsSettings;
  timeoutSeconds?: number;
  /** Ends all reading, as when a Lambda nears its deadline. */
  deadline?: AbortSignal;
  onReply?(): void;
}

/** Reaches one manager and nothing else: no redirect, proxy or absolute URL is followed. */
export class HttpClient implements Sender {
  readonly #options: HttpOptions;
  readonly #host: string;
  readonly #transport: Transport;
  readonly #queue: PQueue;
  #lastReplyAt = 0;
  #failuresInARow = 0;
  #down?: HttpError;

  constructor(options: HttpOptions) {
    this.#options = options;
    this.#host = new URL(options.url).host;
    const { concurrency = 8, perSecond } = options;
    this.#queue = new PQueue({
      concurrency,
      ...(perSecond && { intervalCap: perSecond, interval: 1000, strict: true }),
    });
    this.#transport = new Transport(options.url, options.tls);
  }

  send(request: HttpRequest): Promise<HttpReply> {
    return this.#queue.add(() => this.#sendWithRetries(request));
  }

  close(): void {
    this.#transport.close();
  }

  async #sendWithRetries(request: HttpRequest): Promise<HttpReply> {
    try {
      return await pRetry(() => this.#sendOnce(request), {
        retries: request.once ? 0 : RETRIES,
        minTimeout: 100,
        randomize: true,
        shouldRetry: async ({ error }) => {
          if (!(error instanceof HttpError) || error.kind !== 'passing' || this.#down) return false;
          await sleep(retryAfterMs(error.reply));
          return true;
        },
      });
    } catch (error) {
      if (error instanceof HttpError && error.kind === 'passing' && ++this.#failuresInARow >= FAILURES_UNTIL_DOWN) {
        this.#down ??= error;
      }
      throw error;
    }
  }

  async #sendOnce(request: HttpRequest): Promise<HttpReply> {
    if (this.#down) throw this.#down;
    const { method = 'GET', path, mayStall } = request;
    const { deadline, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.#options;
    const label = `${method} ${path}`;
    const startedAt = performance.now();
    const stall = new AbortController();
    const watchdog = setTimeout(() => stall.abort(), timeoutSeconds * 1000);
    try {
      const signal = deadline ? AbortSignal.any([stall.signal, deadline]) : stall.signal;
      const response = await this.#transport.open(request, signal);
      const text = await readBody(bodyOf(response), label, () => watchdog.refresh());
      const cookies = response.headers['set-cookie']?.map((cookie) => cookie.replace(/;.*/, '')) ?? [];
      const reply = {
        label,
        status: response.statusCode as number,
        headers: response.headers as Headers,
        cookies,
        text,
      };
      this.#lastReplyAt = performance.now();
      this.#options.onReply?.();
      if (reply.status >= 300) throw statusFailure(reply);
      this.#failuresInARow = 0;
      return reply;
    } catch (error) {
      if (error instanceof HttpError) throw error;
      if (deadline?.aborted)
        throw new HttpError('The run ran out of time. Raise its timeout, or split the target.', 'other');
      if (!stall.signal.aborted) throw networkFailure(error, label, this.#host);
      const stalled = new HttpError(
        `${this.#host} stalled for ${timeoutSeconds} s on ${label}. Check that it is up and reachable, or raise the target's timeout.`,
        'stalled',
      );
      // Without this, every queued request would wait out its own timeout.
      if (!mayStall && this.#lastReplyAt < startedAt + timeoutSeconds * 500) this.#down = stalled;
      throw stalled;
    } finally {
      clearTimeout(watchdog);
    }
  }
}

async function readBody(stream: Readable, label: string, onProgress: () => void): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if ((size % PROGRESS_BYTES) + chunk.length >= PROGRESS_BYTES) onProgress();
    size += chunk.length;
    if (size > MOST_REPLY_BYTES) {
      throw new HttpError(
        `The reply to ${label} is larger than the limit of ${MOST_REPLY_BYTES / 2 ** 20} MB.`,
        'other',
      );
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function retryAfterMs(reply?: HttpReply): number {
  return Math.min(Number(reply?.headers['retry-after']) * 1000 || 0, LONGEST_RETRY_WAIT_MS);
}
