import type { Attributes } from '../../estate/object-type.ts';
import { canonical, isRecord, isUnset } from '../../json.ts';

/** Each input's value as canonical JSON, which keeps its type. */
export type Inputs = Record<string, string>;

/** How the provider writes a configured input that the server lacks. */
const NIL = '<nil>';
const ENCRYPTED = /^\(\((?:secret|sensitive):/;
const MASKED = /^\*{3,}$/;

export function entriesOf(value: unknown): [string, unknown][] {
  return isRecord(value) ? Object.entries(value).filter(([, item]) => !isUnset(item)) : [];
}

export function liveInputs({ inputs }: Attributes): Inputs {
  return Object.fromEntries(entriesOf(inputs).map(([key, value]) => [key, canonical(value)]));
}

/**
 * The inputs that state expects. State holds text where the API has types, so the live value says how to read it: an
 * input that means the same is given in its live form.
 */
export function expectedInputs(
  { inputs, inputs_including_defaults: all, status }: Attributes,
  live: Inputs = {},
): Inputs {
  const liveByKey = new Map(Object.entries(live));
  // Older providers record only the configured keys, which says nothing of the others.
  const hasAll = entriesOf(all).length > 0 || (isRecord(all) && String(status).endsWith('_SUCCESSFUL'));
  const expected = new Map(hasAll ? [] : liveByKey);
  for (const [key, value] of [...entriesOf(all), ...entriesOf(inputs)]) {
    const recorded = typeof value === 'string' ? value : canonical(value);
    const found = liveByKey.get(key);
    if (recorded === NIL || (recorded === 'null' && found === undefined)) expected.delete(key);
    else expected.set(key, found !== undefined && meansTheSame(recorded, found) ? found : canonical(recorded));
  }
  return Object.fromEntries(expected);
}

function meansTheSame(recorded: string, json: string): boolean {
  const live: unknown = JSON.parse(json);
  if (typeof live === 'string') {
    return live === recorded || MASKED.test(live) || (ENCRYPTED.test(live) && !ENCRYPTED.test(recorded));
  }
  if (typeof live === 'number') return Number(recorded) === live;
  if (typeof live === 'boolean') return recorded.toLowerCase() === String(live);
  return (
    canonical(parsedOrSelf(recorded)) === json || canonical(wordsOf(recorded)) === canonical(wordsOf(goText(live)))
  );
}

export function parsedOrSelf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Provider 0.4 recorded lists and objects as Go prints them. That cannot be parsed, but it can be printed again. */
function goText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(goText).join(' ')}]`;
  if (!isRecord(value)) return String(value ?? NIL);
  const keys = Object.keys(value).sort();
  return `map[${keys.map((key) => `${key}:${goText(value[key])}`).join(' ')}]`;
}

/** Go spells a million `1e+06`. */
function wordsOf(text: string): string[] {
  return text.split(/([\s[\]:])/).map((word) => (/^-?[\d.]+e[+-]\d+$/.test(word) ? String(Number(word)) : word));
}
