import { errorCode } from '../errors.ts';
import { FINGERPRINT_MISMATCH } from './agent.ts';
import { HttpError } from './failure.ts';

/** The server, as messages speak of it. */
export interface Peer {
  host: string;
  /** What to check when no connection can be made from where this process runs. */
  networkAdvice?: string;
}

const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_(?:GET|VERIFY)/;
const CUT_OFF = ['ECONNRESET', 'EPIPE', 'ERR_STREAM_PREMATURE_CLOSE'];
const MAY_PASS = ['ECONNREFUSED', 'EAI_AGAIN'];

const UNRESOLVED = 'Its name does not resolve from here. Check the url, and that DNS can be reached.';
const DROPPED =
  'Most likely there is no route, or a firewall drops the packets. Where a proxy must be used, check the target\'s "proxy".';

const LIKELY_CAUSES: Record<string, string> = {
  ENOTFOUND: UNRESOLVED,
  EAI_AGAIN: UNRESOLVED,
  ETIMEDOUT: DROPPED,
  EHOSTUNREACH: DROPPED,
  ENETUNREACH: DROPPED,
  ECONNREFUSED: 'Nothing accepts connections on that port. Check the url, and that the manager is up.',
};

/** The error itself is dropped: axios keeps the whole request in it, password and all. */
export function networkFailure(error: unknown, label: string, peer: Peer): HttpError {
  const code = errorCode(error) ?? 'unknown error';
  if (CUT_OFF.includes(code)) {
    return new HttpError(`${label} was cut off (${code}). Check the network path to ${peer.host}.`, 'passing', {
      code,
    });
  }
  const message = tlsCause(code, peer.host) ?? connectionCause(code, peer);
  return new HttpError(message, MAY_PASS.includes(code) ? 'passing' : 'other', { code });
}

/** A server that has not answered once was most likely never reached. */
export function stallFailure(label: string, seconds: number, peer: Peer, hasAnswered: boolean): HttpError {
  const stalled = `${peer.host} stalled for ${seconds} s on ${label}`;
  const message = hasAnswered
    ? `${stalled}. Check that it is up and reachable, or raise the target's timeout.`
    : advised(`${stalled}, and never answered. ${DROPPED} If it is only slow, raise the target's timeout.`, peer);
  return new HttpError(message, 'stalled', { code: `silent for ${seconds} s` });
}

function connectionCause(code: string, peer: Peer): string {
  if (code === 'ERR_INVALID_CHAR') {
    return `The token for ${peer.host} holds a character that no token has, such as a curly quote. Copy it again.`;
  }
  const cause = LIKELY_CAUSES[code] ?? 'Check the url, and that the manager is up and reachable.';
  return advised(`Could not connect to ${peer.host} (${code}). ${cause}`, peer);
}

function advised(message: string, { networkAdvice }: Peer): string {
  return networkAdvice ? `${message} ${networkAdvice}` : message;
}

function tlsCause(code: string, host: string): string | undefined {
  if (code === FINGERPRINT_MISMATCH) {
    return `The certificate of ${host} does not match tls.fingerprint, so nothing was sent. If it was renewed, confirm the new fingerprint and update the target.`;
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `The certificate of ${host} is for another name. Use that name in url, or set tls.servername.`;
  }
  if (code === 'CERT_HAS_EXPIRED') return `The certificate of ${host} has expired. Renew it, or set tls.fingerprint.`;
  if (code.includes('ALERT') || code.startsWith('ERR_OSSL')) {
    return `TLS with ${host} failed (${code}). Check the client certificate and key.`;
  }
  if (UNTRUSTED.test(code)) {
    return `The certificate of ${host} is not trusted (${code}). Set tls.ca to its authority's PEM file, or tls.fingerprint.`;
  }
  return undefined;
}
