import { digestOf } from '../findings/identity.ts';
import type { Finding } from '../findings/schema.ts';
import type { Waiver } from '../waivers/schema.ts';
import type { History, WaiverRecord } from './formats.ts';

/** The waivers, each of one finding with what the history knows of it: whether it is spent, and what it accepted. */
export function withRecords(waivers: readonly Waiver[], history: History): Waiver[] {
  const records = recordsOf(waivers, history);
  return waivers.map((waiver) => {
    const record = records.get(waiver);
    return record ? { ...waiver, severity: waiver.severity ?? record.severity, isSpent: record.isSpent } : waiver;
  });
}

/** The records after a run that found `findings`, and resolved the ids in `resolved`. */
export function advanceRecords(
  waivers: readonly Waiver[],
  history: History,
  findings: readonly Finding[],
  resolved: ReadonlySet<string>,
): WaiverRecord[] {
  const waived = new Map(findings.flatMap(({ id, severity, waived }) => (waived ? [[id, severity]] : [])));
  return [...recordsOf(waivers, history)].map(([{ finding = '' }, { key, severity, isSpent }]) => ({
    key,
    severity: severity ?? waived.get(finding),
    isSpent: isSpent || resolved.has(finding) || undefined,
  }));
}

/** A waiver is known by all that it says, so one that is written again or renewed starts afresh. */
function recordsOf(waivers: readonly Waiver[], history: History): Map<Waiver, WaiverRecord> {
  const known = new Map(history.waivers.map((record) => [record.key, record]));
  const open = new Map(history.findings.map((entry) => [entry.id, entry]));
  const spentBefore = new Set(
    history.resolved.flatMap(({ id, waived, isFromFormat1 }) => (waived && isFromFormat1 ? id : [])),
  );
  const copies = new Map<string, number>();
  const records = new Map<Waiver, WaiverRecord>();
  for (const waiver of waivers) {
    const { line: _, ...content } = waiver;
    if (!waiver.finding) continue;
    const text = `${waiver.finding} ${digestOf(content)}`;
    const key = `${text} ${copies.set(text, (copies.get(text) ?? 0) + 1).get(text)}`;
    // Without a digest, its author can only have meant the finding as the last report showed it.
    const severity = waiver.digest ? undefined : open.get(waiver.finding)?.severity;
    records.set(waiver, known.get(key) ?? { key, severity, isSpent: spentBefore.has(waiver.finding) || undefined });
  }
  return records;
}
