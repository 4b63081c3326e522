import * as z from 'zod';
import { type EnvironmentNames, missingCredentials } from '../../config/credentials.ts';
import type { ReadContext } from '../../contract/platform.ts';
import { DriftwallError } from '../../errors.ts';
import { hasStatus } from '../../http/failure.ts';
import { readPages } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import { openSession } from '../../http/session.ts';
import type { Headers, HttpRequest, Sender } from '../../http/types.ts';

export const ENVIRONMENT: EnvironmentNames = { token: ['VRA_REFRESH_TOKEN'] };

const PAGE_SIZE = 200;

export const itemSchema = z.looseObject({ id: z.string().min(1), name: z.string() });
export type Item = z.output<typeof itemSchema>;

const pageSchema = z.object({ content: z.array(itemSchema), totalElements: z.number() });

export type Collection = Pick<HttpRequest, 'path' | 'query'>;

export interface VraClient {
  list(collection: Collection): Promise<Item[]>;
  /** `undefined` when the object is gone. */
  get(collection: Collection, id: string): Promise<Item | undefined>;
}

export async function connect({ http, credentials: { token } }: ReadContext): Promise<VraClient> {
  if (!token) throw missingCredentials('a refresh token as "token"', ENVIRONMENT);
  const session = await openSession(http, { logIn: () => logIn(http, token) });
  return {
    list: ({ path, query }) =>
      readPages<Item, number>(
        async (skip = 0) => {
          const reply = await session.send({ path, query: { ...query, $top: PAGE_SIZE, $skip: skip } });
          const { content: items, totalElements: total } = jsonOf(reply, pageSchema);
          // The server may send fewer than were asked for.
          const seen = skip + items.length;
          return { items, total, next: items.length > 0 && seen < total ? seen : undefined };
        },
        ({ id }) => id,
      ),
    async get({ path, query }, id) {
      try {
        const reply = await session.send({ path: `${path}/${encodeURIComponent(id)}`, query });
        return jsonOf(
          reply,
          itemSchema.refine((item) => item.id === id),
        );
      } catch (error) {
        if (hasStatus(error, 404)) return undefined;
        throw error;
      }
    },
  };
}

async function logIn(http: Sender, refreshToken: string): Promise<Headers> {
  const headers = { Accept: 'application/json' };
  try {
    const reply = await http.send({
      method: 'POST',
      path: '/iaas/api/login',
      headers: { ...headers, 'Content-Type': 'application/json' },
      body: JSON.stringify({ refreshToken }),
    });
    return { ...headers, Authorization: `Bearer ${jsonOf(reply, z.object({ token: z.string().min(1) })).token}` };
  } catch (error) {
    if (!hasStatus(error, 400, 401, 403)) throw error;
    throw new DriftwallError(
      `Aria Automation refused the login (${error.reply.label} answered ${error.reply.status}). The token must be a refresh token, not an access token, and lasts 90 days: make a new one.`,
    );
  }
}
