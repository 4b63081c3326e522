import { Agent, type AgentOptions, type RequestOptions } from 'node:https';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, connect } from 'node:tls';

export interface TlsSettings {
  /** PEM text. */
  ca?: string;
  servername?: string;
  /** SHA-256 in upper-case hexadecimal, without colons. */
  fingerprint?: string;
  certificate?: string;
  key?: string;
}

export const FINGERPRINT_MISMATCH = 'FINGERPRINT_MISMATCH';

/**
 * Holds a socket back until its certificate matches the pin. `checkServerIdentity` cannot do this: Node ignores it
 * for a certificate that no authority signed, and the request goes out with its password.
 */
class PinningAgent extends Agent {
  readonly #fingerprint: string;

  constructor(options: AgentOptions, fingerprint: string) {
    super({ ...options, rejectUnauthorized: false, maxCachedSessions: 0 });
    this.#fingerprint = fingerprint;
  }

  override createConnection(options: RequestOptions, done?: (error: Error | null, socket: Duplex) => void): undefined {
    const socket = connect(options as ConnectionOptions);
    const fail = (error: Error): void => done?.(error, socket);
    socket.once('error', fail).once('secureConnect', () => {
      if (socket.getPeerCertificate().fingerprint256?.replaceAll(':', '') !== this.#fingerprint) {
        socket.destroy(
          Object.assign(new Error('The certificate is not the pinned one'), { code: FINGERPRINT_MISMATCH }),
        );
        return;
      }
      socket.off('error', fail);
      done?.(null, socket);
    });
  }
}

/** `closing` ends every connection, even one that is still shaking hands. */
export function createHttpsAgent(tls: TlsSettings, closing: AbortSignal): Agent {
  const { ca, servername, certificate: cert, key, fingerprint } = tls;
  const options = { keepAlive: true, ca, cert, key, signal: closing, ...(servername && { servername }) };
  // Spelled out, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn verification off.
  return fingerprint ? new PinningAgent(options, fingerprint) : new Agent({ ...options, rejectUnauthorized: true });
}
