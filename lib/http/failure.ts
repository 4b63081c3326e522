import { DriftwallError } from '../errors.ts';
import type { HttpReply } from './types.ts';

type FailureKind = 'status' | 'passing' | 'stalled' | 'other';

/** A failed request. It holds no header or body of the request. */
export class HttpError extends DriftwallError {
  readonly kind: FailureKind;
  /** Why no reply came, such as `ECONNREFUSED`. */
  readonly code?: string;
  readonly #reply?: HttpReply;

  constructor(message: string, kind: FailureKind, { reply, code }: { reply?: HttpReply; code?: string } = {}) {
    super(message);
    this.kind = kind;
    this.code = code;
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
  return new HttpError(`${reply.label} answered ${reply.status}. ${cureFor(reply.status)}`, kind, { reply });
}

function cureFor(status: number): string {
  if (status < 400) return "driftwall follows no redirect, so set url to the manager's own address.";
  if (status === 401 || status === 403) return 'Check the credentials, and that the account may read this.';
  if (status === 404) return 'Check the url and kind of the target.';
  if (status === 429) return 'The manager kept limiting requests; run again when it is less busy.';
  return "Check the manager's health, then run again.";
}
