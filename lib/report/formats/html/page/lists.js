const PAGE_SIZE = 50;
const SEVERITIES = ['critical', 'high', 'medium', 'low', 'info'];

/** How many entries each list shows, once the reader has asked for more. @type {Map<Element, number>} */
const limits = new Map();
/** The groups that a filter opened, and that close again when it changes. @type {Set<Element>} */
const openedByFilter = new Set();

/** @param {number} number */
export function counted(number) {
  return number.toLocaleString('en');
}

/** Shows these findings alone, from the first page of each list. @param {Set<Element>} kept @param {boolean} isFiltered */
export function showOnly(kept, isFiltered) {
  limits.clear();
  for (const group of openedByFilter) group.firstElementChild?.removeAttribute('open');
  openedByFilter.clear();

  for (const finding of document.querySelectorAll('.finding')) finding.classList.toggle('out', !kept.has(finding));
  const groups = [...document.querySelectorAll('.group')].filter(retitle);
  for (const list of document.querySelectorAll('.list')) paginate(list);
  // Hundreds of matches are easier to take in by their groups' headings.
  if (!isFiltered || (kept.size > PAGE_SIZE && groups.length > 1)) return;
  for (const group of groups.filter((each) => !each.firstElementChild?.hasAttribute('open'))) {
    group.firstElementChild?.setAttribute('open', '');
    openedByFilter.add(group);
  }
}

/** Makes a group's heading tell of the findings that are left in it, and returns whether any is. @param {Element} group */
function retitle(group) {
  const all = [...group.querySelectorAll('.finding')];
  const left = all.filter((finding) => !finding.classList.contains('out'));
  group.classList.toggle('out', left.length === 0);
  const sizes = SEVERITIES.map((severity) => ({
    severity,
    alike: left.filter((finding) => finding.getAttribute('data-severity') === severity),
  })).filter(({ alike }) => alike.length > 0);
  const [worst] = sizes;
  if (!worst) return false;

  const fresh = left.filter((finding) => finding.matches('[data-status=new], [data-status=altered]')).length;
  const texts = {
    '.badge': worst.severity,
    '.size': left.length < all.length ? `${counted(left.length)} of ${counted(all.length)}` : counted(all.length),
    '.mark': fresh > 0 ? `${fresh} new or altered` : '',
    small: `Worst: ${worst.alike[0]?.querySelector('.title')?.firstChild?.textContent}`,
    '.aside': sizes.map(({ severity, alike }) => `${alike.length} ${severity}`).join(', '),
  };
  const heading = group.querySelector('summary');
  for (const [selector, text] of Object.entries(texts)) heading?.querySelector(selector)?.replaceChildren(text);
  heading?.querySelector('.badge')?.setAttribute('class', `badge ${worst.severity}`);
  return true;
}

/** @param {Element} list */
function paginate(list) {
  const limit = limits.get(list) ?? PAGE_SIZE;
  const entries = [...list.children].filter((entry) => !entry.classList.contains('out'));
  for (const [at, entry] of entries.entries()) entry.classList.toggle('later', at >= limit);
  list.classList.toggle('out', entries.length === 0);
  if (list.previousElementSibling?.matches('h3'))
    list.previousElementSibling.classList.toggle('out', entries.length === 0);
  const more = list.nextElementSibling;
  more?.toggleAttribute('hidden', entries.length <= limit);
  if (entries.length > limit) more?.replaceChildren(`Show more (${counted(entries.length - limit)} left)`);
}

/** @param {Element} list */
export function showMore(list) {
  const limit = limits.get(list) ?? PAGE_SIZE;
  limits.set(list, limit * 2);
  paginate(list);
  list.querySelectorAll(':scope > :not(.out)')[limit]?.querySelector('summary')?.focus();
}

/** Moves the focus to the next or previous entry of the same list, past all that is inside one. @param {Element} summary @param {1 | -1} step */
export function stepFrom(summary, step) {
  const entry = summary.closest('li');
  const entries = [...(entry?.parentElement?.querySelectorAll(':scope > :not(.out, .later)') ?? [])];
  const next = entry && (entries[entries.indexOf(entry) + step] ?? entry.parentElement?.closest('.group'));
  next?.querySelector('summary')?.focus();
}
