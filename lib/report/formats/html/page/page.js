// Runs in the reader's browser. The report is whole without it.

const PAGE_SIZE = 50;

/** @type {WeakMap<Element, string>} */
const searchTexts = new WeakMap();
/** How many entries each list shows, once the reader has asked for more. @type {Map<Element, number>} */
const limits = new Map();
/** @type {HTMLDetailsElement[]} */
let unfoldedForPrint = [];

document.documentElement.classList.add('scripted', 'loading');
addEventListener('DOMContentLoaded', start);

function start() {
  const form = document.querySelector('form');
  if (!form) return;
  const search = /** @type {HTMLInputElement} */ (form.elements.namedItem('search'));
  form.addEventListener('submit', (event) => event.preventDefault());
  form.addEventListener('input', () => {
    limits.clear();
    refresh(form);
  });
  addEventListener('click', ({ target }) => target instanceof Element && handleClick(target, form));
  addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === search || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    search.focus();
  });
  addEventListener('hashchange', () => reveal(location.hash, form));
  addEventListener('beforeprint', () => {
    unfoldedForPrint = [...document.querySelectorAll('details')].filter(({ open }) => !open);
    for (const details of unfoldedForPrint) details.open = true;
  });
  addEventListener('afterprint', () => {
    for (const details of unfoldedForPrint) details.open = false;
  });
  refresh(form);
  document.documentElement.classList.remove('loading');
  reveal(location.hash, form);
}

/** @param {Element} target @param {HTMLFormElement} form */
function handleClick(target, form) {
  const before = target.previousElementSibling;
  if (target.matches('.more') && before) showMore(before, form);
  else if (target.matches('.copy') && before) copy(before, target);
  else if (target.matches('#unfold')) toggleAll(target);
  // A link to where the page already is changes no hash.
  else if (target.closest('a')?.getAttribute('href') === location.hash) reveal(location.hash, form);
}

/** @param {HTMLFormElement} form */
function refresh(form) {
  const { search, ...menus } = Object.fromEntries(new FormData(form));
  const words = String(search).toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(menus).filter(([, value]) => value);
  const isFiltered = words.length + chosen.length > 0;
  /** @param {Element} finding */
  const matches = (finding) =>
    chosen.every(([name, value]) => finding.getAttribute(`data-${name}`) === value) &&
    words.every((word) => searchTextOf(finding).includes(word));

  let found = 0;
  for (const list of document.querySelectorAll('#findings > .list')) {
    const inList = filterList(list, matches, isFiltered);
    list.previousElementSibling?.closest('h3')?.classList.toggle('out', inList === 0);
    found += inList;
  }
  const total = document.querySelectorAll('.finding').length;
  const status = `${found.toLocaleString('en')} of ${total.toLocaleString('en')} findings match.`;
  document.getElementById('matches')?.replaceChildren(isFiltered ? status : '');
}

/**
 * Shows the first page of the entries that match, and returns how many findings do.
 * @param {Element} list @param {(finding: Element) => boolean} matches @param {boolean} isFiltered
 * @returns {number}
 */
function filterList(list, matches, isFiltered) {
  const limit = limits.get(list) ?? PAGE_SIZE;
  let [findings, entries] = [0, 0];
  for (const entry of [...list.children]) {
    const inner = entry.classList.contains('group') && entry.querySelector('.list');
    const found = inner ? filterList(inner, matches, isFiltered) : Number(matches(entry));
    if (inner && isFiltered && found > 0) inner.parentElement?.toggleAttribute('open', true);
    findings += found;
    entries += Math.sign(found);
    entry.classList.toggle('out', found === 0 || entries > limit);
  }
  list.classList.toggle('out', findings === 0);
  const more = list.nextElementSibling;
  more?.toggleAttribute('hidden', entries <= limit);
  if (entries > limit) more?.replaceChildren(`Show more (${(entries - limit).toLocaleString('en')} left)`);
  return findings;
}

/** @param {Element} finding */
function searchTextOf(finding) {
  const text = searchTexts.get(finding) ?? finding.textContent.toLowerCase();
  searchTexts.set(finding, text);
  return text;
}

/** @param {Element} list @param {HTMLFormElement} form */
function showMore(list, form) {
  const limit = limits.get(list) ?? PAGE_SIZE;
  limits.set(list, limit * 2);
  refresh(form);
  list.querySelectorAll(':scope > :not(.out)')[limit]?.querySelector('summary')?.focus();
}

/** @param {Element} button */
function toggleAll(button) {
  const isOpen = button.toggleAttribute('data-open');
  for (const details of document.querySelectorAll('details')) details.open = isOpen;
  button.textContent = isOpen ? 'Collapse all' : 'Expand all';
}

/** Where the clipboard is closed to the page, the code is left selected. @param {Element} code @param {Element} button */
async function copy(code, button) {
  getSelection()?.selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = 'Copied';
  } catch {
    button.textContent = 'Selected';
  }
  setTimeout(() => button.replaceChildren('Copy'), 2000);
}

/** Brings the finding that a link names into view, whatever hides it. @param {string} hash @param {HTMLFormElement} form */
function reveal(hash, form) {
  const finding = document.getElementById(hash.slice(1));
  if (!finding?.matches('.finding')) return;
  if (finding.closest('.out')) {
    form.reset();
    refresh(form);
  }
  for (const entry of [finding, finding.closest('.group')]) {
    entry?.classList.remove('out');
    entry?.firstElementChild?.toggleAttribute('open', true);
  }
  finding.scrollIntoView();
  finding.querySelector('summary')?.focus();
}
