import { printable } from '../../../text.ts';

const LONGEST_TEXT = 600;

/** Words that no host reads as markup, a link, a mention, an emoji, a ticket or a commit. */
const PLAIN_WORDS = [
  /\p{L}+(?:['-]\p{L}+)*|\d{1,6}|→/u,
  // "db-01", but not the ticket "gh-12", nor a name that holds what could be a commit.
  /(?!gh-|.*[\da-f]{7})[a-z][a-z\d]*(?:-[a-z\d]+)*/,
  /(?:tcp|udp|icmp|icmpv6|ip)\/\d{1,5}(?:[,-]\d{1,5})*/,
  /\d{1,3}(?:\.\d{1,3}){3}(?:\/\d{1,2})?/,
];
const PLAIN_WORD = new RegExp(`^\\(?(?:${PLAIN_WORDS.map(({ source }) => source).join('|')})\\)?[.,:;]?$`, 'u');

export function list(heading: string, lines: readonly string[], bytes: number): string[] {
  if (lines.length === 0) return [];
  const shown = fitting(lines, listItem, bytes);
  const rest = lines.length > shown.length ? [`- and ${lines.length - shown.length} more in the JSON report`] : [];
  return [`### ${heading} (${lines.length})`, [...shown, ...rest].join('\n')];
}

/** A number that starts an item would start a list of its own. */
export function listItem(text: string): string {
  return `- ${inline(text).replace(/^(\d+)([.)])/, '$1\\$2')}`;
}

/** The blocks of as many of the first items as fit. */
export function fitting<Item>(items: readonly Item[], blockOf: (item: Item) => string, bytes: number): string[] {
  const blocks: string[] = [];
  let used = 0;
  for (const item of items) {
    const block = blockOf(item);
    used += Buffer.byteLength(block) + 2;
    if (used > bytes) break;
    blocks.push(block);
  }
  return blocks;
}

/** A backslash stops markup but not a mention or a bare link, so every word that is not plain is set as code. */
export function inline(text: string): string {
  const words = shortened(text).split(/[ \n]+/);
  return words
    .filter(Boolean)
    .map((word) => (PLAIN_WORD.test(word) ? word : word.replace(/^(\(?)(.+?)(\)?[.,:;]?)$/s, wordAsCode)))
    .join(' ');
}

function wordAsCode(_: string, before: string, word: string, after: string): string {
  return before + code(word) + after;
}

export function code(text: string): string {
  const shown = printable(shortened(text));
  const fence = fenceFor(shown, 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : fence + shown + fence;
}

export function codeBlock(lines: readonly string[]): string {
  const text = lines.map(printable).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

/** More backticks than `text` has in a row. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

function shortened(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}
