import { groupBy, unique } from '../collections.ts';
import { dayOf } from '../dates.ts';
import type { Finding } from '../findings/schema.ts';
import type { Waiver } from './schema.ts';

/** A baseline holds thousands of waivers, so each list is indexed once by the finding that they name. */
const indexes = new WeakMap<readonly Waiver[], Map<string | undefined, Waiver[]>>();
const patterns = new Map<string, RegExp>();

export function withWaiver(finding: Finding, waivers: readonly Waiver[], now: Date): Finding {
  const waiver = waiverFor(finding, waivers, now);
  return waiver ? { ...finding, waived: { reason: waiver.reason, expires: waiver.expires } } : finding;
}

/** The waiver under which a finding is waived on that day. Where it takes several, the first of them to expire. */
export function waiverFor(finding: Finding, waivers: readonly Waiver[], now: Date): Waiver | undefined {
  const selecting = waiversSelecting(finding, waivers);
  if (selecting.length === 0) return undefined;
  const today = dayOf(now);
  const lastingLongestFirst = selecting.filter(({ expires }) => expires >= today).sort((a, b) => byExpiry(b, a));
  // Every change needs a waiver, so that waiving one attribute hides no other.
  const needed = (finding.changes?.length ? finding.changes : [{ attribute: '' }]).map(({ attribute }) =>
    lastingLongestFirst.find((waiver) => coversAttribute(waiver, attribute)),
  );
  return needed.every((waiver) => waiver !== undefined) ? unique(needed).sort(byExpiry)[0] : undefined;
}

/** The waivers, expired or not, that name a finding or one of its changes. */
export function waiversSelecting(finding: Finding, waivers: readonly Waiver[]): Waiver[] {
  const index = indexes.get(waivers) ?? groupBy(waivers, (waiver) => waiver.finding);
  indexes.set(waivers, index);
  return [...(index.get(finding.id) ?? []), ...(index.get(undefined) ?? [])].filter((one) => selects(one, finding));
}

function selects(waiver: Waiver, finding: Finding): boolean {
  return (
    (['target', 'check', 'kind', 'digest'] as const).every((key) => !waiver[key] || waiver[key] === finding[key]) &&
    (['state', 'address'] as const).every((key) => !waiver[key] || matches(waiver[key], finding[key])) &&
    (!waiver.attribute || (finding.changes ?? []).some(({ attribute }) => coversAttribute(waiver, attribute)))
  );
}

/** `tags` covers `tags.owner`, and `action` covers `rule[2].action`. */
function coversAttribute({ attribute: glob }: Waiver, attribute: string): boolean {
  if (!glob) return true;
  return [attribute, attribute.replace(/^\w+\[\d+\]\./, '')].some(
    (path) => matches(glob, path) || matches(`${glob}.*`, path) || matches(`${glob}[*`, path),
  );
}

/** A library for file globs would misread the brackets, quotes, dots and slashes of `rule["a/b"]`. */
function matches(glob: string, text: string | undefined): boolean {
  let pattern = patterns.get(glob);
  if (!pattern) {
    pattern = new RegExp(`^${sourceOf(glob.replace(/\\(?=[[\]])/g, ''))}$`, 's');
    patterns.set(glob, pattern);
  }
  return !!text && pattern.test(text);
}

function sourceOf(glob: string): string {
  return glob.replace(/\*+|\{([^{}]*,[^{}]*)\}|\W/g, (token, choices: string | undefined) => {
    if (choices) return `(?:${choices.split(',').map(sourceOf).join('|')})`;
    if (token.startsWith('*')) return '.*';
    return token === '?' ? '.' : `\\${token}`;
  });
}

function byExpiry(a: Waiver, b: Waiver): number {
  return Date.parse(a.expires) - Date.parse(b.expires);
}
