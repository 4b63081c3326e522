import {
  editorText,
  flowText,
  narrowingText,
  placeText,
  problemText,
  valueText,
  verdictText,
} from '../../findings/phrases.ts';
import type { Finding, Report } from '../../findings/schema.ts';
import { listSome, plural, printable } from '../../text.ts';
import { fixParagraphs } from './fix-paragraphs.ts';

// A comment on GitHub holds 65,536 characters. These shares, in bytes, leave room for a pipeline's own lines.
const PROBLEM_BYTES = 12_000;
const DETAILED_BYTES = 24_000;
const BRIEF_BYTES = 8_000;
const OTHER_LIST_BYTES = 2_000;

const LONGEST_TEXT = 600;
const MOST_FACTS = 10;

/** A word that no host reads as markup, a link, a mention, an emoji, a ticket or a commit. */
const PLAIN_WORD = /^\(?(?:\p{L}+(?:['-]\p{L}+)*|\d{1,6})\)?[.,:;]?$|^→$/u;

/** For a pull request comment or a job summary. What does not fit is counted, and the worst is kept. */
export function renderMarkdown(report: Report): string {
  const { problems, findings, run } = report;
  const open = findings.filter(({ waived }) => !waived);
  const pressing = open.filter(({ severity }) => severity !== 'info');
  const detailed = fitting(pressing.map(findingBlock), DETAILED_BYTES);
  const narrowing = narrowingText(report);
  const blocks = [
    `## driftwall: ${verdictText(report)}`,
    ...(narrowing ? [inline(narrowing)] : []),
    ...list('Could not check', problems.map(problemText), PROBLEM_BYTES),
    ...detailed,
    ...list('More findings', pressing.slice(detailed.length).map(findingLine), BRIEF_BYTES),
    ...otherLists(report).flatMap(([heading, lines]) => list(heading, lines, OTHER_LIST_BYTES)),
    ...(run.storedAt ? [`The whole report is at ${code(run.storedAt)}.`] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function otherLists(report: Report): [heading: string, lines: string[]][] {
  const { findings, resolved, waivers, controls, warnings, unchecked } = report;
  const unmet = controls.filter(({ status }) => status === 'failed' || status === 'not-assessed');
  return [
    ['For information', findings.filter(({ severity, waived }) => severity === 'info' && !waived).map(findingLine)],
    ['Resolved', resolved.map(({ title }) => title)],
    ['Waived', findings.filter(({ waived }) => waived).map(findingLine)],
    ['Waivers to look at', waivers.map(({ status, selects, expires }) => `${status}: ${selects} until ${expires}`)],
    ['Controls not met', unmet.map(({ status, target, id, title }) => `${status} on ${target}: ${id} ${title}`)],
    ['Warnings', warnings.map(problemText)],
    [
      'Not compared',
      unchecked.map(({ target, type, count }) => `${plural(count, 'resource')} of ${type} on ${target}`),
    ],
  ];
}

function list(heading: string, lines: readonly string[], bytes: number): string[] {
  if (lines.length === 0) return [];
  const shown = fitting(lines.map(listItem), bytes);
  const rest = lines.length > shown.length ? [`- and ${lines.length - shown.length} more in the JSON report`] : [];
  return [`### ${heading} (${lines.length})`, [...shown, ...rest].join('\n')];
}

/** A number that starts an item would start a list of its own. */
function listItem(text: string): string {
  return `- ${inline(text).replace(/^(\d+)([.)])/, '$1\\$2')}`;
}

function fitting(blocks: readonly string[], bytes: number): string[] {
  let used = 0;
  return blocks.filter((block) => {
    used += Buffer.byteLength(block) + 2;
    return used <= bytes;
  });
}

function findingLine({ severity, title, target, waived }: Finding): string {
  return `${severity}: ${title} on ${target}${waived ? ` until ${waived.expires} because: ${waived.reason}` : ''}`;
}

function findingBlock(finding: Finding): string {
  const { severity, title, history, detail, fix } = finding;
  const news = history && history !== 'ongoing' ? ` (${history})` : '';
  return [
    `### ${severity.toUpperCase()}${news}: ${inline(title)}`,
    [...(detail ? [listItem(detail)] : []), ...facts(finding).map((fact) => `- ${fact}`)].join('\n'),
    ...fixParagraphs(fix).map(({ isCode, lines }, index) =>
      isCode ? codeBlock(lines) : `${index === 0 ? '**Fix:** ' : ''}${inline(lines.join(' '))}`,
    ),
  ].join('\n\n');
}

function facts(finding: Finding): string[] {
  const { flows = [], changes = [], workloads, target, state, address, place, changedBy, check, id } = finding;
  const evidence = [
    ...flows.map((flow) => `**${flow.effect}** ${inline(flowText(flow))}`),
    ...changes.map(
      ({ attribute, expected, actual }) =>
        `${code(attribute)}: expected ${code(valueText(expected))}, found ${code(valueText(actual))}`,
    ),
  ];
  const labelled = Object.entries({
    Workloads: workloads && inline(listSome(workloads, MOST_FACTS)),
    Where: [target, state, address].flatMap((name) => (name ? code(name) : [])).join(', '),
    Place: place && inline(placeText(place)),
    'Last changed by': changedBy && code(editorText(changedBy)),
    Finding: check ? `${code(id)}, check ${code(check)}` : code(id),
  });
  return [
    ...evidence.slice(0, MOST_FACTS),
    ...(evidence.length > MOST_FACTS ? [`and ${evidence.length - MOST_FACTS} more`] : []),
    ...labelled.flatMap(([label, value]) => (value ? `${label}: ${value}` : [])),
  ];
}

/** A backslash stops markup but not a mention or a bare link, so every word that is not plain is set as code. */
function inline(text: string): string {
  const words = shortened(text).split(/[ \n]+/);
  return words
    .filter(Boolean)
    .map((word) => (PLAIN_WORD.test(word) ? word : word.replace(/^(\(?)(.+?)(\)?[.,:;]?)$/s, wordAsCode)))
    .join(' ');
}

function wordAsCode(_: string, before: string, word: string, after: string): string {
  return before + code(word) + after;
}

function code(text: string): string {
  const shown = printable(shortened(text));
  const fence = fenceFor(shown, 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : fence + shown + fence;
}

function codeBlock(lines: readonly string[]): string {
  const text = lines.map(printable).join('\n');
  const fence = fenceFor(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

/** More backticks than `text` has in a row. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length + 1), least));
}

function shortened(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}
