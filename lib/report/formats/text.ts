import { styleText } from 'node:util';
import {
  editorText,
  flowText,
  narrowingText,
  placeText,
  problemText,
  timeText,
  valueText,
  verdictText,
} from '../../findings/phrases.ts';
import type { Finding, Problem, Report } from '../../findings/schema.ts';
import type { Severity } from '../../findings/severity.ts';
import { listSome, plural, printable } from '../../text.ts';

type Style = Parameters<typeof styleText>[0];
type Paint = (style: Style, text: string) => string;

const SEVERITY_STYLES: Record<Severity, Style> = {
  critical: ['bold', 'inverse', 'red'],
  high: ['bold', 'red'],
  medium: ['bold', 'yellow'],
  low: ['bold', 'cyan'],
  info: 'dim',
};

const LABEL_WIDTH = 10;
const MOST_LINES_IN_A_LIST = 50;

/** Worst first, with the verdict at both ends, so that it is on the screen however long the report is. */
export function renderText(report: Report, { colour }: RenderOptions): string {
  const paint: Paint = (style, text) => (colour ? styleText(style, text, { validateStream: false }) : text);
  const list = (heading: string, lines: string[], most = MOST_LINES_IN_A_LIST): string[] => {
    const shown = lines.slice(0, most).map((line) => `  ${printable(line)}`);
    const rest = lines.length > most ? [`  and ${lines.length - most} more, which --format json lists`] : [];
    return lines.length > 0 ? [[paint('bold', heading), ...shown, ...rest].join('\n')] : [];
  };
  const open = report.findings.filter(({ waived }) => !waived);
  const verdict = paint(['bold', report.status === 'clean' ? 'green' : 'red'], verdictText(report));
  const sections = [
    ...list('Could not check', report.problems.flatMap(problemLines), Number.POSITIVE_INFINITY),
    ...open.filter(({ severity }) => severity !== 'info').map((finding) => findingBlock(finding, paint)),
    ...list('For information', open.filter(({ severity }) => severity === 'info').map(findingLine)),
    ...list(
      'Resolved',
      report.resolved.map(({ title }) => title),
    ),
    ...list('Waived', report.findings.filter(({ waived }) => waived).map(findingLine)),
    ...list(
      'Waivers to look at',
      report.waivers.map(
        ({ status, selects, expires, reason }) => `${status}: ${selects} (${reason}; until ${expires})`,
      ),
    ),
    ...list('Controls', controlLines(report), Number.POSITIVE_INFINITY),
    ...list('Warnings', report.warnings.flatMap(problemLines)),
    ...list(
      'Not compared',
      report.unchecked.map(({ target, type, count }) => `${target}: ${plural(count, 'resource')} of type ${type}`),
    ),
    ...list('Scope', [narrowingText(report) ?? []].flat()),
    ...list('Stored', report.run.storedAt ? [report.run.storedAt] : []),
  ];
  return `${(sections.length > 0 ? [verdict, ...sections, verdict] : [verdict]).join('\n\n')}\n`;
}

function problemLines(problem: Problem): string[] {
  return problemText(problem).replaceAll('\n', '\n  ').split('\n');
}

function findingLine({ target, title, id, waived }: Finding): string {
  return `${target}: ${title} [${id}]${waived ? ` (${waived.reason}; until ${waived.expires})` : ''}`;
}

function controlLines({ controls }: Report): string[] {
  return controls.map(
    ({ target, status, pack, id, title, reason }) =>
      `${status.padEnd(12)} ${target}: ${pack} ${id} ${title}${reason ? `. ${reason}` : ''}`,
  );
}

function findingBlock(finding: Finding, paint: Paint): string {
  const { severity, title, detail, history } = finding;
  const badge = paint(SEVERITY_STYLES[severity], severity.toUpperCase());
  const news = history && history !== 'ongoing' ? ` (${history})` : '';
  const rows = findingRows(finding).flatMap(([label, value]) =>
    value === undefined ? [] : `  ${paint('dim', label.padEnd(LABEL_WIDTH))}${printable(value)}`.trimEnd(),
  );
  return [
    `${badge}  ${paint('bold', printable(title))}${news}`,
    ...(detail ? [`  ${printable(detail)}`] : []),
    ...rows,
  ].join('\n');
}

function findingRows(finding: Finding): [label: string, value: string | undefined][] {
  const { object, place, changedBy, workloads } = finding;
  return [
    ...(finding.flows ?? []).map((flow): [string, string] => [flow.effect, flowText(flow)]),
    ...(finding.changes ?? []).flatMap(({ attribute, expected, actual }): [string, string][] => [
      ['attribute', attribute],
      ['expected', valueText(expected)],
      ['actual', valueText(actual)],
    ]),
    ['workloads', workloads && listSome(workloads, 10)],
    ['target', finding.target],
    ['state', finding.state],
    ['address', finding.address],
    ['object', object && `${object.type} ${object.id}${place ? ` (${placeText(place)})` : ''}`],
    ['last edit', changedBy && editorText(changedBy)],
    ['since', finding.history === 'new' ? undefined : finding.firstSeen && timeText(finding.firstSeen)],
    ['check', finding.check],
    ['controls', finding.controls?.join(', ')],
    ['id', finding.id],
    ...finding.fix.split(/\n+/).map((line, index): [string, string] => [index === 0 ? 'fix' : '', line]),
  ];
}

export interface RenderOptions {
  /** For a terminal. */
  colour?: boolean;
}
