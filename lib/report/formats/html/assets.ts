import { readFileSync } from 'node:fs';

// In a bundle, scripts/bundle.ts replaces this module with the values that it exports.

export const STYLE = ['base.css', 'overview.css', 'findings.css', 'media.css'].map(read).join('');
export const SCRIPT = read('page.js');

/** A browser hashes an inline script after it has turned CRLF into LF. */
function read(name: string): string {
  return readFileSync(new URL(`page/${name}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
}
