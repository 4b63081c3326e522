import * as z from 'zod';
import type { Attributes } from '../../../estate/object-type.ts';
import { hasStatus } from '../../../http/failure.ts';
import { jsonOf } from '../../../http/replies.ts';
import { basicAuthorization, openSession } from '../../../http/session.ts';
import type { HttpReply, Sender } from '../../../http/types.ts';
import type { Account } from './session.ts';
import type { Reference } from './soap.ts';

/** The most objects in one call that the vendor advises. */
const BATCH_SIZE = 2_000;

/** vCenter 6.5 to 8 serve the first of these, and 7 and later the second. */
const REST = { session: '/rest/com/vmware/cis/session', root: '/rest/com/vmware/cis', id: 'id:', action: '~action' };
const API = { session: '/api/session', root: '/api/cis', id: '', action: 'action' };
type Dialect = typeof REST;

const attachmentsSchema = z
  .array(z.object({ object_id: z.object({ id: z.string() }), tag_ids: z.array(z.string()).nullable() }))
  .nullable();

/** Tags are not in the SOAP API. They have a service and a login of their own. */
export class TaggingClient {
  readonly #http: Sender;
  readonly #dialect: Dialect;

  private constructor(http: Sender, dialect: Dialect) {
    this.#http = http;
    this.#dialect = dialect;
  }

  static async logIn(http: Sender, { username, password }: Account): Promise<TaggingClient> {
    const open = async (dialect: Dialect): Promise<TaggingClient> => {
      const headers = { Authorization: basicAuthorization(username, password) };
      const logIn = async (): Promise<Record<string, string>> => {
        const reply = await http.send({ method: 'POST', path: dialect.session, headers });
        return { 'vmware-api-session-id': resultOf(reply, dialect, z.string().regex(/^[!-~]+$/)) };
      };
      return new TaggingClient(await openSession(http, { logIn }), dialect);
    };
    return open(REST).catch((error) => (hasStatus(error, 404) ? open(API) : Promise.reject(error)));
  }

  /** If it fails, the session idles out, and what was read still stands. */
  async logOut(): Promise<void> {
    await this.#http.send({ method: 'DELETE', path: this.#dialect.session }).catch(() => undefined);
  }

  /** Nothing when it has been deleted. One that the account may not see answers 403, and throws. */
  async get(kind: 'tag' | 'category', id: string): Promise<Attributes | undefined> {
    const { root, id: prefix } = this.#dialect;
    const path = `${root}/tagging/${kind}/${prefix}${encodeURIComponent(id).replaceAll('%3A', ':')}`;
    try {
      const schema = z.looseObject({ id: z.literal(id), name: z.string() });
      return resultOf(await this.#http.send({ path }), this.#dialect, schema);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  /** The ids of the tags on each object that has any, by its managed object id. */
  async attachedTo(objects: readonly Reference[]): Promise<Map<string, string[]>> {
    const batches = Array.from({ length: Math.ceil(objects.length / BATCH_SIZE) }, async (_, index) => {
      const batch = objects.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE);
      const ids = new Set(batch.map(({ id }) => id));
      const reply = await this.#http.send({
        method: 'POST',
        path: `${this.#dialect.root}/tagging/tag-association`,
        query: { [this.#dialect.action]: 'list-attached-tags-on-objects' },
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ object_ids: batch.map(({ type, id }) => ({ type, id })) }),
      });
      const ofThisBatch = attachmentsSchema.refine(
        (rows) => !rows?.length || rows.some((row) => ids.has(row.object_id.id)),
      );
      return resultOf(reply, this.#dialect, ofThisBatch) ?? [];
    });
    return new Map((await Promise.all(batches)).flat().map(({ object_id, tag_ids }) => [object_id.id, tag_ids ?? []]));
  }
}

function resultOf<T>(reply: HttpReply, dialect: Dialect, schema: z.ZodType<T>): T {
  return dialect === API ? jsonOf(reply, schema) : (jsonOf(reply, z.object({ value: schema })).value as T);
}
