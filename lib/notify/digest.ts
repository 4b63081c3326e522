import { problemText, severityCounts } from '../findings/phrases.ts';
import type { Flow, Report } from '../findings/schema.ts';
import { worstOf } from '../findings/severity.ts';
import type { Entry } from '../history/formats.ts';
import { plural, printable } from '../text.ts';
import type { News } from './news.ts';

const LONGEST_LINE = 400;
/** How many lines of each section are tried, until the message fits its service. */
const LINE_COUNTS = [20, 10, 5, 3, 2, 1, 0];

export interface Digest {
  report: Report;
  news: News;
  /** Without a history, nothing is known to be new. */
  hasHistory: boolean;
  /** Where a person can read the report. */
  location?: string;
}

/** A digest in words. Lines hold names from the platform, so a channel must send them as plain text. */
export interface Wording {
  /** Counts only: it is safe anywhere. */
  headline: string;
  sections: { title: string; lines: string[] }[];
  closing: string[];
}

/** The fullest message that `fits`. */
export function fitted<T>(digest: Digest, compose: (wording: Wording) => T, fits: (message: T) => boolean): T {
  const messages = LINE_COUNTS.map((most) => compose(wordingOf(digest, most)));
  return messages.find(fits) ?? (messages.at(-1) as T);
}

export function headlineOf({ news, report, hasHistory }: Digest): string {
  const worst = worstOf([...news.new, ...news.altered, ...news.unwaived].map(({ severity }) => severity));
  const counts = [
    [news.new.length, hasHistory ? 'new' : 'open'],
    [news.altered.length, 'altered'],
    [news.unwaived.length, 'no longer waived'],
    [news.resolved.length, 'resolved'],
  ].flatMap(([count, what]) => (count ? `${count} ${what}` : []));
  const parts = [
    report.status === 'incomplete' ? `incomplete (${plural(report.problems.length, 'problem')})` : [],
    counts.length > 0 ? `${counts.join(', ')}${worst === 'info' ? '' : `; worst is ${worst}`}` : [],
  ].flat();
  return `driftwall: ${parts.join(', ') || (news.expiring.length > 0 ? 'waivers expire soon' : 'nothing new')}`;
}

/** A link that outlasts the run, unlike a presigned one. Its reader must be signed in to AWS. */
export function linkTo({ location = '' }: Digest): string | undefined {
  const [, bucket, key] = /^s3:\/\/([^/]+)\/(.+)$/.exec(location) ?? [];
  if (!bucket || !key) return undefined;
  return `https://s3.console.aws.amazon.com/s3/object/${encodeURIComponent(bucket)}?prefix=${encodeURIComponent(key)}`;
}

function wordingOf(digest: Digest, most: number): Wording {
  const { news, report, hasHistory, location } = digest;
  const section = <T>(title: string, items: readonly T[], lineOf: (item: T) => string): Wording['sections'] => {
    const lines = items.slice(0, most).map((item) => inert(lineOf(item)));
    if (items.length > most) lines.push(`… and ${items.length - most} more`);
    return items.length > 0 ? [{ title: `${title} (${items.length})`, lines }] : [];
  };
  return {
    headline: headlineOf(digest),
    sections: [
      ...section(hasHistory ? 'New' : 'Open', news.new, findingLine),
      ...section('Could not be read or stored', news.problems, problemText),
      ...section('Altered', news.altered, findingLine),
      ...section('No longer waived', news.unwaived, findingLine),
      ...section('Resolved', news.resolved, ({ target, title }) => `${target}: ${title}`),
      ...section(
        'Waivers that expire soon',
        news.expiring,
        ({ day, waivers }) => `${plural(waivers, 'waiver')} on ${day}`,
      ),
      ...section('Earlier digests that did not arrive', news.missed, missedLine),
    ],
    closing: [standing(report), ...(location ? [`Report: ${location}`] : [])].map(inert),
  };
}

function findingLine({ severity, target, title, flow }: Entry): string {
  return `[${severity}] ${target}: ${title}${flow ? ` (${flowText(flow)})` : ''}`;
}

function flowText({ effect, from, to, service, certain }: Flow): string {
  const end = ({ name, ip }: Flow['from']): string => name ?? ip ?? 'any';
  return `${certain === false ? 'possibly ' : ''}${effect} ${end(from)} → ${end(to)} ${service}`;
}

function missedLine({ at, problems, report }: News['missed'][number]): string {
  const outcome = problems > 0 ? `incomplete, with ${plural(problems, 'problem')}` : 'its news is included above';
  return `${at.slice(0, 10)}: ${outcome}.${report ? ` Report: ${report}` : ''}`;
}

function standing({ findings, targets, run, status }: Report): string {
  const open = findings.filter(({ waived }) => !waived);
  const counts = [severityCounts(open), findings.length > open.length && `${findings.length - open.length} waived`];
  const caveat = status === 'incomplete' ? ' in what it could read' : '';
  return `Run ${run.id} on ${plural(targets.length, 'target')} found ${counts.filter(Boolean).join(', ') || 'nothing'}${caveat}.`;
}

/** One line that no mail or chat client turns into a link. */
function inert(text: string): string {
  const characters = [...printable(text.slice(0, 2 * LONGEST_LINE)).replace(/(?<=https?):|(?<=www)\./gi, '[$&]')];
  return characters.length > LONGEST_LINE ? `${characters.slice(0, LONGEST_LINE).join('')}…` : characters.join('');
}
