import * as z from 'zod';
import type { ReadContext } from '../../contract/platform.ts';
import { readByOffset } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import { openSession } from '../../http/session.ts';
import type { HttpReply, HttpRequest, Sender } from '../../http/types.ts';
import { xmlOf } from '../../http/xml.ts';
import { asList } from '../../json.ts';
import { isSystemOrg, uuidIn } from './ids.ts';
import { loginWith, refusalOf, type Session } from './login.ts';
import { isAtLeast, offeredVersions, versionFor } from './versions.ts';

/** The most that either API gives. */
const PAGE_SIZE = 128;

const recordSchema = z.looseObject({ '@name': z.string(), '@href': z.string().refine(uuidIn) });
export type QueryRecord = z.output<typeof recordSchema>;

/** The reply must be to this query, or what it lacks would look missing. */
function queryPageSchema(kind: string): z.ZodType<{ total: number; records: QueryRecord[] }> {
  const isOfKind = (name: string, suffix = ''): boolean =>
    name.toLowerCase().endsWith(`${kind}${suffix}`.toLowerCase());
  return z
    .looseObject({
      '@name': z
        .string()
        .refine((name) => isOfKind(name))
        .optional(),
      '@total': z.string().regex(/^\d+$/),
    })
    .transform((root) => ({
      total: Number(root['@total']),
      records: Object.entries(root).flatMap(([element, value]) => (isOfKind(element, 'Record') ? asList(value) : [])),
    }))
    .pipe(z.object({ total: z.number(), records: z.array(z.unknown().pipe(recordSchema)) }));
}

export const entitySchema = z.looseObject({ id: z.string().min(1), name: z.string().catch('') });
export type Entity = z.output<typeof entitySchema>;

export interface ReadOptions {
  /** The API version that the reply needs, from `SINCE`. An older server is asked for its newest. */
  since?: number;
  /** Asks for `since` although the server is not known to have it. */
  isGuess?: boolean;
  /** The step after `/cloudapi`. */
  root?: '1.0.0' | '2.0.0';
}

export interface ListOptions extends ReadOptions {
  filter?: string;
  pageSize?: number;
  /** For a list whose items hold an entity without being one. */
  item?: z.ZodType<Entity>;
}

const ADMIN_QUERIES: Record<string, string> = { vApp: 'adminVApp', vm: 'adminVM' };

/** Reads both of Cloud Director's APIs: the XML one under `/api`, and the JSON one under `/cloudapi`. */
export interface VcdClient {
  /** Whether a request can ask for this API version, or a later one. */
  offers(version: number): boolean;
  /** The server does not say which versions it has, so it may be newer than `offers` tells. */
  hidesVersions: boolean;
  query(type: 'vApp' | 'vm' | 'orgVdcNetwork' | 'edgeGateway'): Promise<QueryRecord[]>;
  xml<T>(path: string, root: string, schema: z.ZodType<T>, options?: ReadOptions): Promise<T>;
  list(path: string, options?: ListOptions): Promise<Entity[]>;
  json<T>(path: string, schema: z.ZodType<T>, options?: ReadOptions): Promise<T>;
  logOut(): Promise<void>;
}

export async function connect({ target, credentials, http: direct }: ReadContext, org: string): Promise<VcdClient> {
  const logIn = loginWith(credentials, org);
  const http = /\/api\/*$/.test(target.url) ? oneStepUp(direct) : direct;
  let offered = await offeredVersions(http);
  let current: Session | undefined;
  const session = await openSession(http, {
    async logIn() {
      current = await logIn(http, versionFor(offered));
      return current.headers;
    },
    refusal: refusalOf(credentials, org),
  });
  offered ??= await offeredVersions({
    send: (request) => http.send({ ...request, headers: { ...current?.headers, ...request.headers } }),
  });

  type Get = (path: string, options?: ReadOptions, query?: HttpRequest['query']) => Promise<HttpReply>;
  const accept = (media: string, { since, isGuess }: ReadOptions = {}): Record<string, string> => ({
    Accept: `application/${media};version=${isGuess ? since?.toFixed(1) : versionFor(offered, since)}`,
  });
  const getXml: Get = (path, options, query) =>
    session.send({ path: `/api/${path}`, query, headers: accept('*+xml', options) });
  const getJson: Get = (path, options, query) =>
    session.send({ path: `/cloudapi/${options?.root ?? '1.0.0'}/${path}`, query, headers: accept('json', options) });

  return {
    offers: (version) => isAtLeast(versionFor(offered, version), version),
    hidesVersions: !offered,
    xml: async (path, root, schema, options) => xmlOf(await getXml(path, options), root, schema),
    json: async (path, schema, options) => jsonOf(await getJson(path, options), schema),
    query(kind) {
      const type = (isSystemOrg(org) && ADMIN_QUERIES[kind]) || kind;
      return readByOffset(async ({ page }) => {
        const reply = await getXml('query', {}, { type, format: 'records', page, pageSize: PAGE_SIZE });
        const { records, total } = xmlOf(reply, 'QueryResultRecords', queryPageSchema(kind));
        return { items: records, total };
      }, recordId);
    },
    list: (path, options = {}) => readList((query) => getJson(path, options, query), options),
    async logOut() {
      if (!current?.logOut) return;
      const headers = { ...current.headers, ...accept('*') };
      // A session that cannot be ended lapses by itself.
      await http.send({ method: 'DELETE', path: current.logOut, headers, once: true }).catch(() => undefined);
    },
  };
}

/** The provider's `url` ends in `/api`, and people copy it. The login and the JSON API lie beside that. */
function oneStepUp(http: Sender): Sender {
  return { send: (request) => http.send({ ...request, path: `/..${request.path}` }) };
}

/** A shared network has a record in each VDC that can use it. */
function recordId(record: QueryRecord): string {
  return `${record['@href']} ${record['@vdc']}`;
}

/** Most lists number their pages. Those that come from NSX, such as NAT rules, put a cursor in the link to the next. */
function readList(
  get: (query: HttpRequest['query']) => Promise<HttpReply>,
  { filter, pageSize = PAGE_SIZE, item = entitySchema }: ListOptions,
): Promise<Entity[]> {
  const pageSchema = z.object({ values: z.array(item).nullable(), resultTotal: z.number().nullish() });
  let cursor: string | undefined;
  return readByOffset(
    async ({ page }) => {
      const reply = await get(cursor ? { cursor, pageSize, filter } : { page, pageSize, filter });
      const { values, resultTotal } = jsonOf(reply, pageSchema);
      const next = /<([^<>]*)>[^<]*rel="?[^";,]*nextPage/.exec(reply.headers.link ?? '')?.[1];
      cursor = new URLSearchParams(next?.split('?')[1]).get('cursor') ?? undefined;
      return { items: values ?? [], total: resultTotal ?? undefined, hasMore: next !== undefined };
    },
    ({ id }) => id,
  );
}
