import { digestOf } from '../findings/identity.ts';
import type { Report } from '../findings/schema.ts';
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

/** The records after a run, in which the findings with the ids in `ended` came to an end. */
export function advanceRecords(
  waivers: readonly Waiver[],
  history: History,
  report: Report,
  ended: ReadonlySet<string>,
): WaiverRecord[] {
  const waived = new Map(report.findings.flatMap(({ id, severity, waived }) => (waived ? [[id, severity]] : [])));
  const seen = new Set([...history.findings, ...report.findings].map(({ id }) => id));
  const recorded = new Set(history.waivers.map(({ key }) => key));
  const unused = new Set(report.waivers.flatMap(({ status, line }) => (status === 'unused' ? line : [])));
  return [...recordsOf(waivers, history)].map(([{ finding = '', digest, line }, { key, severity, isSpent }]) => {
    // A baseline's own run is not stored. What was put right before the next run was resolved all the same.
    const wasPutRightUnseen = !!digest && unused.has(line) && !recorded.has(key) && !seen.has(finding);
    return {
      key,
      severity: severity ?? waived.get(finding),
      isSpent: isSpent || ended.has(finding) || wasPutRightUnseen || undefined,
    };
  });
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
