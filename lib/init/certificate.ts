import { once } from 'node:events';
import { isIP } from 'node:net';
import { connect } from 'node:tls';
import { DriftwallError, errorCode } from '../errors.ts';

const HANDSHAKE_SECONDS = 10;

export interface Certificate {
  /** SHA-256, in upper case with colons. */
  fingerprint: string;
  subject: string;
  issuer: string;
  expires: string;
  /** An authority that this machine trusts signed it for this host. */
  isTrusted: boolean;
}

/** Shakes hands and hangs up. No request is sent, so the certificate need not be trusted yet. */
export async function fetchCertificate({ hostname, host: authority, port }: URL): Promise<Certificate> {
  const host = hostname.replace(/^\[|\]$/g, '');
  const servername = isIP(host) ? undefined : host;
  const socket = connect({ host, port: Number(port || 443), servername, rejectUnauthorized: false });
  const timeout = AbortSignal.timeout(HANDSHAKE_SECONDS * 1000);
  try {
    await once(socket, 'secureConnect', { signal: timeout });
    const { fingerprint256, subject, issuer, valid_to } = socket.getPeerCertificate();
    return {
      fingerprint: fingerprint256,
      subject: `${subject?.CN ?? 'no name'}`,
      issuer: `${issuer?.CN ?? 'no name'}`,
      expires: valid_to,
      isTrusted: socket.authorized,
    };
  } catch (error) {
    const cause = timeout.aborted ? 'no answer' : errorCode(error);
    throw new DriftwallError(
      `Could not see the certificate of ${authority} (${cause}). Check the URL and the network.`,
    );
  } finally {
    socket.destroy();
  }
}
