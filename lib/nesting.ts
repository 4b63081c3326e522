export const MOST_DEPTH = 200;

/** Looks at JSON before it is parsed, when a few megabytes of brackets have not yet become gigabytes of arrays. */
export function nestsTooDeep(json: string): boolean {
  return withinDepth(json, []) === undefined;
}

/** The same look. It gives the JSON with the objects under some top-level keys emptied, or nothing if it is too deep. */
export function withinDepth(json: string, emptied: readonly string[]): string | undefined {
  let [depth, key, kept, from] = [0, '', '', 0];
  for (let at = 0; at < json.length && depth <= MOST_DEPTH; at++) {
    const character = json[at];
    if (character === ' ') continue;
    if (character === '"') {
      const end = endOfString(json, at);
      if (depth === 1) key = json.slice(at + 1, end);
      at = end;
    } else if (character === '{' || character === '[') {
      if (++depth === 2 && emptied.includes(key)) [kept, from] = [kept + json.slice(from, at + 1), json.length];
    } else if ((character === '}' || character === ']') && depth-- === 2 && emptied.includes(key)) from = at;
  }
  return depth > MOST_DEPTH ? undefined : kept + json.slice(from);
}

function endOfString(json: string, start: number): number {
  for (let at = json.indexOf('"', start + 1); at > 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
