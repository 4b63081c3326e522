import * as z from 'zod';
import type { Attributes } from '../../estate/object-type.ts';
import { ifThere } from '../../http/failure.ts';
import { readPages } from '../../http/paging.ts';
import { jsonOf } from '../../http/replies.ts';
import type { HttpRequest, Sender } from '../../http/types.ts';
import { isRecord } from '../../json.ts';
import { policyUrl } from './paths.ts';

/** What a manager, or a proxy in front of it, answers about a feature that it lacks. Only a 404 says so of an object. */
export const NOT_OFFERED = [400, 404, 405, 501];

const pageSchema = z
  .object({
    results: z.custom<unknown[]>(Array.isArray).optional(),
    result_count: z.number().nullish(),
    cursor: z.string().nullish(),
  })
  .refine((page) => page.results !== undefined || page.result_count === 0, { path: ['results'] });

const objectSchema = z.custom<Attributes>((body) => isRecord(body) && typeof (body.path ?? body.id) === 'string');

/** Reads one NSX Manager, with nothing but GETs. */
export class NsxClient {
  readonly #sender: Sender;
  /** A provider runs this manager, as on VMware Cloud, and keeps its hosts and its Manager API to itself. */
  isHosted: boolean;

  constructor(sender: Sender, isHosted = false) {
    this.#sender = sender;
    this.isHosted = isHosted;
  }

  async get<T>(request: HttpRequest, schema: z.ZodType<T>): Promise<T> {
    return jsonOf(await this.#sender.send(request), schema);
  }

  /** One object of the Policy API. */
  object(path: string, query?: HttpRequest['query']): Promise<Attributes> {
    return this.get({ path: policyUrl(path), query }, objectSchema);
  }

  /** A last page may keep its cursor, so a list also ends at an empty page, or once all that it counts are in. */
  list(url: string, query?: HttpRequest['query']): Promise<unknown[]> {
    let count = 0;
    let total: number | undefined;
    return readPages(async (cursor: string | undefined) => {
      const page = await this.get({ path: url, query: { ...query, cursor } }, pageSchema);
      const items = page.results ?? [];
      count += items.length;
      total ??= page.result_count ?? undefined;
      const isWhole = items.length === 0 || count === total;
      return { items, next: isWhole ? undefined : page.cursor || undefined, total };
    }, identityOf);
  }

  /** A realized-state list may give neither cursor nor count. It is then read by offset, up to an empty page. */
  listRealized(url: string): Promise<unknown[]> {
    let byOffset: boolean | undefined;
    return readPages(async (cursor: string | undefined) => {
      const page = await this.get({ path: url, query: { sort_by: 'external_id', cursor } }, pageSchema);
      const items = page.results ?? [];
      byOffset ??= !page.cursor && !page.result_count;
      const next = byOffset ? String(Number(cursor ?? 0) + items.length) : page.cursor || undefined;
      return { items, next: items.length > 0 ? next : undefined, total: page.result_count || undefined };
    }, identityOf);
  }

  /** Nothing when this manager lacks the feature, or its provider withholds it. */
  ifOffered<T>(reading: Promise<T>): Promise<T | undefined> {
    return ifThere(reading, this.isHosted ? [403, ...NOT_OFFERED] : NOT_OFFERED);
  }

  /** The records of a list that not every manager has. */
  async listIfOffered(url: string, query?: HttpRequest['query']): Promise<Attributes[] | undefined> {
    return (await this.ifOffered(this.list(url, query)))?.filter(isRecord);
  }
}

function identityOf(item: unknown): unknown {
  return isRecord(item) ? (item.external_id ?? item.path ?? item.id) : item;
}
