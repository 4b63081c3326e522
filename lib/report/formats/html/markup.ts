import { printable } from '../../../text.ts';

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
  return new Markup(template.map((part, index) => part.replace(/\n\s*/g, '') + sourceOf(values[index])).join(''));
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

export function table(headings: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  return html`
    <table class="sheet">
      <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
      <tbody>
        ${rows.map((row) => html`<tr>${row.map((cell, at) => html`<td data-label="${headings[at]}">${cell}</td>`)}</tr>`)}
      </tbody>
    </table>`;
}

export function count(number: number): string {
  return number.toLocaleString('en');
}
