import { counted, showOnly } from './lists.js';
import { holdsAll, nameKey, termsOf } from './search.js';

/** The search box and the menus. A report without findings has none. */
function fields() {
  return /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...document.querySelectorAll('#filters [name]')]);
}

/** What is typed or chosen. */
export function chosenFilters() {
  return new URLSearchParams(fields().flatMap(({ name, value }) => (value ? [[name, value]] : [])));
}

/** A value that no finding has, as in a link from another night, is still chosen, and so matches nothing. @param {URLSearchParams} filters */
export function chooseFilters(filters) {
  for (const field of fields()) {
    const value = filters.get(field.name) ?? '';
    field.value = value;
    if (field instanceof HTMLSelectElement && field.value !== value) field.add(new Option(value, value, false, true));
  }
  applyFilters();
}

export function applyFilters() {
  const { search = '', ...menus } = Object.fromEntries(chosenFilters());
  const findings = [...document.querySelectorAll('.finding')];
  const names = [...document.querySelectorAll('#filters option')].map(({ textContent }) => nameKey(textContent));
  const terms = termsOf(search, findings, new Set(names));
  const chosen = Object.entries(menus);
  const kept = findings.filter(
    (finding) =>
      chosen.every(([name, value]) => finding.getAttribute(`data-${name}`)?.split('\n').includes(value)) &&
      holdsAll(finding, terms),
  );
  // A printed page has no menus, so this line also says what they hold.
  const told = [...terms.map(({ text }) => `“${text}”`), ...chosen.map(([name, value]) => `${name} ${value}`)];
  const status = `${counted(kept.length)} of ${counted(findings.length)} findings match ${told.join(' and ')}.`;
  showOnly(new Set(kept), told.length > 0);
  document.getElementById('matches')?.replaceChildren(told.length > 0 ? status : '');
  document.getElementById('clear')?.toggleAttribute('hidden', told.length === 0);
  for (const field of fields()) field.classList.toggle('chosen', !!field.value);
}
