import * as z from 'zod';
import type { ReadContext } from '../../contract/platform.ts';
import { readPages } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import { openSession } from '../../http/session.ts';
import type { HttpRequest, Sender } from '../../http/types.ts';
import { xmlOf } from '../../http/xml.ts';
import { asList } from '../../json.ts';
import { isSystemOrg, uuidIn } from './ids.ts';
import { chooseVersion, hasCloudApi, loginWith, type Session } from './login.ts';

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

export interface ListOptions {
  filter?: string;
  /** For a list whose items hold an entity without being one. */
  item?: z.ZodType<Entity>;
}

const ADMIN_QUERIES: Record<string, string> = { vApp: 'adminVApp', vm: 'adminVM' };

/** Reads both of Cloud Director's APIs: the XML one under `/api`, and the JSON one under `/cloudapi/1.0.0`. */
export interface VcdClient {
  hasCloudApi: boolean;
  query(type: 'vApp' | 'vm' | 'orgVdcNetwork' | 'edgeGateway'): Promise<QueryRecord[]>;
  xml<T>(path: string, root: string, schema: z.ZodType<T>): Promise<T>;
  list(path: string, options?: ListOptions): Promise<Entity[]>;
  json<T>(path: string, schema: z.ZodType<T>): Promise<T>;
  logOut(): Promise<void>;
}

export async function connect({ target, credentials, http: direct }: ReadContext, org: string): Promise<VcdClient> {
  const logIn = loginWith(credentials, org);
  const http = /\/api\/*$/.test(target.url) ? oneStepUp(direct) : direct;
  const version = await chooseVersion(http);
  let current: Session | undefined;
  const session = await openSession(http, {
    async logIn() {
      current = await logIn(http, version);
      return current.headers;
    },
  });
  const xmlHeaders = { Accept: `application/*+xml;version=${version}` };
  const jsonHeaders = { Accept: `application/json;version=${version}` };
  const getXml = (path: string, query?: HttpRequest['query']): ReturnType<Sender['send']> =>
    session.send({ path: `/api/${path}`, query, headers: xmlHeaders });
  const getJson = (path: string, query?: HttpRequest['query']): ReturnType<Sender['send']> =>
    session.send({ path: `/cloudapi/1.0.0/${path}`, query, headers: jsonHeaders });

  return {
    hasCloudApi: hasCloudApi(version),
    xml: async (path, root, schema) => xmlOf(await getXml(path), root, schema),
    json: async (path, schema) => jsonOf(await getJson(path), schema),
    query(kind) {
      const type = (isSystemOrg(org) && ADMIN_QUERIES[kind]) || kind;
      return numberedPages(recordId, async (page) => {
        const reply = await getXml('query', { type, format: 'records', page, pageSize: PAGE_SIZE });
        const { records, total } = xmlOf(reply, 'QueryResultRecords', queryPageSchema(kind));
        return { items: records, total };
      });
    },
    list: (path, { filter, item = entitySchema } = {}) =>
      numberedPages(
        ({ id }: Entity) => id,
        async (page) => {
          const reply = await getJson(path, { page, pageSize: PAGE_SIZE, filter });
          const { values, resultTotal } = jsonOf(
            reply,
            z.object({ values: z.array(item).nullable(), resultTotal: z.number().nullish() }),
          );
          const linksOn = /rel="?[^";,]*nextPage/.test(reply.headers.link ?? '');
          return { items: values ?? [], total: resultTotal ?? undefined, linksOn };
        },
      ),
    async logOut() {
      if (!current?.logOut) return;
      const headers = { ...current.headers, Accept: `application/*;version=${version}` };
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

function numberedPages<T>(
  idOf: (item: T) => string,
  readPage: (page: number) => Promise<{ items: T[]; total?: number; linksOn?: boolean }>,
): Promise<T[]> {
  let seen = 0;
  return readPages<T, number>(async (page = 1) => {
    const { items, total, linksOn } = await readPage(page);
    seen += items.length;
    const hasMore = linksOn || (items.length > 0 && seen < (total ?? 0));
    return { items, total, next: hasMore ? page + 1 : undefined };
  }, idOf);
}
