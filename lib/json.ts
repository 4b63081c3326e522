export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** JSON with sorted keys: equal values give equal text. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(',')}]`;
  if (!isRecord(value)) return JSON.stringify(value) ?? 'null';
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonical(value[key])}`)}}`;
}

/** Every string within a value. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

export function isUnset(value: unknown): value is undefined | null | '' {
  return value === undefined || value === null || value === '';
}

/** XML cannot tell a list of one from a single child, nor an empty list from none. */
export function asList(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  return isUnset(value) ? [] : [value];
}

/** Field tables ask for the same few paths of every object. The limit is for paths that come from data. */
const splitPaths = new Map<string, string[]>();
const MOST_SPLIT_PATHS = 5000;

/** The value at a dotted path, or `undefined`. A `*` step maps the rest of the path over a list. */
export function pick(value: unknown, path: string): unknown {
  let steps = splitPaths.get(path);
  if (!steps) {
    steps = path.split('.');
    if (splitPaths.size < MOST_SPLIT_PATHS) splitPaths.set(path, steps);
  }
  return follow(value, steps, 0);
}

function follow(start: unknown, steps: readonly string[], first: number): unknown {
  let value = start;
  for (let index = first; index < steps.length && value !== undefined; index++) {
    const step = steps[index] as string;
    if (step === '*') return asList(value).flatMap((item) => follow(item, steps, index + 1) ?? []);
    value = typeof value === 'object' ? (value as Record<string, unknown> | null)?.[step] : undefined;
  }
  return value;
}

/** The text at a dotted path, without the white space that XML may put around it. Empty where there is none. */
export function textAt(value: unknown, path: string): string {
  const found = pick(value, path);
  return typeof found === 'string' ? found.trim() : '';
}

/** The records at a dotted path: a JSON list, Terraform's blocks, or XML's repeated elements. */
export function recordsAt(value: unknown, path: string): Record<string, unknown>[] {
  return recordsIn(pick(value, path));
}

export function recordsIn(value: unknown): Record<string, unknown>[] {
  return asList(value).filter(isRecord);
}

/** Copies plain data, passing each value that is no list or record through `map`, with the nearest key above it. */
export function mapLeaves<T>(data: T, map: (value: unknown, key: string, holder: unknown) => unknown): T {
  const walk = (value: unknown, key: string, holder: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => walk(item, key, holder));
    if (!isRecord(value)) return map(value, key, holder);
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, walk(item, name, value)]));
  };
  return walk(data, '', undefined) as T;
}

/** Every value within plain data that is no list or record, in order. */
export function leavesIn(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(leavesIn) : [value];
}
