import { once, setMaxListeners } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { stringify } from 'node:querystring';
import { pipeline, type Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { createHttpsAgent, type TlsSettings } from './agent.ts';
import type { HttpRequest } from './types.ts';

const DEFAULT_HEADERS = { Accept: 'application/json, */*', 'Accept-Encoding': 'gzip', 'User-Agent': 'driftwall' };

/** The connections to one manager. Node's own client knows no redirect or proxy, so no request can go elsewhere. */
export class Transport {
  readonly #base: string;
  readonly #agent: Agent;
  readonly #closing = new AbortController();

  constructor(url: string, tls: TlsSettings = {}) {
    const { protocol, origin, pathname } = new URL(url);
    setMaxListeners(0, this.#closing.signal);
    this.#base = origin + pathname.replace(/\/+$/, '');
    this.#agent = protocol === 'https:' ? createHttpsAgent(tls, this.#closing.signal) : new Agent({ keepAlive: true });
  }

  /** Sends a request once. It resolves when the headers are in, whatever the status. */
  async open({ method, path, query = {}, headers, body }: HttpRequest, signal: AbortSignal): Promise<IncomingMessage> {
    signal.throwIfAborted();
    const url = new URL(`${this.#base}/${path.replace(/^\/+/, '')}`);
    url.search = stringify(Object.fromEntries(Object.entries(query).filter(([, value]) => value !== undefined)));
    const sent = request(url, { method, headers: { ...DEFAULT_HEADERS, ...headers }, agent: this.#agent, signal });
    // Once the reply has begun, a failure shows in its body.
    sent.on('error', () => undefined).end(body);
    const [response] = await once(sent, 'response', { signal });
    return response;
  }

  close(): void {
    this.#closing.abort();
    this.#agent.destroy();
  }
}

export function bodyOf(response: IncomingMessage): Readable {
  if (response.headers['content-encoding']?.toLowerCase() !== 'gzip') return response;
  // Proxies label an empty body as zipped too. One that is cut short fails as HTTP, or else when it is parsed.
  return pipeline(response, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => undefined);
}
