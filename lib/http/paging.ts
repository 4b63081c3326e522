import { DriftwallError } from '../errors.ts';

const MOST_PAGES = 10_000;

export interface Page<T, Cursor> {
  items: readonly T[];
  /** Where the next page starts. Absent on the last. */
  next?: Cursor;
  /** How many items the whole list has, if the page says. */
  total?: number;
}

/** Reads a whole list or throws: one that repeats or falls short would make objects look missing. */
export async function readPages<T, Cursor>(
  readPage: (cursor: Cursor | undefined) => Promise<Page<T, Cursor>>,
  idOf: (item: T) => unknown,
): Promise<T[]> {
  const items: T[] = [];
  const earlierIds = new Set<unknown>();
  const cursors = new Set<Cursor>();
  let cursor: Cursor | undefined;
  let total: number | undefined;
  do {
    const page = await readPage(cursor);
    const ids = page.items.map(idOf).filter((id) => id !== undefined);
    if (ids.some((id) => earlierIds.has(id)) || (page.next !== undefined && cursors.has(page.next))) {
      throw new DriftwallError('a page of the list repeated an earlier one. Run again when the manager is quiet.');
    }
    for (const id of ids) earlierIds.add(id);
    for (const item of page.items) items.push(item);
    total ??= page.total;
    cursor = page.next;
    if (cursor !== undefined && cursors.add(cursor).size > MOST_PAGES) {
      throw new DriftwallError(`the list is longer than the limit of ${MOST_PAGES} pages.`);
    }
  } while (cursor !== undefined);
  if (total !== undefined && items.length < total) {
    throw new DriftwallError(`the list ended after ${items.length} of its ${total} items. Run again.`);
  }
  return items;
}

export interface CountedPage<T> {
  items: readonly T[];
  /** How many items the whole list has, if the page says. */
  total?: number;
  /** Whether the page says that another follows, as with a link. */
  hasMore?: boolean;
}

/**
 * Reads a list whose pages are asked for by how many items came before, or by their number from 1. A server may send
 * fewer items than were asked for, so a list that gives neither `total` nor `hasMore` is read up to an empty page.
 */
export function readByOffset<T>(
  readPage: (place: { offset: number; page: number }) => Promise<CountedPage<T>>,
  idOf: (item: T) => unknown,
): Promise<T[]> {
  let offset = 0;
  return readPages<T, number>(async (page = 1) => {
    const { items, total, hasMore } = await readPage({ offset, page });
    offset += items.length;
    const mayGoOn = total === undefined ? hasMore === undefined : offset < total;
    return { items, total, next: hasMore || (mayGoOn && items.length > 0) ? page + 1 : undefined };
  }, idOf);
}
