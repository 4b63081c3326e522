import { once } from 'node:events';
import { type ClientRequest, Agent as PlainAgent } from 'node:http';
import { Agent, type AgentOptions, type RequestOptions } from 'node:https';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect, TLSSocket } from 'node:tls';
import { TunnelAgent, type TunnelOptions } from './proxy.ts';

export interface TlsSettings {
  /** PEM text. */
  ca?: string;
  servername?: string;
  /** SHA-256 in upper-case hexadecimal, without colons. */
  fingerprint?: string;
  certificate?: string;
  key?: string;
}

/** The way to one server. */
export interface Route {
  url: string;
  tls?: TlsSettings;
  /** The URL of a proxy to tunnel through. */
  proxy?: string;
}

export const FINGERPRINT_MISMATCH = 'FINGERPRINT_MISMATCH';

/** `closing` ends every connection, even one that is still shaking hands. */
export function createAgent({ url, tls = {}, proxy }: Route, closing: AbortSignal): PlainAgent {
  const { ca, servername, certificate: cert, key, fingerprint } = tls;
  // Spelled out, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
  const trust = { ca, cert, key, rejectUnauthorized: !fingerprint, ...(servername && { servername }) };
  if (proxy) return new VerifyingTunnelAgent(proxy, closing, trust, fingerprint);
  if (new URL(url).protocol === 'http:') return new PlainAgent({ keepAlive: true });
  const options = { ...trust, keepAlive: true, signal: closing };
  return fingerprint ? new PinningAgent(options, fingerprint) : new Agent(options);
}

/**
 * Holds a socket back until its certificate matches the pin. `checkServerIdentity` cannot do this: Node ignores it
 * for a certificate that no authority signed, and the request goes out with its password.
 */
async function awaitPin(socket: TLSSocket, fingerprint: string): Promise<void> {
  await once(socket, 'secureConnect');
  if (socket.getPeerCertificate().fingerprint256?.replaceAll(':', '') === fingerprint) return;
  socket.destroy();
  throw Object.assign(new Error('The certificate is not the pinned one'), { code: FINGERPRINT_MISMATCH });
}

class PinningAgent extends Agent {
  readonly #fingerprint: string;

  constructor(options: AgentOptions, fingerprint: string) {
    // A resumed session shows no certificate.
    super({ ...options, maxCachedSessions: 0 });
    this.#fingerprint = fingerprint;
  }

  override createConnection(options: RequestOptions, done?: (error: Error | null, socket: Duplex) => void): undefined {
    const socket = connect(options as ConnectionOptions);
    awaitPin(socket, this.#fingerprint).then(
      () => done?.(null, socket),
      (error) => done?.(error, socket),
    );
  }
}

/** Inside the tunnel, the server's certificate is checked just as it is without one. */
class VerifyingTunnelAgent extends TunnelAgent {
  readonly #trust: ConnectionOptions;
  readonly #fingerprint?: string;

  constructor(proxy: string, closing: AbortSignal, trust: ConnectionOptions, fingerprint?: string) {
    super(proxy, closing);
    this.#trust = trust;
    this.#fingerprint = fingerprint;
  }

  override async connect(request: ClientRequest, options: TunnelOptions): Promise<Socket> {
    const socket = await super.connect(request, { ...options, ...this.#trust });
    if (this.#fingerprint && socket instanceof TLSSocket) await awaitPin(socket, this.#fingerprint);
    return socket;
  }
}
