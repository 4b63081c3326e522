import type { Finding } from '../../../findings/schema.ts';
import { valueLines } from '../../../findings/value-words.ts';
import { type Content, html, type Markup } from './markup.ts';

/** In a longer list, only the items that differ are shown. */
const MOST_SHARED_ITEMS = 8;

type Pick = (text: string) => Markup;

/** Expected beside actual, with what one has and the other lacks picked out. */
export function differenceTable(
  changes: NonNullable<Finding['changes']>,
  [left, right] = ['Expected', 'Actual'],
): Markup {
  const rows = changes.map(
    ({ attribute, expected, actual }) => html`
      <tr><th colspan="2" scope="colgroup">${attribute} </th></tr>
      <tr>
        <td>${side(expected, actual, (text) => html`<del>${text}</del>`)}</td>
        <td>${side(actual, expected, (text) => html`<ins>${text}</ins>`)}</td>
      </tr>`,
  );
  return html`
    <table class="difference">
      <thead><tr><th scope="col">${left} </th><th scope="col">${right} </th></tr></thead>
      <tbody>${rows}</tbody>
    </table>`;
}

function side(value: unknown, other: unknown, pick: Pick): Content {
  const [lines, otherLines] = [valueLines(value), valueLines(other)];
  const [differing, otherDiffering] = [differingLines(lines, otherLines), differingLines(otherLines, lines)];
  // One line that became another is compared word by word.
  const [counterpart] = differing.size === 1 && otherDiffering.size === 1 ? otherDiffering : [];
  const shared = lines.filter((line) => !differing.has(line)).length;
  const isLong = shared > MOST_SHARED_ITEMS;
  const picked = (line: string): Content => (counterpart ? textSide(line, counterpart, pick) : pick(line));
  return [
    lines.map((line) =>
      differing.has(line) ? html`<div>${picked(line)} </div>` : !isLong && html`<div>${line} </div>`,
    ),
    isLong && html`<small>${shared} unchanged</small>`,
  ];
}

/** The lines that the other side lacks or, where only the order differs, those that moved. */
function differingLines(lines: readonly string[], otherLines: readonly string[]): Set<string> {
  const [own, others] = [new Set(lines), new Set(otherLines)];
  const isReordered = own.size === others.size && lines.every((line) => others.has(line));
  return new Set(lines.filter((line, index) => (isReordered ? otherLines[index] !== line : !others.has(line))));
}

/** Picks out the words between the start and the end that the two texts share. */
function textSide(text: string, other: string, pick: Pick): Content {
  const [words, otherWords] = [wordsOf(text), wordsOf(other)];
  const start = sharedLength(words, otherWords);
  const end = words.length - sharedLength(words.slice(start).reverse(), otherWords.slice(start).reverse());
  return [words.slice(0, start), end > start && pick(words.slice(start, end).join('')), words.slice(end)];
}

function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]+|./gsu) ?? [];
}

function sharedLength(words: readonly string[], others: readonly string[]): number {
  const index = words.findIndex((word, at) => word !== others[at]);
  return index < 0 ? words.length : index;
}
