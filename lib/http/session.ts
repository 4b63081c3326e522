import { DriftwallError } from '../errors.ts';
import { HttpError, hasStatus } from './failure.ts';
import type { Headers, HttpReply, HttpRequest, Sender } from './types.ts';

/** Enough for a long read to outlive several sessions, and too few to lock an account. */
const MOST_LOGINS = 4;

export interface Login {
  /** Returns the headers that later requests need. */
  logIn(): Promise<Headers>;
  /** Whether a request failed because its session has ended. Default: status 401. */
  hasLapsed?(error: unknown): boolean;
  refusal?: Refusal;
}

/** Logs in, before any other request. When the session lapses, all requests share one new login. */
export async function openSession(http: Sender, login: Login): Promise<Sender> {
  const { hasLapsed = (error) => hasStatus(error, 401) } = login;
  let session = proveLogin(() => login.logIn(), login.refusal);
  let logins = 1;
  await session;

  const sendIn = async (used: Promise<Headers>, request: HttpRequest): Promise<HttpReply> =>
    http.send({ ...request, headers: { ...(await used), ...request.headers } });

  return {
    async send(request) {
      const used = session;
      try {
        return await sendIn(used, request);
      } catch (error) {
        if (!hasLapsed(error)) throw error;
        if (session === used) {
          if (logins++ >= MOST_LOGINS) throw error;
          session = proveLogin(() => login.logIn(), login.refusal);
        }
        return sendIn(session, request);
      }
    },
  };
}

/** How one kind of login is refused, and what to tell its user. */
export interface Refusal {
  /** Who refused, as the start of a sentence. Default: "The manager". */
  by?: string;
  /** Default: status 401 or 403. */
  when?(error: unknown): boolean;
  cure?: string;
}

const USUAL_CURE =
  "Check the credentials and the account's role. It was not tried again, so as not to lock the account.";

/** Runs the one request that tries the credentials. */
export async function proveLogin<T>(request: () => Promise<T>, refusal: Refusal = {}): Promise<T> {
  const { by = 'The manager', when = (error) => hasStatus(error, 401, 403), cure = USUAL_CURE } = refusal;
  try {
    return await request();
  } catch (error) {
    if (!(error instanceof HttpError && error.reply && when(error))) throw error;
    throw new DriftwallError(`${by} refused the login (${error.reply.label} answered ${error.reply.status}). ${cure}`);
  }
}

export function basicAuthorization(username: string, password: string): string {
  return `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
}
