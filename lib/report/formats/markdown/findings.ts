import { editorText, flowText, pathText, placeText, severityCounts, tracedFlow } from '../../../findings/phrases.ts';
import type { Finding } from '../../../findings/schema.ts';
import { valueWords } from '../../../findings/value-words.ts';
import { listSome } from '../../../text.ts';
import { causeNote, isNews, teamsText } from '../../causes.ts';
import { exampleLine, spreadText } from '../../lists.ts';
import type { Entry, Fold, Outline } from '../../outline.ts';
import { fixParagraphs } from '../fix-paragraphs.ts';
import { code, codeBlock, fitting, inline, list, listItem } from './markup.ts';

const SUMMARY_BYTES = 4_000;
const MOST_FACTS = 10;

export function summarySections({ causes, isAllNews }: Outline): string[] {
  const lines = causes.map((cause) => {
    const { severity, findings, label } = cause;
    const note = causeNote(cause, isAllNews);
    return `${severity.toUpperCase()}, ${findings.length}: ${label}${note ? ` (${note})` : ''}`;
  });
  const teams = teamsText(causes.flatMap(({ findings }) => findings));
  return [...list('By cause', lines, SUMMARY_BYTES), ...(teams ? [inline(`By team: ${teams}`)] : [])];
}

/** Takes `bytes` for the first entries, and a quarter as much again to name the rest. */
export function entrySections(entries: readonly Entry[], bytes: number): string[] {
  const blockOf = (entry: Entry): string => (entry.finding ? findingBlock(entry.finding) : foldBlock(entry));
  const detailed = fitting(entries, blockOf, bytes);
  const rest = entries.slice(detailed.length).flatMap(({ finding, cause }) => finding ?? cause.findings);
  const lines = rest.map(({ severity, title, target }) => `${severity}: ${title} on ${target}`);
  return [...detailed, ...list('More findings', lines, bytes / 4)];
}

function foldBlock({ cause: { severity, label, findings }, examples, unnamed }: Fold): string {
  if (findings.length === 1) return findingBlock(findings[0]);
  const teams = teamsText(findings);
  const lines = [
    `Found ${spreadText(findings)}`,
    ...(teams ? [`Teams: ${teams}`] : []),
    ...examples.map((finding) => `${finding.severity}: ${exampleLine(finding)}`),
    ...(unnamed > 0 ? [`and ${unnamed} more`] : []),
  ];
  return `### ${severity.toUpperCase()}: ${inline(label)} (${severityCounts(findings)})\n\n${lines.map(listItem).join('\n')}`;
}

function findingBlock(finding: Finding): string {
  const { severity, title, history, fix, workloads, target, teams, state, address, place, changedBy, check, id } =
    finding;
  const facts = factList(finding, (expected, actual) => `expected ${expected}, found ${actual}`, {
    Workloads: workloads && inline(listSome(workloads, MOST_FACTS)),
    Where: [target, state, address].flatMap((name) => (name ? code(name) : [])).join(', '),
    Place: place && inline(placeText(place)),
    Teams: teams && inline(listSome(teams, MOST_FACTS)),
    'Last changed by': changedBy && code(editorText(changedBy)),
    Finding: check ? `${code(id)}, check ${code(check)}` : code(id),
  });
  return [
    `### ${severity.toUpperCase()}${isNews(finding) ? ` (${history})` : ''}: ${inline(title)}`,
    facts,
    ...fixParagraphs(fix).map(({ isCode, lines }, index) =>
      isCode ? codeBlock(lines) : `${index === 0 ? '**Fix:** ' : ''}${inline(lines.join(' '))}`,
    ),
  ].join('\n\n');
}

/** The detail, flows and values of a finding or a change, then `labelled`, whose values are already Markdown. */
export function factList(
  { detail, flows = [], changes = [] }: Pick<Finding, 'detail' | 'flows' | 'changes'>,
  compare: (expected: string, actual: string) => string,
  labelled: Record<string, string | undefined>,
): string {
  const traced = tracedFlow(flows);
  const evidence = [
    ...flows.flatMap((flow) => [
      `**${flow.effect}** ${inline(flowText(flow))}`,
      ...(flow === traced ? [`Path: ${inline(pathText(flow))}`] : []),
    ]),
    ...changes.map(
      ({ attribute, expected, actual }) =>
        `${code(attribute)}: ${compare(code(valueWords(expected)), code(valueWords(actual)))}`,
    ),
  ];
  const facts = [
    ...evidence.slice(0, MOST_FACTS),
    ...(evidence.length > MOST_FACTS ? [`and ${evidence.length - MOST_FACTS} more`] : []),
    ...Object.entries(labelled).flatMap(([label, value]) => (value ? `${label}: ${value}` : [])),
  ];
  return [...(detail ? [listItem(detail)] : []), ...facts.map((fact) => `- ${fact}`)].join('\n');
}
