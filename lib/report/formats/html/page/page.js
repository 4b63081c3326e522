// Runs in the reader's browser. The report is whole without it.

import { followLink, goToAddress, keepFiltersInAddress } from './address.js';
import { applyFilters, chooseFilters } from './filters.js';
import { showMore, stepFrom } from './lists.js';

/** @type {HTMLDetailsElement[]} */
let unfoldedForPrint = [];

document.documentElement.classList.add('scripted', 'loading');
addEventListener('DOMContentLoaded', start);

function start() {
  addEventListener('submit', (event) => event.preventDefault());
  addEventListener('input', () => {
    applyFilters();
    keepFiltersInAddress();
  });
  addEventListener('click', handleClick);
  addEventListener('keydown', handleKey);
  addEventListener('hashchange', goToAddress);
  addEventListener('beforeprint', () => {
    unfoldedForPrint = [...document.querySelectorAll('details')].filter(({ open }) => !open);
    for (const details of unfoldedForPrint) details.open = true;
  });
  addEventListener('afterprint', () => {
    for (const details of unfoldedForPrint) details.open = false;
  });
  applyFilters();
  document.documentElement.classList.remove('loading');
  goToAddress();
}

/** @param {MouseEvent} event */
function handleClick(event) {
  const { target, ctrlKey, metaKey, shiftKey } = event;
  if (!(target instanceof Element) || ctrlKey || metaKey || shiftKey) return;
  const before = target.previousElementSibling;
  const href = target.closest('a')?.getAttribute('href');
  if (href) event.preventDefault();
  if (target.matches('.more') && before) showMore(before);
  else if (target.matches('.copy') && before) copyCode(before, target);
  else if (target.matches('#unfold')) toggleAll(target);
  else if (target.matches('#clear')) clearFilters();
  else if (target.matches('.skip')) focusFirstEntry();
  else if (target.matches('.permalink') && href) copyLink(href, target);
  else if (href) followLink(href);
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (!(target instanceof Element) || ctrlKey || metaKey || altKey) return;
  const isInSearch = target.matches('input');
  const isOnEntry = target.matches('.list > li > details > summary');
  if (key === '/' && !isInSearch) document.querySelector('input')?.focus();
  else if (isInSearch && (key === 'Enter' || key === 'ArrowDown')) focusFirstEntry();
  else if (isOnEntry && (key === 'ArrowDown' || key === 'ArrowUp')) stepFrom(target, key === 'ArrowDown' ? 1 : -1);
  else return;
  event.preventDefault();
}

function focusFirstEntry() {
  document.querySelector('#findings > .list > :not(.out)')?.querySelector('summary')?.focus();
}

function clearFilters() {
  chooseFilters(new URLSearchParams());
  keepFiltersInAddress();
  document.querySelector('input')?.focus();
}

/** @param {Element} button */
function toggleAll(button) {
  const isOpen = button.toggleAttribute('data-open');
  for (const details of document.querySelectorAll('.list > li > details')) details.toggleAttribute('open', isOpen);
  button.textContent = isOpen ? 'Collapse all' : 'Expand all';
}

/** Where the clipboard is closed to the page, the code is left selected. @param {Element} code @param {Element} button */
function copyCode(code, button) {
  getSelection()?.selectAllChildren(code);
  copy(code.textContent, button, 'Copy', 'Selected');
}

/** Where the clipboard is closed to the page, the link is in the address bar. @param {string} hash @param {Element} link */
function copyLink(hash, link) {
  keepFiltersInAddress(hash.slice(1));
  copy(new URL(hash, location.href).href, link, 'Copy link', 'It is in the address bar');
}

/** @param {string} text @param {Element} control @param {string} label @param {string} failure */
async function copy(text, control, label, failure) {
  try {
    await navigator.clipboard.writeText(text);
    control.textContent = 'Copied';
  } catch {
    control.textContent = failure;
  }
  setTimeout(() => control.replaceChildren(label), 2000);
}
