import * as z from 'zod';
import { type Credentials, type EnvironmentNames, missingCredentials } from '../../config/credentials.ts';
import { DriftwallError } from '../../errors.ts';
import type { Attributes } from '../../estate/object-type.ts';
import { hasStatus } from '../../http/failure.ts';
import { readPages } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import { basicAuthorization, openSession, proveLogin } from '../../http/session.ts';
import type { Headers, HttpRequest, Sender } from '../../http/types.ts';
import { isRecord } from '../../json.ts';
import { LOCAL, policyUrl } from './paths.ts';

export const environment: EnvironmentNames = {
  username: ['NSXT_USERNAME'],
  password: ['NSXT_PASSWORD'],
  certificate: ['NSXT_CLIENT_AUTH_CERT', 'NSXT_CLIENT_AUTH_CERT_FILE'],
  key: ['NSXT_CLIENT_AUTH_KEY', 'NSXT_CLIENT_AUTH_KEY_FILE'],
};

/** What a manager, or a proxy in front of it, answers about a feature that it lacks. Only a 404 says so of an object. */
export const NOT_OFFERED = [400, 404, 405, 501];

class NoSessionError extends DriftwallError {}

const pageSchema = z
  .object({
    results: z.custom<unknown[]>(Array.isArray).optional(),
    result_count: z.number().nullish(),
    cursor: z.string().nullish(),
  })
  .refine((page) => page.results !== undefined || page.result_count === 0, { path: ['results'] });

/** Reads one NSX Manager. Logging in and out are its only POSTs. */
export class NsxClient {
  readonly #sender: Sender;
  readonly logOut: () => Promise<unknown>;

  private constructor(sender: Sender, logOut: () => Promise<unknown> = async () => undefined) {
    this.#sender = sender;
    this.logOut = logOut;
  }

  static async logIn(http: Sender, { username, password, certificate, key }: Credentials): Promise<NsxClient> {
    if (certificate && key) return NsxClient.#withHeaders(http, {});
    if (!username || !password) {
      throw missingCredentials('a username and password, or a certificate and key', environment);
    }
    try {
      return await NsxClient.#withSession(http, username, password);
    } catch (error) {
      if (!hasStatus(error, ...NOT_OFFERED) && !(error instanceof NoSessionError)) throw error;
      return NsxClient.#withHeaders(http, { Authorization: basicAuthorization(username, password) });
    }
  }

  static async #withHeaders(http: Sender, headers: Headers): Promise<NsxClient> {
    const client = new NsxClient({ send: (request) => http.send({ ...request, headers }) });
    await proveLogin(() => client.list(policyUrl(`${LOCAL}/domains`)));
    return client;
  }

  static async #withSession(http: Sender, username: string, password: string): Promise<NsxClient> {
    let headers: Headers = {};
    const session = await openSession(http, {
      async logIn() {
        headers = await createSession(http, username, password);
        return headers;
      },
      hasLapsed: (error) => hasStatus(error, 401, 403),
    });
    // A session that is left open idles out by itself.
    return new NsxClient(session, () =>
      http.send({ method: 'POST', path: '/api/session/destroy', headers, once: true }).catch(() => undefined),
    );
  }

  async get<T>(request: HttpRequest, schema: z.ZodType<T>): Promise<T> {
    return jsonOf(await this.#sender.send(request), schema);
  }

  /** One object of the Policy API. */
  object(path: string): Promise<Attributes> {
    const isThatObject = (body: unknown): boolean => isRecord(body) && typeof (body.path ?? body.id) === 'string';
    return this.get({ path: policyUrl(path) }, z.custom<Attributes>(isThatObject));
  }

  list(url: string): Promise<unknown[]> {
    return readPages(async (cursor: string | undefined) => {
      const page = await this.get({ path: url, query: { cursor } }, pageSchema);
      const items = page.results ?? [];
      return { items, next: page.cursor || undefined, total: page.result_count ?? undefined };
    }, identityOf);
  }

  /** A realized-state list may give neither cursor nor count. It is then read by offset, up to an empty page. */
  listRealized(url: string): Promise<unknown[]> {
    let byOffset: boolean | undefined;
    return readPages(async (cursor: string | undefined) => {
      const page = await this.get({ path: url, query: { sort_by: 'external_id', cursor } }, pageSchema);
      const items = page.results ?? [];
      byOffset ??= !page.cursor && !page.result_count;
      const offset = items.length > 0 ? String(Number(cursor ?? 0) + items.length) : undefined;
      return { items, next: byOffset ? offset : page.cursor || undefined, total: page.result_count || undefined };
    }, identityOf);
  }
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

function identityOf(item: unknown): unknown {
  return isRecord(item) ? (item.external_id ?? item.path ?? item.id) : item;
}

/** Nothing when the manager has no such object or list. */
export async function ifThere<T>(reading: Promise<T>, statuses = [404]): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}
