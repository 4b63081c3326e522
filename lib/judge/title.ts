import { unique } from '../collections.ts';
import type { Change } from '../difference/types.ts';
import type { Drift } from '../drift/types.ts';
import type { Estate } from '../estate/estate.ts';
import { nounOf } from '../estate/object-type.ts';
import { itemWords } from '../findings/value-words.ts';
import { capitalize, listSome } from '../text.ts';

const LONGEST_VALUE = 40;

/** `changes` are the drift's, with secrets already hidden. */
export function titleOf(drift: Drift, changes: readonly Change[], estate: Estate): string {
  const { kind, type, live, expected } = drift;
  const { name, parent } = live ?? expected ?? {};
  const parentName = parent && estate.at(parent)?.name;
  const noun = capitalize(nounOf(type));
  const subject = `${noun} ${name}`;
  const isPlaced = parentName && parentName !== name;
  if (kind === 'missing') return `${subject} is missing${isPlaced ? ` from ${parentName}` : ''}`;
  if (kind === 'unmanaged') return `${subject}${isPlaced ? ` in ${parentName}` : ''} is not in Terraform`;
  if (!live) return `${subject} was removed from ${parentName}`;
  if (!expected) return `${subject} was added to ${parentName}`;
  if (changes.every(({ field }) => !field)) return `${subject} has moved${parentName ? ` within ${parentName}` : ''}`;

  // Rules are known by their policy, and many policies have a rule of the same name.
  const changed = isPlaced && type.name.endsWith('rule') ? `${subject} in ${parentName}` : subject;
  const fields = unique(changes.map(({ field }) => field ?? 'order'));
  const [change, field = ''] = [changes[0], fields[0]];
  const vague = `${changed}: ${listSome(fields)} changed`;
  if (changes.length > 1 || !change) return vague;

  const nameOf = (key: unknown): unknown => {
    if (key === drift.cause?.expected?.key) return drift.cause?.expected?.name;
    const targets = type.fields[field]?.refersTo ?? [];
    return targets.map((target) => estate.at({ type: target, key: `${key}` })).find(Boolean)?.name ?? key;
  };
  const itemsOf = (value: unknown): string[] =>
    [value].flat().map((item) => (item === null || item === '' ? '' : itemWords(nameOf(item))));
  const [actual, wanted] = [itemsOf(change.actual), itemsOf(change.expected)];
  const [now, before] = [brief(actual), brief(wanted)];
  const isWholeField = change.attribute.endsWith(field);
  if (isWholeField && now === name && before && /(?:^|_)name$/.test(field)) {
    return `${noun} ${before} was renamed to ${now}`;
  }
  if (Array.isArray(change.actual) && Array.isArray(change.expected) && type.fields[field]?.refersTo) {
    const [gained, lost] = [without(actual, wanted), without(wanted, actual)];
    // An empty list may mean "any", so only what a list has gained or lost beside what it kept is told that way.
    const step = lost.length === 0 ? brief(gained) : gained.length === 0 && brief(lost);
    if (step && (gained.length < actual.length || !isWholeField)) {
      return `${changed}: ${field} ${lost.length > 0 ? 'lost' : 'gained'} ${step}`;
    }
  }
  const what = change.attribute.slice(change.attribute.indexOf(field));
  return now && before && now !== before
    ? `${changed}: ${isWholeField ? field : what} is now ${now}, not ${before}`
    : vague;
}

function without(items: readonly string[], others: readonly string[]): string[] {
  const unwanted = new Set(others);
  return items.filter((item) => !unwanted.has(item));
}

function brief(items: readonly string[]): string | undefined {
  const text = items.join(', ');
  return text.length <= LONGEST_VALUE ? text : undefined;
}
