import { append, cached } from '../../collections.ts';
import type { Box } from '../box.ts';
import { BoxIndex } from '../box-index.ts';
import type { PathPart } from '../path-model.ts';

export interface Row {
  box: Box;
  part: PathPart;
}

/** Rows by their boxes, in lists that are each indexed when first asked. */
export class Table<R extends Row> {
  readonly #rows = new Map<string, R[]>();
  readonly #indexes = new Map<string, BoxIndex<R>>();
  readonly #base: Table<R> | undefined;
  readonly #hidden: ReadonlySet<PathPart>;

  /** With `base`, it also holds that table's rows but for those of `hidden`, and so costs only as much as a change. */
  constructor(base?: Table<R>, hidden: ReadonlySet<PathPart> = new Set()) {
    this.#base = base;
    this.#hidden = hidden;
  }

  add(row: R, list = ''): void {
    append(this.#rows, list, row);
  }

  meeting(region: Box, list = ''): R[] {
    const rows = this.#rows.get(list);
    const own = rows ? cached(this.#indexes, list, () => new BoxIndex(rows)).meeting(region, () => true) : [];
    if (!this.#base) return own;
    return [...this.#base.meeting(region, list).filter(({ part }) => !this.#hidden.has(part)), ...own];
  }
}
