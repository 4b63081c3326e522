import { groupBy, unique } from '../collections.ts';
import { flowNotes } from '../findings/phrases.ts';
import type { EstateChange, Finding, Flow, Report } from '../findings/schema.ts';
import { isAtLeast } from '../findings/severity.ts';
import { listSome, plural } from '../text.ts';
import { isPressing } from './causes.ts';

const MOST_FLOWS = 2;

/** These name what an apply does, and not a policy that it breaks, so their titles say it better. */
const TOLD_BY_TITLE = ['removes-hand-made-deny', 'destroy-opens-firewall'];

export interface Sentence {
  text: string;
  /** It is why the preview fails. */
  isAlarm?: boolean;
}

/**
 * What applying a plan would do, for a reviewer who reads nothing else. It claims that nothing opens only when all was
 * read and every verdict is certain.
 */
export function previewSentences(report: Report, planned: readonly EstateChange[]): Sentence[] {
  const { problems, resolved, unchecked } = report;
  const findings = report.findings.filter(isPressing);
  const flows = [
    ...planned.flatMap((change) => change.flows),
    ...findings.flatMap(({ flows = [] }) => flows.filter(({ effect }) => effect === 'opened')),
  ];
  const isComplete = problems.length === 0;
  // Such as one that switches a protection off. It has no packet to show, and is not harmless.
  const [unexplained] = planned.filter((change) => change.flows.length === 0 && isAtLeast(change.severity, 'high'));
  const isSure = isComplete && !unexplained && flows.every(isCertain) && !findings.some(isDoubtful);
  const [opened, allowed, closed] = [
    trafficSentences(flows, 'opened', 'Opens', 'May open'),
    trafficSentences(flows, 'allowed', 'Allows', 'May allow'),
    trafficSentences(flows, 'closed', 'Closes', 'May close'),
  ];
  const unjudged = unchecked.reduce((sum, { count }) => sum + count, 0);
  const incomplete = `Incomplete: ${plural(problems.length, 'problem')}, so what this plan opens is not fully known.`;
  return [
    ...(isComplete ? [] : [{ text: incomplete, isAlarm: true }]),
    ...(opened.length === 0 && isSure ? [{ text: 'Opens nothing.' }] : opened),
    ...allowed,
    ...(unexplained ? [{ text: `${unexplained.title}.` }] : []),
    ...(closed.length === 0 && isComplete ? [{ text: 'Closes nothing.' }] : closed),
    ...breakages(findings).map((text) => ({ text, isAlarm: true })),
    ...(resolved.length > 0 ? [{ text: `Cures ${plural(resolved.length, 'finding')}.` }] : []),
    ...(unjudged > 0 ? [{ text: `${plural(unjudged, 'change was', 'changes were')} not judged.` }] : []),
  ];
}

function isCertain({ certain }: Flow): boolean {
  return certain !== false;
}

function isDoubtful({ flows = [] }: Finding): boolean {
  return flows.length > 0 && !flows.some(isCertain);
}

function trafficSentences(flows: readonly Flow[], effect: Flow['effect'], does: string, may: string): Sentence[] {
  const isInbound = ({ between, stoppedBy }: Flow): number => Number(between?.from === 'outside' && !stoppedBy);
  const own = flows.filter((flow) => flow.effect === effect).sort((a, b) => isInbound(b) - isInbound(a));
  const sentence = (verb: string, some: readonly Flow[]): Sentence[] => {
    const texts = [...groupBy(some, arrivalText)].map(
      ([arrival, alike]) => `${listSome(unique(alike.map((flow) => endText(flow, 'from'))))} → ${arrival}`,
    );
    const rest = texts.length > MOST_FLOWS ? [`and ${texts.length - MOST_FLOWS} more`] : [];
    return texts.length > 0 ? [{ text: `${verb} ${[...texts.slice(0, MOST_FLOWS), ...rest].join('; ')}.` }] : [];
  };
  const doubtful = own.filter((flow) => !isCertain(flow));
  return [...sentence(does, own.filter(isCertain)), ...sentence(may, doubtful)];
}

/** "198.51.100.25 → db-01 on tcp/5432, by rule api-to-db" */
function arrivalText(flow: Flow): string {
  const route = unique([flow.via ?? [], endText(flow, 'to')].flat()).join(' → ');
  return [`${route} on ${flow.service}`, ...flowNotes({ ...flow, certain: undefined })].join(', ');
}

/** A flow's address is one example, so a reviewer is told what it stands for. */
function endText(flow: Flow, end: 'from' | 'to'): string {
  const [{ name, ip = 'any' }, group] = [flow[end], flow.between?.[end]];
  if (name || group === 'outside') return name ?? 'outside';
  return group && group !== 'internal' ? `${group} (${ip})` : ip;
}

function breakages(findings: readonly Finding[]): string[] {
  const policyOf = ({ check }: Finding): string[] => (check && !TOLD_BY_TITLE.includes(check) ? [check] : []);
  const broken = unique(findings.filter((finding) => !isDoubtful(finding)).flatMap(policyOf));
  const doubtful = unique(findings.flatMap(policyOf)).filter((check) => !broken.includes(check));
  const [other, ...more] = findings.filter((finding) => policyOf(finding).length === 0);
  return [
    broken.length > 0 && `Breaks ${listSome(broken)}.`,
    doubtful.length > 0 && `May break ${listSome(doubtful)}.`,
    other && `${other.title}${more.length > 0 ? `, and ${plural(more.length, 'more finding')}` : ''}.`,
  ].flatMap((text) => text || []);
}
