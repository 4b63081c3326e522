import { DriftwallError } from '../errors.ts';

/** The limits of a state or plan. */
export const MOST_BYTES = 256 * 2 ** 20;
export const MOST_DEPTH = 200;

export function tooLarge(): DriftwallError {
  return new DriftwallError(`The state is larger than the limit of ${MOST_BYTES / 2 ** 20} MB. Split or exclude it.`);
}

export function tooDeep(): DriftwallError {
  return new DriftwallError(
    `The file nests deeper than the limit of ${MOST_DEPTH} levels. Check that Terraform wrote it.`,
  );
}

/** Gives `undefined` for what is not JSON: the parser's own error quotes the text, secrets included. */
export function parseJson(text: string): unknown {
  if (!/^\s*\{/.test(text)) return undefined;
  if (nestsTooDeep(text)) throw tooDeep();
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Looks before parsing, when a few megabytes of brackets have not yet become gigabytes of arrays. */
function nestsTooDeep(text: string): boolean {
  let depth = 0;
  for (let at = 0; at < text.length && depth <= MOST_DEPTH; at++) {
    const character = text[at];
    if (character === ' ') continue;
    if (character === '"') at = endOfString(text, at);
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
  }
  return depth > MOST_DEPTH;
}

function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}
