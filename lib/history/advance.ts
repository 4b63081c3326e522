import { unique } from '../collections.ts';
import { daysAfter } from '../dates.ts';
import type { Finding, Report } from '../findings/schema.ts';
import { isAtLeast } from '../findings/severity.ts';
import type { Entry, History } from './formats.ts';
import { settleMemories } from './memory.ts';
import { isOvertaken } from './overtaken.ts';
import type { Observed } from './run-coverage.ts';
import { summaryOf } from './run-summary.ts';
import { advanceRecords } from './waiver-records.ts';

const RUNS_KEPT = 2000;
const TREND_RUNS = 60;
/** How long a resolution waits for a channel that is down. */
const RESOLVED_DAYS = 30;
/** How long a finding that no run can see, such as one of a target that was removed, is remembered. */
const UNSEEN_DAYS = 400;

/** The history with one more run in it. Adding the same run again changes nothing. */
export function advance(history: History, observed: Observed, storedEstates = new Set<string>()): History {
  const { report, coverage, waivers } = observed;
  const { id, startedAt, policyHash } = report.run;
  const known = history.runs.find((run) => run.id === id);
  const number = known?.number ?? latestRunNumber(history) + 1;
  const { memories, accepted } = settleMemories(history, observed, storedEstates);
  const { findings, resolved, ended } = advanceFindings(history, observed, number);
  return {
    ...history,
    policyHash,
    runs: known ? history.runs : [...history.runs, { id, number, summary: summaryOf(report) }].slice(-RUNS_KEPT),
    findings: findings.map((entry) => (accepted.has(entry.id) ? { ...entry, isAccepted: true } : entry)),
    resolved: waivers ? resolved.map(({ isFromFormat1: _, ...entry }) => entry) : resolved,
    waivers: waivers ? advanceRecords(waivers, history, report, ended) : history.waivers,
    expiries: unique(report.waivers.flatMap(({ status, expires }) => (status === 'expiring' ? expires : []))).map(
      (day) => history.expiries.find((expiry) => expiry.day === day) ?? { day, noticedIn: number },
    ),
    trend: coverage.isWhole && !known ? withPoint(history.trend, report) : history.trend,
    memories: memories.filter(({ at }) => isWithin(UNSEEN_DAYS, at, startedAt)),
  };
}

export function latestRunNumber({ runs }: History): number {
  return runs.at(-1)?.number ?? 0;
}

/** The report with what the history, which must hold its run, says of it. */
export function withHistory(report: Report, history: History): Report {
  const number = history.runs.find(({ id }) => id === report.run.id)?.number;
  const entries = new Map([...history.resolved, ...history.findings].map((entry) => [entry.id, entry]));
  const label = (finding: Finding): Finding => {
    const { newIn, alteredIn, firstSeen } = entries.get(finding.id) ?? {};
    return { ...finding, history: newIn === number ? 'new' : alteredIn === number ? 'altered' : 'ongoing', firstSeen };
  };
  const resolved = history.resolved.filter(({ resolvedIn }) => resolvedIn === number);
  return {
    ...report,
    findings: report.findings.map(label),
    resolved: resolved.map(({ id, title, target }) => ({ id, title, target })),
    trend: history.trend,
  };
}

/** `ended` has the ids of those that this run resolved, and of those that were accepted and are now let go. */
function advanceFindings(
  history: History,
  observed: Observed,
  number: number,
): Pick<History, 'findings' | 'resolved'> & { ended: Set<string> } {
  const { report, results, coverage } = observed;
  const at = report.run.startedAt;
  const open = new Map(history.findings.map((entry) => [entry.id, entry]));
  const resolved = new Map(history.resolved.map((entry) => [entry.id, entry]));
  const unseen = new Map(open);
  const predecessors = new Map(
    results.flatMap(({ recalled }) => recalled?.successors.map(({ id, of }) => [id, of] as const) ?? []),
  );
  const inherited = ({ id, digest }: Finding): Entry | undefined => {
    const entries = predecessors.get(id)?.map((former) => open.get(former)) ?? [];
    return entries[0] && entries.every(Boolean) ? { ...entries[0], id, digest } : undefined;
  };

  for (const finding of report.findings) {
    const previous = open.get(finding.id) ?? inherited(finding);
    unseen.delete(finding.id);
    if (isOvertaken(report.run, previous?.lastSeen ?? resolved.get(finding.id)?.resolvedAt)) continue;
    resolved.delete(finding.id);
    open.set(finding.id, previous ? continued(previous, finding, number, observed) : begun(finding, number, observed));
  }
  const replaced = new Set(results.flatMap(({ recalled }) => recalled?.replaced ?? []));
  const ended = new Set<string>();
  for (const entry of unseen.values()) {
    const isGone = coverage.wouldSee(entry) && !isOvertaken(report.run, entry.lastSeen);
    const isDropped = entry.chosenCheck && !coverage.hasChosen(entry.target, entry.chosenCheck);
    if (isGone && !isDropped && !replaced.has(entry.id)) {
      ended.add(entry.id);
      if (!entry.isAccepted) resolved.set(entry.id, { ...entry, resolvedIn: number, resolvedAt: at });
    }
    if (isGone || !isWithin(UNSEEN_DAYS, entry.lastSeen, at)) open.delete(entry.id);
  }
  return {
    ended,
    findings: [...open.values()],
    resolved: [...resolved.values()].filter(({ resolvedAt }) => isWithin(RESOLVED_DAYS, resolvedAt, at)),
  };
}

function begun(finding: Finding, number: number, { report: { run }, coverage }: Observed): Entry {
  const { id, digest, kind, severity, target, title, state, teams, workloads, flows, waived } = finding;
  return {
    id,
    digest,
    kind,
    severity,
    target,
    title,
    state,
    teams,
    workloads,
    flow: flows?.find(({ effect }) => effect === 'opened') ?? flows?.[0],
    planned: coverage.needsPlanFor(finding) ? finding.address : undefined,
    chosenCheck: coverage.hasChosen(target, finding.check) ? finding.check : undefined,
    waived: waived && true,
    firstSeen: run.startedAt,
    lastSeen: run.startedAt,
    newIn: number,
  };
}

function continued(previous: Entry, finding: Finding, number: number, observed: Observed): Entry {
  const current = begun(finding, previous.newIn, observed);
  const isAltered = finding.digest !== previous.digest;
  // Without the firewall its flows are unknown, which changes the digest or severity and not the fault.
  if (
    (isAltered || finding.severity !== previous.severity) &&
    previous.flow &&
    observed.coverage.lacksFirewall(finding.target)
  ) {
    return { ...previous, lastSeen: current.lastSeen };
  }
  const hasRisen = !previous.isFromFormat1 && !isAtLeast(previous.severity, finding.severity);
  const waived = observed.waivers || isAltered ? current.waived : previous.waived;
  return {
    ...previous,
    ...current,
    waived,
    firstSeen: previous.firstSeen,
    isFromFormat1: undefined,
    isAccepted: undefined,
    ...(isAltered && { alteredIn: number, alteredFrom: previous.severity }),
    ...(!isAltered && hasRisen && { raisedIn: number }),
    ...(previous.waived && !waived && { unwaivedIn: number }),
  };
}

function withPoint(trend: History['trend'], report: Report): History['trend'] {
  const { at, problems, findings } = summaryOf(report);
  const point = { run: report.run.id, at, problems, findings };
  return [...trend, point].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).slice(-TREND_RUNS);
}

function isWithin(days: number, earlier: string, time: string): boolean {
  return daysAfter(new Date(earlier), days) >= new Date(time);
}
