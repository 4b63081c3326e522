import { DriftwallError } from '../errors.ts';
import { MOST_DEPTH, type Unwanted, withinDepth } from '../nesting.ts';

/** The limit of a state or plan. */
export const MOST_BYTES = 256 * 2 ** 20;

export function tooLarge(): DriftwallError {
  return new DriftwallError(`The state is larger than the limit of ${MOST_BYTES / 2 ** 20} MB. Split or exclude it.`);
}

export function tooDeep(): DriftwallError {
  return new DriftwallError(
    `The file nests deeper than the limit of ${MOST_DEPTH} levels. Check that Terraform wrote it.`,
  );
}

/** Gives `undefined` for what is not JSON: the parser's own error quotes the text, secrets included. */
export function parseJson(text: string, isUnwanted?: Unwanted): unknown {
  if (!/^\s*\{/.test(text)) return undefined;
  const wanted = withinDepth(text, isUnwanted);
  if (wanted === undefined) throw tooDeep();
  try {
    return JSON.parse(wanted);
  } catch {
    return undefined;
  }
}
