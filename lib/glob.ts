import { cached } from './collections.ts';

const patterns = new Map<string, RegExp>();

/**
 * `*` matches any text, `?` one character, and `{a,b}` either. A library for file globs would misread the brackets,
 * quotes, dots and slashes of `rule["a/b"]`.
 */
export function matchesGlob(glob: string, text: string | undefined): boolean {
  const pattern = cached(patterns, glob, () => new RegExp(`^${sourceOf(withoutEscapes(glob))}$`, 's'));
  return !!text && pattern.test(text);
}

/** The text with which everything that the glob matches starts, and that with which it ends. */
export function fixedEndsOf(glob: string): { start: string; end: string } {
  const pieces = withoutEscapes(glob).split(/[*?]|\{[^{}]*,[^{}]*\}/);
  return { start: pieces[0] ?? '', end: pieces.at(-1) ?? '' };
}

function withoutEscapes(glob: string): string {
  return glob.replace(/\\(?=[[\]])/g, '');
}

function sourceOf(glob: string): string {
  return glob.replace(/\*+|\{([^{}]*,[^{}]*)\}|\W/g, (token, choices: string | undefined) => {
    if (choices) return `(?:${choices.split(',').map(sourceOf).join('|')})`;
    if (token.startsWith('*')) return '.*';
    return token === '?' ? '.' : `\\${token}`;
  });
}
