import { setMaxListeners } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import pRetry from 'p-retry';
import { traceRequest } from '../trace.ts';
import type { Route } from './agent.ts';
import { HttpError, statusFailure } from './failure.ts';
import { networkFailure, type Peer, stallFailure } from './network-failure.ts';
import { pause, rateLimiter, retryAfterMs } from './pacing.ts';
import { Transport } from './transport.ts';
import type { HttpLimits, HttpReply, HttpRequest, Sender } from './types.ts';

const DEFAULT_TIMEOUT_SECONDS = 25;
const DEFAULT_RETRY = { times: 4, when: ({ kind }: HttpError) => kind === 'passing' };
/** How long `Retry-After` may hold up one request, over all its retries. */
const PATIENCE_MS = 30_000;
/** After this many requests in a row have used up their retries, the manager counts as down. */
const FAILURES_UNTIL_DOWN = 8;

export interface HttpOptions extends Route, HttpLimits, Pick<Peer, 'networkAdvice'> {
  /** Set where the URL is itself a secret, as a webhook's is. Messages then use this name for it. */
  secretName?: string;
  timeoutSeconds?: number;
  /** Default: four times, after a failure that may pass. */
  retry?: { times: number; when(error: HttpError): boolean };
  /** Ends all reading, as when a Lambda nears its deadline. */
  deadline?: AbortSignal;
  onReply?(): void;
}

/** Reaches one manager or webhook and nothing else, within its limits, and tries again after a passing failure. */
export class HttpClient implements Sender {
  readonly #options: HttpOptions;
  readonly #peer: Peer;
  readonly #closing = new AbortController();
  /** By closing, or by the deadline. */
  readonly #ended: AbortSignal;
  readonly #transport: Transport;
  readonly #limit: LimitFunction;
  readonly #awaitTurn?: () => Promise<void>;
  #lastReplyAt = 0;
  #failuresInARow = 0;
  #down?: HttpError;

  constructor(options: HttpOptions) {
    const { url, secretName, networkAdvice, concurrency = 8, perSecond, deadline } = options;
    this.#options = options;
    this.#peer = { host: secretName ?? new URL(url).host, networkAdvice };
    this.#ended = AbortSignal.any([this.#closing.signal, ...(deadline ? [deadline] : [])]);
    setMaxListeners(0, this.#closing.signal, this.#ended);
    this.#transport = new Transport(options, this.#closing.signal);
    this.#limit = pLimit(concurrency);
    if (perSecond) this.#awaitTurn = rateLimiter(perSecond, this.#ended);
  }

  send(request: HttpRequest): Promise<HttpReply> {
    return this.#limit(() => this.#sendWithRetries(request));
  }

  close(): void {
    this.#closing.abort();
    this.#transport.close();
  }

  async #sendWithRetries(request: HttpRequest): Promise<HttpReply> {
    const { retry = DEFAULT_RETRY } = this.#options;
    let patienceMs = PATIENCE_MS;
    try {
      return await pRetry(() => this.#sendOnce(request), {
        retries: request.once ? 0 : retry.times,
        minTimeout: 100,
        randomize: true,
        shouldRetry: async ({ error }) => {
          if (!(error instanceof HttpError && retry.when(error)) || this.#down) return false;
          const waitMs = error.reply ? Math.min(retryAfterMs(error.reply), patienceMs) : 0;
          patienceMs -= waitMs;
          await pause(waitMs, this.#ended);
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
    if (!this.#down) await this.#awaitTurn?.();
    if (this.#down) throw this.#down;
    const startedAt = performance.now();
    const traced = `${request.method ?? 'GET'} ${this.#options.secretName ?? this.#transport.urlOf(request)}`;
    const reply = await this.#exchange(request, startedAt).catch((error: HttpError) => {
      traceRequest(traced, error.code ?? 'failed', startedAt);
      throw error;
    });
    traceRequest(traced, reply.status, startedAt);
    this.#lastReplyAt = performance.now();
    this.#options.onReply?.();
    if (reply.status >= 300) throw statusFailure(reply);
    this.#failuresInARow = 0;
    return reply;
  }

  async #exchange(request: HttpRequest, startedAt: number): Promise<HttpReply> {
    const { deadline, secretName, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.#options;
    const label = `${request.method ?? 'GET'} ${secretName ?? request.path}`;
    const stall = new AbortController();
    const watchdog = setTimeout(() => stall.abort(), timeoutSeconds * 1000);
    try {
      const signal = deadline ? AbortSignal.any([stall.signal, deadline]) : stall.signal;
      return await this.#transport.exchange(request, { label, signal, onProgress: () => watchdog.refresh() });
    } catch (error) {
      if (error instanceof HttpError) throw error;
      if (deadline?.aborted)
        throw new HttpError('The run ran out of time. Raise its timeout, or split the target.', 'other');
      if (!stall.signal.aborted) throw networkFailure(error, label, this.#peer);
      const stalled = stallFailure(label, timeoutSeconds, this.#peer, this.#lastReplyAt > 0);
      // Without this, every queued request would wait out its own timeout.
      if (!request.mayStall && this.#lastReplyAt < startedAt + timeoutSeconds * 500) this.#down = stalled;
      throw stalled;
    } finally {
      clearTimeout(watchdog);
    }
  }
}
