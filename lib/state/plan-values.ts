import { isRecord } from '../json.ts';

/** The steps from a resource's attributes to one value. */
export type Path = readonly (string | number)[];

/**
 * A hole is a value that a preview does not have. Terraform leaves such a key out, which reads as "any" or `false`, so
 * each is given one of these words in its place.
 */
export const HOLES = {
  /** The configuration sets it from something that the apply makes. */
  unknown: '(known after apply)',
  /** No expression sets it, so the platform will choose. A dynamic block of unknown length looks the same. */
  chosen: '(chosen by the platform)',
  /** It was not sent to the stack, and the plan changes it. */
  withheld: '(not sent)',
  /** It was not sent to the stack, and the plan leaves it as it is. */
  unchanged: '(not sent, and unchanged)',
} as const;

const WORDS = new Set<unknown>(Object.values(HOLES));

export function isHole(value: unknown): boolean {
  return WORDS.has(value);
}

function entriesOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return isRecord(value) ? Object.entries(value) : [];
}

/** Where `value` holds something that `isWanted`. Nothing within such a thing is looked at. */
export function pathsTo(value: unknown, isWanted: (inner: unknown) => boolean, path: Path = []): Path[] {
  if (isWanted(value)) return [path];
  return entriesOf(value).flatMap(([step, inner]) => pathsTo(inner, isWanted, [...path, step]));
}

/** Where `after_unknown` or `after_sensitive` has a mark. */
export function markedPaths(marks: unknown): Path[] {
  return pathsTo(marks, (mark) => mark === true).filter((path) => path.length > 0);
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((inner, step) => (inner as Record<string, unknown> | undefined)?.[step], value);
}

/** A copy with something else at each of `paths`. */
export function withValuesAt<T>(value: T, paths: readonly Path[], valueFor: (path: Path) => unknown): T {
  const copy = paths.length > 0 ? structuredClone(value) : value;
  for (const path of paths) {
    let holder = copy as Record<string, unknown>;
    for (const [at, step] of path.slice(0, -1).entries()) {
      holder[step] ??= typeof path[at + 1] === 'number' ? [] : {};
      holder = holder[step] as Record<string, unknown>;
    }
    holder[`${path.at(-1)}`] = valueFor(path);
  }
  return copy;
}

/** "rule[1].source_groups" */
export function pathText(path: Path): string {
  return path.map((step, at) => (typeof step === 'number' ? `[${step}]` : at > 0 ? `.${step}` : step)).join('');
}
