import {
  editorText,
  flowText,
  pathText,
  placeText,
  severityCounts,
  timeText,
  tracedFlow,
} from '../../../findings/phrases.ts';
import type { Finding, Flow } from '../../../findings/schema.ts';
import { valueWords } from '../../../findings/value-words.ts';
import { listSome, printable } from '../../../text.ts';
import { causeNote, isNews, teamsText } from '../../causes.ts';
import { exampleLine, spreadText } from '../../lists.ts';
import type { Entry, Fold, Outline } from '../../outline.ts';
import type { Layout, Row } from './layout.ts';

const SEVERITY_WIDTH = 'critical'.length;

/** A line for each cause, and one for the teams. */
export function summaryBlock({ causes, isAllNews }: Outline, { paint, badge }: Layout): string[] {
  if (causes.length === 0) return [];
  const width = Math.max(...causes.map(({ findings }) => `${findings.length}`.length));
  const lines = causes.map((cause) => {
    const { severity, findings, label } = cause;
    const note = causeNote(cause, isAllNews);
    const count = `${findings.length}`.padStart(width + SEVERITY_WIDTH - severity.length);
    return `  ${badge(severity)} ${count}  ${printable(label)}${note ? paint('dim', ` (${note})`) : ''}`;
  });
  const teams = teamsText(causes.flatMap(({ findings }) => findings));
  return [[paint('bold', 'By cause'), ...lines, ...(teams ? [`  By team: ${printable(teams)}`] : [])].join('\n')];
}

export function entryBlock(entry: Entry, { block }: Layout): string {
  if (entry.finding) return block(headingOf(entry.finding), findingRows(entry.finding));
  const { label, severity, findings } = entry.cause;
  const [first, second] = findings;
  if (!second) return block({ ...headingOf(first), detail: undefined }, briefRows(first));
  return block({ severity, title: label, mark: severityCounts(findings) }, foldRows(entry));
}

function headingOf(finding: Finding): Parameters<Layout['block']>[0] {
  return { ...finding, mark: isNews(finding) ? finding.history : undefined };
}

function foldRows({ cause: { findings }, examples, unnamed }: Fold): Row[] {
  return [
    ['where', spreadText(findings)],
    ['teams', teamsText(findings)],
    ...examples.map((finding): Row => [finding.severity, exampleLine(finding)]),
    ['', unnamed > 0 ? `and ${unnamed} more` : undefined],
  ];
}

function briefRows({ flows = [], target, teams, id }: Finding): Row[] {
  return [
    ...flows.slice(0, 1).map((flow): Row => [flow.effect, flowText(flow)]),
    ['id', `${id} on ${target}${teams ? `, for ${listSome(teams)}` : ''}`],
  ];
}

export function flowRows(flows: readonly Flow[]): Row[] {
  const traced = tracedFlow(flows);
  return flows.flatMap((flow): Row[] => [
    [flow.effect, flowText(flow)],
    ['path', flow === traced ? pathText(flow) : undefined],
  ]);
}

function findingRows(finding: Finding): Row[] {
  const { object, place, changedBy, workloads } = finding;
  return [
    ...flowRows(finding.flows ?? []),
    ...(finding.changes ?? []).flatMap(({ attribute, expected, actual }): Row[] => [
      ['attribute', attribute],
      ['expected', valueWords(expected)],
      ['actual', valueWords(actual)],
    ]),
    ['workloads', workloads && listSome(workloads, 10)],
    ['target', finding.target],
    ['teams', finding.teams?.join(', ')],
    ['state', finding.state],
    ['address', finding.address],
    ['object', object && `${object.type} ${object.id}${place ? ` (${placeText(place)})` : ''}`],
    ['last edit', changedBy && editorText(changedBy)],
    ['since', finding.history === 'new' ? undefined : finding.firstSeen && timeText(finding.firstSeen)],
    ['check', finding.check],
    ['controls', finding.controls?.join(', ')],
    ['id', finding.id],
    ...finding.fix.split(/\n+/).map((line, index): Row => [index === 0 ? 'fix' : '', line]),
  ];
}
