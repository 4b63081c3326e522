import { cached } from '../../../collections.ts';
import { printable } from '../../../text.ts';

const MOST_ROWS = 40;

const trimmed = new WeakMap<TemplateStringsArray, string[]>();

/** HTML that is safe to put in a page as it is. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

/** Escapes every value that is not itself markup, and drops the template's own line breaks and indentation. */
export function html(template: TemplateStringsArray, ...values: Content[]): Markup {
  const parts = cached(trimmed, template, () => template.map((part) => part.replace(/\n\s*/g, '')));
  return new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(''));
}

function sourceOf(content: Content): string {
  if (content === undefined || content === false) return '';
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(sourceOf).join('');
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** For an element that keeps white space. */
export function withLineBreaks(lines: readonly string[]): Content {
  return lines.map((line, index) => [index > 0 && new Markup('\n'), line]);
}

/** Rows past the first few dozen wait behind a click. */
export function table(headings: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  const sheet = (some: typeof rows): Markup => html`
    <table class="sheet">
      <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>
        ${some.map((row) => html`<tr>${row.map((cell, at) => html`<td data-label="${headings[at]}">${cell}</td>`)}</tr>`)}
      </tbody>
    </table>`;
  const rest = rows.slice(MOST_ROWS);
  return html`${sheet(rows.slice(0, MOST_ROWS))}${rest.length > 0 && folded(`${count(rest.length)} more`, sheet(rest))}`;
}

export function folded(label: Content, content: Content): Markup {
  return html`<details class="rest"><summary>${label}</summary>${content}</details>`;
}

export function code(text: string | undefined): Content {
  return text && html`<code>${text}</code>`;
}

export function count(number: number): string {
  return number.toLocaleString('en');
}
