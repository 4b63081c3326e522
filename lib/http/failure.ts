import { DriftwallError, errorCode } from '../errors.ts';
import { FINGERPRINT_MISMATCH } from './agent.ts';
import type { HttpReply } from './types.ts';

type FailureKind = 'status' | 'passing' | 'stalled' | 'other';

/** A failed request. It holds no header or body of the request. */
export class HttpError extends DriftwallError {
  readonly kind: FailureKind;
  readonly #reply?: HttpReply;

  constructor(message: string, kind: FailureKind, reply?: HttpReply) {
    super(message);
    this.kind = kind;
    this.#reply = reply;
  }

  /** A getter, so that logging the error does not print the reply. */
  get reply(): HttpReply | undefined {
    return this.#reply;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is HttpError & { reply: HttpReply } {
  return error instanceof HttpError && statuses.includes(error.reply?.status ?? 0);
}

/** Nothing when the manager answers that it has no such object or list. Any other failure is thrown on. */
export async function ifThere<T>(reading: Promise<T>, statuses: readonly number[] = [404]): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}

const PASSING_STATUSES = [429, 502, 503, 504];

export function statusFailure(reply: HttpReply): HttpError {
  const kind = PASSING_STATUSES.includes(reply.status) ? 'passing' : 'status';
  return new HttpError(`${reply.label} answered ${reply.status}. ${cureFor(reply.status)}`, kind, reply);
}

function cureFor(status: number): string {
  if (status < 400) return "driftwall follows no redirect, so set url to the manager's own address.";
  if (status === 401 || status === 403) return 'Check the credentials, and that the account may read this.';
  if (status === 404) return 'Check the url and kind of the target.';
  if (status === 429) return 'The manager kept limiting requests; run again when it is less busy.';
  return "Check the manager's health, then run again.";
}

const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_(?:GET|VERIFY)/;
const CUT_OFF = ['ECONNRESET', 'EPIPE', 'ERR_STREAM_PREMATURE_CLOSE', 'EAI_AGAIN'];

export function networkFailure(error: unknown, label: string, host: string): HttpError {
  const code = errorCode(error) ?? 'unknown error';
  if (CUT_OFF.includes(code)) {
    return new HttpError(`${label} was cut off (${code}). Check the network path to ${host}.`, 'passing');
  }
  return new HttpError(connectionCause(code, host), code === 'ECONNREFUSED' ? 'passing' : 'other');
}

function connectionCause(code: string, host: string): string {
  if (code === 'ERR_INVALID_CHAR') {
    return `The token for ${host} holds a character that no token has, such as a curly quote. Copy it again.`;
  }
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
  return `Could not connect to ${host} (${code}). Check the url, and that the manager is up and reachable.`;
}
