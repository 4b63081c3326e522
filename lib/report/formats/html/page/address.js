import { chooseFilters, chosenFilters } from './filters.js';

// The address is "#ANCHOR?FILTERS". The filters are not in its query, which a signed link to the page cannot change.

const FINDING_PREFIX = 'finding-';

function anchorInAddress() {
  return location.hash.slice(1).replace(/\?.*/s, '');
}

/** @param {string} anchor */
function hashWithFilters(anchor) {
  const filters = chosenFilters().toString();
  return filters ? `#${anchor}?${filters}` : `#${anchor}`;
}

export function keepFiltersInAddress(anchor = 'findings') {
  history.replaceState(null, '', hashWithFilters(anchor));
}

/** A link within the page keeps the filters, unless it brings its own. @param {string} href */
export function followLink(href) {
  const hash = href.includes('?') ? href : hashWithFilters(href.slice(1));
  if (hash !== location.hash) history.pushState(null, '', hash);
  goToAddress();
}

export function goToAddress() {
  const anchor = anchorInAddress();
  const filters = new URLSearchParams(location.hash.slice(anchor.length + 1));
  if (filters.toString() !== chosenFilters().toString()) chooseFilters(filters);
  const element = document.getElementById(anchor);
  tellOfAbsence(anchor, element);
  if (element?.closest('.out')) {
    chooseFilters(new URLSearchParams());
    keepFiltersInAddress(anchor);
  }
  if (element) reveal(element);
}

/** Says so when a link names a finding that is no longer there. @param {string} anchor @param {Element | null} element */
function tellOfAbsence(anchor, element) {
  const notice = /** @type {HTMLElement} */ (document.getElementById('notice'));
  const isAbsent = anchor.startsWith(FINDING_PREFIX) && !element?.matches('.finding');
  const fate = element ? `${notice.dataset.resolved} ${element.textContent}` : notice.dataset.absent;
  notice.replaceChildren(isAbsent ? `Finding ${anchor.slice(FINDING_PREFIX.length)} ${fate}` : '');
}

/** Brings it into view, whatever is folded around it. @param {HTMLElement} element */
function reveal(element) {
  const isFinding = element.matches('.finding');
  if (isFinding) element.firstElementChild?.setAttribute('open', '');
  for (let around = /** @type {Element | null} */ (element); around; around = around.parentElement) {
    around.classList.remove('later');
    if (around instanceof HTMLDetailsElement) around.open = true;
  }
  element.scrollIntoView();
  if (!isFinding) element.tabIndex = -1;
  (isFinding ? element.querySelector('summary') : element)?.focus({ preventScroll: true });
}
