import {
  editorText,
  flowText,
  narrowingText,
  placeText,
  problemText,
  timeText,
  verdictText,
} from '../../../findings/phrases.ts';
import type { Finding, Problem, Report } from '../../../findings/schema.ts';
import { valueWords } from '../../../findings/value-words.ts';
import { listSome, plural } from '../../../text.ts';
import type { RenderOptions } from '../options.ts';
import { type Layout, layoutFor, type Row } from './layout.ts';

/** Worst first, with the verdict at both ends, so that it is on the screen however long the report is. */
export function renderText(report: Report, options: RenderOptions): string {
  const layout = layoutFor(options);
  const { paint, list } = layout;
  const open = report.findings.filter(({ waived }) => !waived);
  const verdict = paint(['bold', report.status === 'clean' ? 'green' : 'red'], verdictText(report));
  const sections = [
    ...list('Could not check', report.problems.flatMap(problemLines), Number.POSITIVE_INFINITY),
    ...open.filter(({ severity }) => severity !== 'info').map((finding) => findingBlock(finding, layout)),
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

function findingBlock(finding: Finding, { block }: Layout): string {
  const { history } = finding;
  return block({ ...finding, mark: history === 'ongoing' ? undefined : history }, findingRows(finding));
}

function findingRows(finding: Finding): Row[] {
  const { object, place, changedBy, workloads } = finding;
  return [
    ...(finding.flows ?? []).map((flow): [string, string] => [flow.effect, flowText(flow)]),
    ...(finding.changes ?? []).flatMap(({ attribute, expected, actual }): [string, string][] => [
      ['attribute', attribute],
      ['expected', valueWords(expected)],
      ['actual', valueWords(actual)],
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
