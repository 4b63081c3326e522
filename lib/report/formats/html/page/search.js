/** What a search reads of a finding, beside the text of its title, detail, flows, values and facts. */
const SEARCHED_FACETS = ['policy', 'team', 'target', 'kind', 'severity'];
/** A name of more words than this is found by quoting it. */
const MOST_WORDS_IN_A_NAME = 6;

/** @type {WeakMap<Element, string>} */
const searchTexts = new WeakMap();

/** @typedef {{ text: string, pattern: RegExp }} Term */

/**
 * The terms of a search, each of which a finding must hold. Words that together are one of `names` are one term: in
 * `helpdesk legacy 7`, the 7 belongs to the policy "legacy 7", and is not any 7.
 * @param {string} query @param {Element[]} findings @param {Set<string>} names Each as `nameKey` gives it.
 * @returns {Term[]}
 */
export function termsOf(query, findings, names) {
  const words =
    query
      .toLowerCase()
      .replace(/[“”„]/g, '"')
      .match(/"[^"]*"|\S+/g) ?? [];
  const terms = [];
  for (let at = 0; at < words.length; ) {
    let size = Math.min(MOST_WORDS_IN_A_NAME, words.length - at);
    while (size > 1 && !names.has(nameKey(words.slice(at, at + size).join(' ')))) size -= 1;
    const typed = words.slice(at, at + size).join(' ');
    const text = typed.replace(/^"(.*)"$/, '$1').trim();
    if (text) terms.push({ text, pattern: text === typed ? unquotedPattern(text, findings) : wholePattern(text) });
    at += size;
  }
  return terms;
}

/** "Legacy-7" and "legacy 7" are one name. @param {string} name */
export function nameKey(name) {
  return name.toLowerCase().replace(/[\s_-]+/g, ' ');
}

/** @param {Element} finding @param {Term[]} terms */
export function holdsAll(finding, terms) {
  return terms.every(({ pattern }) => pattern.test(searchTextOf(finding)));
}

/**
 * A word that is nowhere whole is taken to be half typed. One that ends in a digit never is: 172.18.0.1 is not the
 * start of 172.18.0.11.
 * @param {string} text @param {Element[]} findings
 */
function unquotedPattern(text, findings) {
  const pattern = wholePattern(text);
  const isWhole = /\d$/.test(text) || findings.some((finding) => pattern.test(searchTextOf(finding)));
  return isWhole ? pattern : new RegExp(sourceOf(text), 'u');
}

/** Matches `text` where it is not part of a longer word, number or address. @param {string} text */
function wholePattern(text) {
  const before = /^\d/.test(text) ? '[\\p{L}\\p{N}]|\\d[.:]' : /^\p{L}/u.test(text) && '[\\p{L}\\p{N}]';
  const after = /\d$/.test(text) ? '[\\p{L}\\p{N}]|[.:]\\d' : /\p{L}$/u.test(text) && '[\\p{L}\\p{N}]';
  return new RegExp(`${before ? `(?<!${before})` : ''}${sourceOf(text)}${after ? `(?!${after})` : ''}`, 'u');
}

/** @param {string} text */
function sourceOf(text) {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '[ _-]+');
}

/** A line for each piece of text, so that no phrase runs from one into the next. @param {Element} finding */
function searchTextOf(finding) {
  let text = searchTexts.get(finding);
  if (text === undefined) {
    const facets = SEARCHED_FACETS.map((name) => finding.getAttribute(`data-${name}`) ?? '');
    text = [...facets, textIn(finding)].join('\n').toLowerCase();
    searchTexts.set(finding, text);
  }
  return text;
}

/** @param {Node} node @returns {string} */
function textIn(node) {
  if (!(node instanceof Element)) return node.textContent ?? '';
  if (node.matches('.unsearched, .fix, dt, thead, .aside')) return '';
  // The marks of a difference stand inside a value.
  if (node.matches('.difference td > div')) return node.textContent;
  return [...node.childNodes].map(textIn).join('\n');
}
