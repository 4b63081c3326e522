import { createHash } from 'node:crypto';
import type { RunRequest } from '../contract/run.ts';
import { DriftwallError } from '../errors.ts';
import type { RunResult } from '../findings/schema.ts';
import type { TargetResult } from '../judge/result.ts';
import type { Store } from '../storage/store.ts';
import { WORK } from './layout.ts';
import { pack, unpack } from './packing.ts';
import type { Ask } from './protocol.ts';

/** State writes that one run will check. */
export interface Burst {
  /** The id of that run. */
  id: string;
  /** Those whose states were written. */
  targets: string[];
  firstWrittenAt: number;
  lastWrittenAt: number;
  /** Its run has stopped waiting, so a further write needs another. */
  isClosed?: true;
}

/** One file that only the stack's own functions write, so its content is taken on trust. */
class WorkFile<T> {
  readonly #store: Store;
  readonly #key: string;

  constructor(store: Store, name: string) {
    this.#store = store;
    this.#key = `${name}.json.gz`;
  }

  async find(): Promise<T | undefined> {
    const bytes = await this.#store.get(this.#key);
    return bytes && (unpack(bytes) as T);
  }

  async read(): Promise<T> {
    return unpack(await this.readPacked()) as T;
  }

  async readPacked(): Promise<Uint8Array> {
    const bytes = await this.#store.get(this.#key);
    if (bytes) return bytes;
    throw new DriftwallError(`${this.#store.locate(this.#key)} is gone. Run again.`);
  }

  write(value: T): Promise<void> {
    return this.#store.put(this.#key, pack(value));
  }

  /** Loses no update that races with this one. Gives the content that the file is left with. */
  async update(change: (current: T | undefined) => T): Promise<T> {
    let latest: T | undefined;
    await this.#store.update(this.#key, (bytes) => {
      const current = bytes && (unpack(bytes) as T);
      latest = change(current);
      return latest === current ? undefined : pack(latest);
    });
    return latest as T;
  }
}

/** What the steps of a run pass to each other. */
export class WorkFiles {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  burst(): WorkFile<Burst> {
    return new WorkFile(this.#store, `${WORK.burst}latest`);
  }

  ask(id: string): WorkFile<Ask> {
    return new WorkFile(this.#store, WORK.asks + id);
  }

  request(id: string): WorkFile<RunRequest> {
    return new WorkFile(this.#store, WORK.requests + id);
  }

  scan(id: string, target: string): WorkFile<TargetResult> {
    return new WorkFile(this.#store, `${WORK.scans}${id}/${createHash('sha256').update(target).digest('hex')}`);
  }

  result(id: string): WorkFile<RunResult> {
    return new WorkFile(this.#store, WORK.results + id);
  }
}
