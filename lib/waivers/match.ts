import { dayOf } from '../dates.ts';
import type { Finding } from '../findings/schema.ts';
import { isAtLeast } from '../findings/severity.ts';
import { matchesGlob } from '../glob.ts';
import { candidatesFor } from './candidates.ts';
import type { Waiver } from './schema.ts';

export function withWaiver(finding: Finding, waiver: Waiver | undefined): Finding {
  return waiver
    ? { ...finding, waived: { reason: waiver.reason, expires: waiver.expires, line: waiver.line } }
    : finding;
}

/** The waiver under which a finding is waived on that day. Where it takes several, the first of them to expire. */
export function waiverFor(finding: Finding, waivers: readonly Waiver[], now: Date): Waiver | undefined {
  const selecting = waiversSelecting(finding, waivers).filter((waiver) => !obstacleTo(waiver, finding));
  if (selecting.length === 0) return undefined;
  const today = dayOf(now);
  const lastingLongestFirst = selecting.filter(({ expires }) => expires >= today).sort((a, b) => byExpiry(b, a));
  // Every change needs a waiver, so that waiving one attribute hides no other.
  const needed = (finding.changes?.length ? finding.changes : [{ attribute: '' }]).map(({ attribute }) =>
    lastingLongestFirst.find((waiver) => coversAttribute(waiver, attribute)),
  );
  return needed.every((waiver) => waiver !== undefined) ? firstToExpire(needed) : undefined;
}

export function firstToExpire(waivers: readonly Waiver[]): Waiver | undefined {
  return waivers.toSorted(byExpiry)[0];
}

/** The waivers, expired or not, that name a finding or one of its changes. */
export function waiversSelecting(finding: Finding, waivers: readonly Waiver[]): Waiver[] {
  return candidatesFor(finding, waivers).filter((waiver) => selects(waiver, finding));
}

/** Why a waiver that names a finding, and has not expired, does not cover it. */
export function lapseOf(finding: Finding, waivers: readonly Waiver[], now: Date): string | undefined {
  const current = waiversSelecting(finding, waivers).filter(({ expires }) => expires >= dayOf(now));
  return current.map((waiver) => obstacleTo(waiver, finding)).find(Boolean);
}

function obstacleTo({ line, isSpent, severity }: Waiver, finding: Finding): string | undefined {
  if (isSpent) return `The waiver on line ${line} was spent when this was resolved, and does not cover its return.`;
  if (!severity || isAtLeast(severity, finding.severity)) return undefined;
  return `The waiver on line ${line} accepted this as ${severity}, and it is now ${finding.severity}.`;
}

function selects(waiver: Waiver, finding: Finding): boolean {
  return (
    (['target', 'check', 'kind', 'digest'] as const).every((key) => !waiver[key] || waiver[key] === finding[key]) &&
    (['state', 'address'] as const).every((key) => !waiver[key] || matchesGlob(waiver[key], finding[key])) &&
    (!waiver.attribute || (finding.changes ?? []).some(({ attribute }) => coversAttribute(waiver, attribute)))
  );
}

/** `tags` covers `tags.owner`, and `action` covers `rule[2].action`. */
function coversAttribute({ attribute: glob }: Waiver, attribute: string): boolean {
  if (!glob) return true;
  return [attribute, attribute.replace(/^\w+\[\d+\]\./, '')].some(
    (path) => matchesGlob(glob, path) || matchesGlob(`${glob}.*`, path) || matchesGlob(`${glob}[*`, path),
  );
}

function byExpiry(a: Waiver, b: Waiver): number {
  return Date.parse(a.expires) - Date.parse(b.expires);
}
