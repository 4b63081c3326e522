// Claims, field tables and translators are ordinary functions. To learn which values one rests on, a preview runs it on
// a view of those values that notes each read.
import type { Path } from '../state/plan-values.ts';

function watched<T extends object>(data: T, reads: Path[], at: Path, countsCopies: boolean): T {
  let beingCopied = new Set<string | symbol>();
  return new Proxy(data, {
    ownKeys(target) {
      const keys = Reflect.ownKeys(target);
      if (!countsCopies) beingCopied = new Set(keys);
      return keys;
    },
    get(target, key) {
      const value: unknown = Reflect.get(target, key);
      const isList = Array.isArray(target);
      if (typeof key === 'symbol' || !Object.hasOwn(target, key) || (isList && key === 'length')) return value;
      const path = [...at, isList ? Number(key) : key];
      if (!beingCopied.delete(key)) reads.push(path);
      return typeof value === 'object' && value !== null ? watched(value, reads, path, true) : value;
    },
  });
}

/**
 * The paths that `work` reads of `data`, up to where it throws if it does. Unless `countsCopies`, a claim that starts
 * with `{ ...attributes }` has not thereby read them all.
 */
export function pathsReadBy<T extends object>(data: T, work: (data: T) => unknown, countsCopies = false): Path[] {
  const reads: Path[] = [];
  try {
    work(watched(data, reads, [], countsCopies));
  } catch {
    // Whoever does the work in earnest reports its failure.
  }
  return reads;
}
