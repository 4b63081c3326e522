export const MOST_DEPTH = 200;

/** Looks at JSON before it is parsed, when a few megabytes of brackets have not yet become gigabytes of arrays. */
export function nestsTooDeep(json: string): boolean {
  return withinDepth(json) === undefined;
}

/** Asked of the object or list under a top-level key (depth 1), and before that of each one in it (depth 2). */
export type Unwanted = (key: string, depth: number, text: string) => boolean;

/** The same look. It gives the JSON with `null` for what is unwanted, or nothing if it is too deep. */
export function withinDepth(json: string, isUnwanted?: Unwanted): string | undefined {
  const starts: number[] = [];
  const kept: string[] = [];
  let [depth, key, from] = [0, '', 0];
  for (let at = 0; at < json.length && depth <= MOST_DEPTH; at++) {
    const character = json[at];
    if (character === ' ') continue;
    if (character === '"') {
      const end = endOfString(json, at);
      if (depth === 1) key = json.slice(at + 1, end);
      at = end;
    } else if (character === '{' || character === '[') {
      starts[depth++] = at;
    } else if ((character === '}' || character === ']') && --depth <= 2 && depth > 0) {
      const start = starts[depth] as number;
      if (start < from || !isUnwanted?.(key, depth, json.slice(start, at + 1))) continue;
      kept.push(json.slice(from, start), 'null');
      from = at + 1;
    }
  }
  return depth > MOST_DEPTH ? undefined : kept.join('') + json.slice(from);
}

function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at > 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
