import { editorText, flowText, narrowingText, placeText, problemText, verdictText } from '../../../findings/phrases.ts';
import type { Finding, Report } from '../../../findings/schema.ts';
import { valueWords } from '../../../findings/value-words.ts';
import { listSome, plural } from '../../../text.ts';
import { fixParagraphs } from '../fix-paragraphs.ts';
import { code, codeBlock, fitting, inline, list, listItem } from './markup.ts';

// A comment on GitHub holds 65,536 characters. These shares, in bytes, leave room for a pipeline's own lines.
const PROBLEM_BYTES = 12_000;
const DETAILED_BYTES = 24_000;
const BRIEF_BYTES = 8_000;
const OTHER_LIST_BYTES = 2_000;

const MOST_FACTS = 10;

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
        `${code(attribute)}: expected ${code(valueWords(expected))}, found ${code(valueWords(actual))}`,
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
