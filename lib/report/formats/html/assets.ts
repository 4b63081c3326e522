import { readFileSync } from 'node:fs';

// In a bundle, scripts/bundle.ts replaces this module with the values that it exports.

export const STYLE = ['base.css', 'overview.css', 'findings.css', 'path.css', 'media.css'].map(read).join('');

/** The modules become one script with one scope, as a page that loads nothing can import nothing. */
export const SCRIPT = ['search.js', 'lists.js', 'filters.js', 'address.js', 'page.js']
  .map(read)
  .join('')
  .replace(/^import [^;]*;\n|^export /gm, '');

/** A browser hashes an inline script after it has turned CRLF into LF. */
function read(name: string): string {
  return readFileSync(new URL(`page/${name}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
}
