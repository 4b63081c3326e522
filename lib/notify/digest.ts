import { digestOf } from '../findings/identity.ts';
import { flowText, problemText, severityCounts, uncheckedText } from '../findings/phrases.ts';
import type { Finding, Report } from '../findings/schema.ts';
import { worstOf } from '../findings/severity.ts';
import type { Entry } from '../history/formats.ts';
import { readableLocation } from '../history/stored-reports.ts';
import { listSome, plural, printable } from '../text.ts';
import { inert, type Message, type Wording } from './message.ts';
import type { News } from './news.ts';
import { webhookData } from './webhook.ts';

/** Leaves room for the counts in a subject line. */
const LONGEST_TEAM_NAME = 24;

export interface Digest {
  /** For a team: its share of the report. */
  report: Report;
  news: News;
  /** Without a history, nothing is known to be new. */
  hasHistory: boolean;
  /** Absent for the top-level channels. */
  team?: string;
  /** Whether to say whose each finding is. */
  namesOwners: boolean;
  link?: string;
}

export function digestMessage(digest: Digest): Message {
  const { report, news, team, link } = digest;
  const { status, run } = report;
  return {
    // A receiver drops an id that it has seen, and several teams may share one.
    id: team ? `${run.id}-${digestOf(team)}` : run.id,
    headline: headlineOf(digest),
    link,
    wording: (most) => wordingOf(digest, most),
    data: () => ({ status, run, team, unchecked: report.unchecked, ...webhookData(news) }),
  };
}

function headlineOf({ news, report, hasHistory, team }: Digest): string {
  const worst = worstOf([...news.new, ...news.altered, ...news.unwaived, ...news.open].map(({ severity }) => severity));
  const counts = [
    [news.new.length, hasHistory ? 'new' : 'open'],
    [news.altered.length, 'altered'],
    [news.unwaived.length, 'no longer waived'],
    [news.open.length, 'already open'],
    [news.resolved.length, 'resolved'],
  ].flatMap(([count, what]) => (count ? `${count} ${what}` : []));
  const parts = [
    report.status === 'incomplete' ? `incomplete (${plural(report.problems.length, 'problem')})` : [],
    counts.length > 0 ? `${counts.join(', ')}${worst === 'info' ? '' : `; worst is ${worst}`}` : [],
  ].flat();
  const whose = team ? ` for ${[...printable(team)].slice(0, LONGEST_TEAM_NAME).join('')}` : '';
  return `driftwall${whose}: ${parts.join(', ') || (news.expiring.length > 0 ? 'waivers expire soon' : 'nothing new')}`;
}

function wordingOf({ news, report, hasHistory, namesOwners }: Digest, most: number): Wording {
  const section = <T>(title: string, items: readonly T[], lineOf: (item: T) => string): Wording['sections'] => {
    const lines = items.slice(0, most).map((item) => inert(lineOf(item)));
    if (items.length > most) lines.push(`… and ${items.length - most} more`);
    return items.length > 0 ? [{ title: `${title} (${items.length})`, lines }] : [];
  };
  const findingLine = ({ severity, teams = ['no team'], target, title, flow }: Entry): string => {
    const owners = namesOwners ? ` [${listSome(teams)}]` : '';
    return `[${severity}]${owners} ${target}: ${title}${flow ? ` (${flow.effect} ${flowText(flow)})` : ''}`;
  };
  const location = readableLocation(report);
  return {
    sections: [
      ...section(hasHistory ? 'New' : 'Open', news.new, findingLine),
      ...section('Could not be read or stored', news.problems, problemText),
      ...section('Altered', news.altered, findingLine),
      ...section('No longer waived', news.unwaived, findingLine),
      ...section('Already open', news.open, findingLine),
      ...section('Resolved', news.resolved, ({ target, title }) => `${target}: ${title}`),
      ...section(
        'Waivers that expire soon',
        news.expiring,
        ({ day, waivers }) => `${plural(waivers, 'waiver')} on ${day}`,
      ),
      ...section('Earlier digests that did not arrive', news.missed, missedLine),
    ],
    closing: [standing(report), namesOwners && unownedLine(report.findings), location && `Report: ${location}`].flatMap(
      (line) => (line ? inert(line) : []),
    ),
  };
}

function missedLine({ at, problems, report }: News['missed'][number]): string {
  const outcome = problems > 0 ? `incomplete, with ${plural(problems, 'problem')}` : 'its news is included above';
  return `${at.slice(0, 10)}: ${outcome}.${report ? ` Report: ${report}` : ''}`;
}

function standing(report: Report): string {
  const { findings, targets, run, status } = report;
  const open = findings.filter(({ waived }) => !waived);
  const counts = [severityCounts(open), findings.length > open.length && `${findings.length - open.length} waived`];
  const caveat = status === 'incomplete' ? ' in what it could read' : '';
  const found = `Run ${run.id} on ${plural(targets.length, 'target')} found ${counts.filter(Boolean).join(', ') || 'nothing'}${caveat}.`;
  return [found, uncheckedText(report)].filter(Boolean).join(' ');
}

function unownedLine(findings: readonly Finding[]): string | undefined {
  const unowned = findings.filter(({ waived, teams }) => !waived && !teams);
  return unowned.length > 0
    ? `No team owns ${plural(unowned.length, 'finding')} (${severityCounts(unowned)}).`
    : undefined;
}
