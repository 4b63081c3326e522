import type { Finding } from '../../../findings/schema.ts';
import { printable } from '../../../text.ts';
import type { Facet } from './facets.ts';
import { type Content, count, html, type Markup } from './markup.ts';

const MOST_NAMED = 3;

export function anchorOf(id: string): string {
  return `finding-${id}`;
}

export function findingLink(id: string, text: Content): Markup {
  return html`<a href="#${anchorOf(id)}">${text}</a>`;
}

/** Shows the findings that have this value. The page holds each value in its printable form. */
export function filterLink(facet: Facet, value: string, text: Content): Markup {
  return html`<a href="#findings?${new URLSearchParams({ [facet]: printable(value) }).toString()}">${text}</a>`;
}

/** The worst few by title, and a link to them all. */
export function findingLinks(findings: readonly Finding[], facet: Facet, value: string): Content {
  const named = findings.slice(0, MOST_NAMED).map(({ id, title }) => html`<li>${findingLink(id, title)}</li>`);
  const all = findings.length > 1 && filterLink(facet, value, html`<b>Show all ${count(findings.length)} findings</b>`);
  return findings.length > 0 && html`<ul class="links">${named}${all && html`<li>${all}</li>`}</ul>`;
}
