import pLimit from 'p-limit';
import * as z from 'zod';
import { type Credentials, type EnvironmentNames, missingCredentials } from '../../config/credentials.ts';
import type { Attributes } from '../../estate/object-type.ts';
import { hasStatus, ifThere } from '../../http/failure.ts';
import { readByOffset } from '../../http/paging.ts';
import { shaped } from '../../http/replies.ts';
import { basicAuthorization } from '../../http/session.ts';
import type { HttpRequest, Sender } from '../../http/types.ts';
import { xmlOf } from '../../http/xml.ts';
import { asList, isRecord, pick } from '../../json.ts';

export const ENVIRONMENT: EnvironmentNames = { username: ['NSXUSERNAME'], password: ['NSXPASSWORD'] };

export const SERVICES = '/api/2.0/services';
export const CONCURRENCY = 16;
const PAGE_SIZE = 1024;

/** An element with no children parses as text. */
const element = z.union([
  z.custom<Attributes>(isRecord),
  z
    .string()
    .trim()
    .length(0)
    .transform((): Attributes => ({})),
]);
const identified = z.looseObject({ objectId: z.string().min(1), name: z.string().default('') });
const count = z
  .string()
  .regex(/^\s*\d+\s*$/)
  .transform(Number);

/** An object as every list of the services API gives it. */
export type Item = z.output<typeof identified>;

/** Where a list lives. `items` is the path to them from the root element. */
export interface Listing {
  path: string;
  root: string;
  items: string;
}

/** Sends only GET requests, none with a body: one NSX-V GET changes the firewall when it is given one. */
export class NsxvClient {
  readonly #http: Sender;
  readonly #headers: Record<string, string>;
  readonly #limit = pLimit(CONCURRENCY);
  #refusal?: Error;

  constructor(http: Sender, { username, password, token }: Credentials) {
    const authorization = username && password ? basicAuthorization(username, password) : token && `AUTHTOKEN ${token}`;
    if (!authorization) throw missingCredentials('a username and password', ENVIRONMENT);
    this.#http = http;
    this.#headers = { Authorization: authorization, Accept: 'application/xml' };
  }

  document(path: string, root: string, query?: HttpRequest['query']): Promise<Attributes> {
    return this.#limit(async () => {
      // Every request is a login, so going on after a refusal would lock the account.
      if (this.#refusal) throw this.#refusal;
      try {
        return xmlOf(await this.#http.send({ path, query, headers: this.#headers }), root, element);
      } catch (error) {
        if (hasStatus(error, 401)) this.#refusal = error;
        throw error;
      }
    });
  }

  /** For a feature that a manager or an edge may simply not have. */
  async documentIfAny(path: string, root: string): Promise<Attributes> {
    return (await ifThere(this.document(path, root))) ?? {};
  }

  async list({ path, root, items }: Listing): Promise<Item[]> {
    return itemsOf(await this.document(path, root), path, items);
  }

  /** Older managers send no `pagingInfo`, and then the list is whole. Each list spells its parameters its own way. */
  pages({ path, root, items }: Listing, [startName, sizeName] = ['startIndex', 'pageSize']): Promise<Item[]> {
    return readByOffset(
      async ({ offset }) => {
        const page = await this.document(path, root, { [startName]: offset, [sizeName]: PAGE_SIZE });
        const totalCount = pick(page, items.replace(/[^.]+$/, 'pagingInfo.totalCount'));
        const total = shaped({ label: `GET ${path}` }, totalCount, count.optional());
        return { items: itemsOf(page, path, items), total, hasMore: false };
      },
      ({ objectId }) => objectId,
    );
  }
}

function itemsOf(document: Attributes, path: string, items: string): Item[] {
  return shaped({ label: `GET ${path}` }, asList(pick(document, items)), z.array(identified));
}
