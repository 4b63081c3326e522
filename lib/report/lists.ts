import { groupBy, unique } from '../collections.ts';
import { briefFlowText, problemText, severityCounts, wayInText } from '../findings/phrases.ts';
import type { Control, Finding, Report } from '../findings/schema.ts';
import { listSome, plural } from '../text.ts';
import { tallyText } from './causes.ts';
import type { Outline } from './outline.ts';

/** With more than this, waived findings are counted by their reason. */
const MOST_WAIVED = 10;

export type List = [heading: string, lines: string[]];

/** What the text and Markdown reports list after the findings. */
export function closingLists(report: Report, { remarks, isFolded }: Outline, all = false): List[] {
  const { findings, planned, exposure = [], resolved, waivers, controls, unchecked, targets } = report;
  const waived = findings.filter((finding) => finding.waived);
  const lightly = targets.flatMap(({ name, lightlyChecked = [] }) =>
    lightlyChecked.map((each) => ({ ...each, target: name })),
  );
  const typeLine = ({ target, type, count }: Report['unchecked'][number]): string =>
    `${target}: ${plural(count, planned ? 'change' : 'resource')} of type ${type}`;
  return [
    ['For information', remarks.map(findingLine)],
    ['What the outside can reach', exposure.map((way) => `${way.target}: ${wayInText(way)}`)],
    [planned ? 'Would cure' : 'Resolved', resolved.map(({ title }) => title)],
    ['Waived', all || waived.length <= MOST_WAIVED ? waived.map(findingLine) : waivedByReason(waived)],
    [
      'Waivers to look at',
      waivers.map(({ status, selects, expires, reason }) => `${status}: ${selects} (${reason}; until ${expires})`),
    ],
    ['Controls', isFolded ? controlsByPack(controls) : controls.map(controlLine)],
    [planned ? 'Not judged' : 'Not compared', unchecked.map(typeLine)],
    ['Checked only for being gone or edited', lightly.map(typeLine)],
  ];
}

/** One line for each line of each message. */
export function problemLines(problems: Report['problems']): string[] {
  return problems.flatMap((problem) => problemText(problem).replaceAll('\n', '\n  ').split('\n'));
}

export function findingLine({ target, title, id, teams, waived }: Finding): string {
  const owners = teams ? ` for ${listSome(teams)}` : '';
  return `${target}: ${title} [${id}]${owners}${waived ? ` (${waived.reason}; until ${waived.expires})` : ''}`;
}

/** A finding among its like: its title, what it did to traffic, and its id. */
export function exampleLine({ title, flows = [], id }: Finding): string {
  const [flow] = flows;
  return `${title}${flow ? `; ${briefFlowText(flow)}` : ''} [${id}]`;
}

/** Where the findings of a cause are, and who made them: "in legacy (60) and shop (2); by helpdesk (62)". */
export function spreadText(findings: readonly Finding[]): string {
  const places = findings.flatMap(({ place }) => place?.name ?? []);
  const editors = findings.flatMap(({ changedBy }) => changedBy?.user ?? []);
  return [
    `on ${listSome(unique(findings.map(({ target }) => target)))}`,
    places.length > 0 && `in ${tallyText(places, 2)}`,
    editors.length > 0 && `last edited by ${tallyText(editors, 2)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function waivedByReason(findings: readonly Finding[]): string[] {
  const byReason = groupBy(findings, ({ waived }) => `${waived?.reason}; until ${waived?.expires}`);
  return [...byReason].map(([reason, alike]) => `${severityCounts(alike)} (${reason})`);
}

function controlLine({ target, status, pack, id, title, reason }: Control): string {
  return `${status.padEnd(12)} ${target}: ${pack} ${id} ${title}${reason ? `. ${reason}` : ''}`;
}

function controlsByPack(controls: readonly Control[]): string[] {
  return [...groupBy(controls, ({ target, pack }) => `${target}: ${pack}`)].map(([pack, own]) => {
    const failed = own.flatMap(({ status, id }) => (status === 'failed' ? id : []));
    const statuses = own.map(({ status }) => status);
    return `${pack}: ${tallyText(statuses, 4)}${failed.length > 0 ? `. Failed: ${listSome(failed, 8)}` : ''}`;
  });
}
