import * as z from 'zod';
import type { ReadContext } from '../../contract/platform.ts';
import { ifThere } from '../../http/failure.ts';
import { readByOffset } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import type { HttpRequest } from '../../http/types.ts';
import { logIn } from './login.ts';

const PAGE_SIZE = 200;

export const itemSchema = z.looseObject({ id: z.string().min(1), name: z.string() });
export type Item = z.output<typeof itemSchema>;

/** The list of projects may come without its total. */
const pageSchema = z.object({ content: z.array(itemSchema), totalElements: z.number().nullish() });

export type Collection = Pick<HttpRequest, 'path' | 'query'>;

export interface VraClient {
  list(collection: Collection): Promise<Item[]>;
  /** `undefined` when the object is gone. */
  get(collection: Collection, id: string): Promise<Item | undefined>;
}

export async function connect(context: ReadContext): Promise<VraClient> {
  const session = await logIn(context);
  return {
    list: ({ path, query }) =>
      readByOffset(
        async ({ offset }) => {
          const reply = await session.send({ path, query: { ...query, $top: PAGE_SIZE, $skip: offset } });
          const { content, totalElements } = jsonOf(reply, pageSchema);
          return { items: content, total: totalElements ?? undefined };
        },
        ({ id }) => id,
      ),
    async get({ path, query }, id) {
      const reply = await ifThere(session.send({ path: `${path}/${encodeURIComponent(id)}`, query }));
      const schema = itemSchema.refine((item) => item.id === id);
      return reply && jsonOf(reply, schema);
    },
  };
}
