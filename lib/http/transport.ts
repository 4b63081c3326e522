import { type Agent, validateHeaderValue } from 'node:http';
import { stringify } from 'node:querystring';
import type { Readable } from 'node:stream';
import { Axios, type AxiosHeaders, isAxiosError } from 'axios';
import { createAgent, type Route } from './agent.ts';
import { HttpError } from './failure.ts';
import type { HttpReply, HttpRequest } from './types.ts';

export const MOST_REPLY_BYTES = 256 * 2 ** 20;
/** A reply that brings less than this within the timeout has stalled, even if it still drips. */
const PROGRESS_BYTES = 64 * 1024;

const DEFAULT_HEADERS = { Accept: 'application/json, */*', 'Accept-Encoding': 'gzip', 'User-Agent': 'driftwall' };
/** Otherwise axios calls an empty POST a form. */
const NO_BODY = { 'Content-Type': false };

export interface Attempt {
  label: string;
  signal: AbortSignal;
  onProgress(): void;
}

/** The connections to one server. No redirect, proxy variable or path can take a request elsewhere. */
export class Transport {
  readonly #url: string;
  readonly #agent: Agent;
  readonly #axios: Axios;

  constructor(route: Route, closing: AbortSignal) {
    this.#url = route.url;
    this.#agent = createAgent(route, closing);
    // Unlike `axios.create`, this takes none of the defaults that rewrite a body or throw on a status.
    this.#axios = new Axios({
      adapter: 'http',
      httpAgent: this.#agent,
      httpsAgent: this.#agent,
      proxy: false,
      maxRedirects: 0,
      responseType: 'stream',
    });
  }

  /** An empty path means the URL just as it was given, with its own query. */
  urlOf({ path, query = {} }: HttpRequest): string {
    if (!path) return this.#url;
    const { origin, pathname } = new URL(this.#url);
    const url = new URL(`${origin}${pathname.replace(/\/+$/, '')}/${path.replace(/^\/+/, '')}`);
    url.search = stringify(Object.fromEntries(Object.entries(query).filter(([, value]) => value !== undefined)));
    return url.href;
  }

  /** Sends a request once, and gives the whole reply, whatever its status. */
  async exchange(request: HttpRequest, { label, signal, onProgress }: Attempt): Promise<HttpReply> {
    const { method = 'GET', headers = {}, body } = request;
    // axios would drop the odd character, and try a token that is not the user's.
    for (const [name, value] of Object.entries(headers)) validateHeaderValue(name, value);
    const allHeaders = { ...DEFAULT_HEADERS, ...(body === undefined && NO_BODY), ...headers };
    const response = await this.#axios
      .request<Readable>({ url: this.urlOf(request), method, headers: allHeaders, data: body, signal })
      .catch((error) => Promise.reject((isAxiosError(error) && error.cause) || error));
    const received = response.headers as AxiosHeaders;
    return {
      label,
      status: response.status,
      headers: received.toJSON(true) as HttpReply['headers'],
      cookies: received.getSetCookie().map((cookie) => cookie.replace(/;.*/, '')),
      text: await readBody(response.data, label, onProgress),
    };
  }

  close(): void {
    this.#agent.destroy();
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
