import * as z from 'zod';
import { DriftwallError } from '../../errors.ts';
import { hasStatus } from '../../http/failure.ts';
import { type Page, readPages } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import type { Sender } from '../../http/types.ts';

/** As kubectl asks. */
const PAGE_SIZE = 500;
const MOST_RESTARTS = 2;

/** One of the API's lists, across all namespaces. */
export interface Listing<T> {
  path: string;
  /** The kind of its items. */
  name: string;
  item: z.ZodType<T>;
}

/** A continue token expires with the revision that it reads. Carrying on from a newer one could skip objects. */
export async function list<T extends { identity: { key: string } }>(
  api: Sender,
  listing: Listing<T>,
  restarts = 0,
): Promise<T[]> {
  try {
    return await readPages(pageReader(api, listing), ({ identity }) => identity.key);
  } catch (error) {
    if (!hasStatus(error, 410)) throw error;
    if (restarts < MOST_RESTARTS) return list(api, listing, restarts + 1);
    throw new DriftwallError(
      'the list kept expiring before its last page (410). Run again when the cluster is less busy.',
    );
  }
}

function pageReader<T>(api: Sender, { path, name, item }: Listing<T>): (cursor?: string) => Promise<Page<T, string>> {
  const schema = z.object({
    kind: z.literal(`${name}List`).optional(),
    metadata: z
      .object({ continue: z.string().nullish(), remainingItemCount: z.number().nullish() })
      .refine((page) => page.continue || !page.remainingItemCount),
    items: z.array(item),
  });
  return async (cursor) => {
    const { items, metadata } = jsonOf(await api.send({ path, query: { limit: PAGE_SIZE, continue: cursor } }), schema);
    return { items, next: metadata.continue || undefined };
  };
}
