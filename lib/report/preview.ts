import { unique } from '../collections.ts';
import { flowNotes, routeText } from '../findings/phrases.ts';
import type { EstateChange, Finding, Flow, Report } from '../findings/schema.ts';
import { listSome, plural } from '../text.ts';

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
  const findings = report.findings.filter(({ waived, severity }) => !waived && severity !== 'info');
  const flows = [
    ...planned.flatMap((change) => change.flows),
    ...findings.flatMap(({ flows = [] }) => flows.filter(({ effect }) => effect === 'opened')),
  ];
  const isComplete = problems.length === 0;
  const isSure = isComplete && flows.every(isCertain) && !findings.some(isDoubtful);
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
    const texts = unique(some.map(briefFlow));
    const rest = texts.length > MOST_FLOWS ? [`and ${texts.length - MOST_FLOWS} more`] : [];
    return texts.length > 0 ? [{ text: `${verb} ${[...texts.slice(0, MOST_FLOWS), ...rest].join('; ')}.` }] : [];
  };
  const doubtful = own.filter((flow) => !isCertain(flow));
  return [...sentence(does, own.filter(isCertain)), ...sentence(may, doubtful)];
}

/** "outside → db-01 on tcp/5432, by rule api-to-db" */
function briefFlow(flow: Flow): string {
  const endText = (end: Flow['from']): string => {
    const isOutside = flow.between?.[end === flow.from ? 'from' : 'to'] === 'outside';
    return end.name ?? (isOutside ? 'outside' : (end.ip ?? 'any'));
  };
  return [`${routeText(flow, endText)} on ${flow.service}`, ...flowNotes({ ...flow, certain: undefined })].join(', ');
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
