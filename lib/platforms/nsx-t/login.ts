import { type EnvironmentNames, missingCredentials } from '../../config/credentials.ts';
import type { ReadContext } from '../../contract/platform.ts';
import { DriftwallError } from '../../errors.ts';
import { hasStatus } from '../../http/failure.ts';
import { basicAuthorization, type Login, openSession, proveLogin } from '../../http/session.ts';
import type { Headers, Sender } from '../../http/types.ts';
import { NOT_OFFERED, NsxClient } from './client.ts';
import { cloudLoginFor } from './cloud-login.ts';
import { LOCAL, policyUrl } from './paths.ts';

export const environment: EnvironmentNames = {
  username: ['NSXT_USERNAME'],
  password: ['NSXT_PASSWORD'],
  certificate: ['NSXT_CLIENT_AUTH_CERT', 'NSXT_CLIENT_AUTH_CERT_FILE'],
  key: ['NSXT_CLIENT_AUTH_KEY', 'NSXT_CLIENT_AUTH_KEY_FILE'],
  token: ['NSXT_VMC_TOKEN'],
  clientId: ['NSXT_VMC_CLIENT_ID'],
  clientSecret: ['NSXT_VMC_CLIENT_SECRET'],
};

/** A small list that every manager has. */
const DOMAINS = policyUrl(`${LOCAL}/domains`);

class NoSessionError extends DriftwallError {}

export interface Connection {
  client: NsxClient;
  logOut?(): Promise<unknown>;
}

export async function logIn(context: ReadContext): Promise<Connection> {
  const { http, credentials } = context;
  const { username, password, certificate, key } = credentials;
  const cloud = cloudLoginFor(context);
  if (cloud) return { client: new NsxClient(await keepLoggedIn(http, cloud), true) };
  if (certificate && key) return withHeaders(http, {});
  if (!username || !password) {
    const needed =
      'a username and password, or a certificate and key. On VMware Cloud, a token or an OAuth app will do';
    throw missingCredentials(needed, environment);
  }
  const withBasic = (): Promise<Connection> =>
    withHeaders(http, { Authorization: basicAuthorization(username, password) });
  if (context.environment.NSXT_VMC_AUTH_MODE?.trim().toLowerCase() === 'basic') return withBasic();
  try {
    return await withSession(http, username, password);
  } catch (error) {
    if (!hasStatus(error, ...NOT_OFFERED) && !(error instanceof NoSessionError)) throw error;
    return withBasic();
  }
}

async function withHeaders(http: Sender, headers: Headers): Promise<Connection> {
  const client = new NsxClient({ send: (request) => http.send({ ...request, headers }) });
  await proveLogin(() => client.list(DOMAINS));
  return { client };
}

async function withSession(http: Sender, username: string, password: string): Promise<Connection> {
  let headers: Headers = {};
  const session = await keepLoggedIn(http, {
    async logIn() {
      headers = await createSession(http, username, password);
      return headers;
    },
  });
  return {
    client: new NsxClient(session),
    // A session that is left open idles out by itself.
    logOut: () =>
      http.send({ method: 'POST', path: '/api/session/destroy', headers, once: true }).catch(() => undefined),
  };
}

async function createSession(http: Sender, username: string, password: string): Promise<Headers> {
  const { cookies, headers } = await http.send({
    method: 'POST',
    path: '/api/session/create',
    headers: { 'Content-Type': 'application/x-www-form-urlencoded' },
    body: new URLSearchParams({ j_username: username, j_password: password }).toString(),
  });
  const token = headers['x-xsrf-token'];
  if (cookies.length > 0 && token) return { Cookie: cookies.join('; '), 'X-XSRF-TOKEN': token };
  throw new NoSessionError(
    'POST /api/session/create answered without a session. Check the url, and any proxy or login page in front of the manager.',
  );
}

/**
 * NSX answers 403 both when a session has ended and when the account may not read something. Only the first calls for
 * another login, so a session counts as ended once it fails on the list of domains too.
 */
function keepLoggedIn(http: Sender, login: Login): Promise<Sender> {
  const lapses = new Set<unknown>();
  const hasEnded = async (error: unknown, headers?: Headers): Promise<boolean> =>
    mayBeLapse(error) && (await http.send({ path: DOMAINS, headers }).then(() => false, mayBeLapse));
  const watched: Sender = {
    send: (request) =>
      http.send(request).catch(async (error) => {
        if (hasStatus(error, 401) || (await hasEnded(error, request.headers))) lapses.add(error);
        throw error;
      }),
  };
  return openSession(watched, { ...login, hasLapsed: (error) => lapses.delete(error) });
}

function mayBeLapse(error: unknown): boolean {
  return hasStatus(error, 401, 403) && !/not authori[sz]ed|permission|privilege/i.test(error.reply.text);
}
