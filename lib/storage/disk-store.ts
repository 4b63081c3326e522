import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, realpath, rename, rm, rmdir, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import pRetry from 'p-retry';
import { DriftwallError, errorCode } from '../errors.ts';
import { type Content, checkSize, type Store } from './store.ts';

/** A lock whose holder has been silent this long was left by a process that died. */
const STALE_LOCK_MS = 20_000;
const LOCK_RETRIES = { retries: 200, minTimeout: 10, maxTimeout: 250, randomize: true };

const CAUSES: Record<string, string> = {
  EACCES: 'permission was denied',
  EPERM: 'permission was denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a file is in the place of one of its folders',
  EEXIST: 'a file is in the place of one of its folders',
  ELOCKED: 'another run kept it locked. Run again',
};

export class DiskStore implements Store {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  locate(key: string): string {
    return join(this.#root, key);
  }

  async get(key: string): Promise<Uint8Array | undefined> {
    const path = this.locate(key);
    try {
      checkSize(path, (await stat(path)).size);
      return await readFile(path);
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return undefined;
      throw diskFailure(error, `read ${path}`);
    }
  }

  async folders(prefix: string): Promise<string[]> {
    try {
      const entries = await readdir(this.locate(prefix), { withFileTypes: true });
      return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : []));
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return [];
      throw diskFailure(error, `list ${this.locate(prefix)}`);
    }
  }

  async put(key: string, content: Content): Promise<void> {
    // Renaming onto a symbolic link would replace the link.
    const path = await realpath(this.locate(key)).catch(() => this.locate(key));
    const draft = join(dirname(path), `.${randomUUID()}.tmp`);
    try {
      await mkdir(dirname(path), { recursive: true });
      await writeFile(draft, content, { flush: true });
      await rename(draft, path);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => undefined);
      throw diskFailure(error, `write ${path}`);
    }
  }

  async update(key: string, change: (current: Uint8Array | undefined) => Content | undefined): Promise<void> {
    const path = this.locate(key);
    const { lock } = (await import('proper-lockfile')).default;
    let isLost = false;
    const onCompromised = (): void => {
      isLost = true;
    };
    try {
      await mkdir(dirname(path), { recursive: true });
      const release = await pRetry(() => lock(path, { realpath: false, stale: STALE_LOCK_MS, onCompromised }), {
        ...LOCK_RETRIES,
        // Waiting cures only a lock that another run holds, not a folder that cannot be written.
        shouldRetry: ({ error }) => errorCode(error) === 'ELOCKED',
      });
      try {
        const content = change(await this.get(key));
        if (isLost) throw new DriftwallError(`Could not write ${path}: another run took its lock. Run again.`);
        if (content !== undefined) await this.put(key, content);
      } finally {
        if (!isLost) await release();
      }
    } catch (error) {
      throw diskFailure(error, `write ${path}`);
    }
  }

  async prune(pattern: string, before: Date): Promise<void> {
    const { glob } = await import('tinyglobby');
    try {
      for (const path of await glob(pattern, { cwd: this.#root, absolute: true, followSymbolicLinks: false })) {
        if ((await stat(path)).mtime >= before) continue;
        await rm(path);
        if ((await readdir(dirname(path))).length === 0) await rmdir(dirname(path));
      }
    } catch (error) {
      // Another run is pruning the same files.
      if (errorCode(error) !== 'ENOENT') throw diskFailure(error, `delete old files in ${this.#root}`);
    }
  }
}

function diskFailure(error: unknown, what: string): unknown {
  const code = errorCode(error);
  return code ? new DriftwallError(`Could not ${what}: ${CAUSES[code] ?? code}.`) : error;
}
