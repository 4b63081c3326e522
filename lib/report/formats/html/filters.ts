import { unique } from '../../../collections.ts';
import type { Finding } from '../../../findings/schema.ts';
import { SEVERITIES } from '../../../findings/severity.ts';
import { type Facet, type FacetsOf, LINKED, MENUS } from './facets.ts';
import { html, type Markup } from './markup.ts';

/** Puts "legacy 2" before "legacy 10". */
const { compare } = new Intl.Collator('en', { numeric: true });

export function filters(findings: readonly Finding[], facetsOf: FacetsOf): Markup {
  const facets = findings.map(facetsOf);
  const menus = MENUS.map((name) => {
    const values = unique(facets.flatMap((own) => own[name])).sort(compare);
    const narrows = values.length > 1 || (values.length > 0 && facets.some((own) => own[name].length === 0));
    return menu(name, name === 'severity' ? SEVERITIES.filter((level) => values.includes(level)) : values, narrows);
  });
  return html`
    <form id="filters" role="search" autocomplete="off">
      <div class="controls">
        <input type="search" name="search" aria-label="Search the findings" placeholder="Search for a name, address, port, person or &quot;phrase&quot; ( / )">
        <button type="button" id="unfold">Expand all</button>
      </div>
      <div class="controls">
        ${menus}${LINKED.map((name) => menu(name, [], false))}
        <button type="button" id="clear" hidden>Clear</button>
      </div>
    </form>
    <p id="matches" role="status"></p>`;
}

/** One that would narrow nothing is hidden, and kept for a link that chooses from it. */
function menu(name: Facet, values: readonly string[], narrows: boolean): Markup {
  return html`
    <select name="${name}" aria-label="Filter by ${name}"${!narrows && html` class="spare"`}>
      <option value="">Any ${name}</option>
      ${values.map((value) => html`<option value="${value}">${value}</option>`)}
    </select>`;
}
