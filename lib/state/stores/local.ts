import { type Dirent, readdir } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, posix } from 'node:path';
import type { StateSource } from '../../config/schema.ts';
import { DriftwallError, errorCode } from '../../errors.ts';
import { decodeText } from '../../text.ts';
import { type StatePattern, statePattern, stateUri } from '../uri.ts';
import type { Listed, StateBackend } from './backend.ts';

export function localStore(source: StateSource, folder: string): StateBackend {
  const pattern = statePattern(source, folder);
  const literal = stateUri(source.uri, folder);
  const spell = (path: string): string => (isAbsolute(source.uri) ? path : posix.relative(stateUri('.', folder), path));
  return {
    async list() {
      // A name such as "net[old].tfstate" is not always meant as a glob.
      const isLiteral = !pattern.glob || (await stat(literal).catch(() => undefined))?.isFile();
      const paths = (isLiteral ? [literal] : await expand(pattern)).filter(pattern.matches);
      return (await Promise.all(paths.map((path) => describe(path, spell(path))))).flat();
    },
  };
}

async function expand({ base, glob: pattern = '', excludes }: StatePattern): Promise<string[]> {
  const { glob } = await import('tinyglobby');
  const failures: DriftwallError[] = [];
  // The library passes over a folder that it cannot open, and the states in it would go unread unnoticed.
  const watchedReaddir = (path: string, _: unknown, done: (error: Error | null, entries: Dirent[]) => void): void =>
    readdir(path, { withFileTypes: true }, (error, entries) => {
      if (error && !isAbsent(error) && !excludes(stateUri(path, base))) failures.push(failure(error, `list ${path}`));
      done(error, entries);
    });
  const paths = await glob(pattern, {
    cwd: base,
    absolute: true,
    dot: true,
    expandDirectories: false,
    ignore: ['**/{.terraform,.git,node_modules}/**'],
    fs: { readdir: watchedReaddir as typeof readdir },
  });
  if (failures[0]) throw failures[0];
  return paths;
}

async function describe(path: string, uri: string): Promise<Listed[]> {
  try {
    const [stats, identity, lock] = await Promise.all([stat(path), realpath(path), readLock(path)]);
    if (stats.isDirectory()) throw new DriftwallError(`This is a folder. Write ${uri || '.'}/**/*.tfstate.`);
    const read = (): Promise<Buffer> =>
      readFile(path).catch((error) => Promise.reject(failure(error, 'read the state')));
    return [{ uri, identity, version: `${stats.ino} ${stats.mtimeMs} ${stats.size}`, size: stats.size, lock, read }];
  } catch (error) {
    if (isAbsent(error)) return [];
    const read = (): Promise<never> => Promise.reject(failure(error, 'read the state'));
    return [{ uri, identity: path, version: '', size: 0, read }];
  }
}

async function readLock(path: string): Promise<string | undefined> {
  const lockFile = join(dirname(path), `.${basename(path)}.lock.info`);
  // Asking first spares hundreds of states from each opening a file at once.
  if (!(await stat(lockFile).catch(() => undefined))) return undefined;
  return readFile(lockFile).then(decodeText, (error) => (isAbsent(error) ? undefined : ''));
}

function isAbsent(error: unknown): boolean {
  return errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';
}

function failure(error: unknown, what: string): DriftwallError {
  if (error instanceof DriftwallError) return error;
  const code = errorCode(error);
  const cause =
    code === 'EACCES' ? 'permission was denied. Allow reading it, or exclude it' : `the system answered ${code}`;
  return new DriftwallError(`Could not ${what}: ${cause}.`);
}
