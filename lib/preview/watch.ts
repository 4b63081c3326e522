import type { Path } from '../state/plan-values.ts';

/**
 * A view of plain data that reports each read at any depth, and gives what `onRead` returns for it. Claims, field tables
 * and translators are ordinary functions, and this is how a preview learns which values they rest on.
 */
export function watched<T extends object>(data: T, onRead: (path: Path, value: unknown) => unknown, at: Path = []): T {
  return new Proxy(data, {
    get(target, key) {
      const value: unknown = Reflect.get(target, key);
      const isList = Array.isArray(target);
      if (typeof key === 'symbol' || !Object.hasOwn(target, key) || (isList && key === 'length')) return value;
      const path = [...at, isList ? Number(key) : key];
      const given = onRead(path, value);
      return typeof given === 'object' && given !== null ? watched(given, onRead, path) : given;
    },
  });
}

/** The paths that `work` reads of `data`, up to where it throws if it does. */
export function pathsReadBy<T extends object>(data: T, work: (data: T) => unknown): Path[] {
  const paths: Path[] = [];
  const view = watched(data, (path, value) => {
    paths.push(path);
    return value;
  });
  try {
    work(view);
  } catch {
    // Whoever does the work in earnest reports its failure.
  }
  return paths;
}
