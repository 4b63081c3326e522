import { narrowingText, problemText, verdictText } from '../../../findings/phrases.ts';
import type { EstateChange, Report } from '../../../findings/schema.ts';
import { plural } from '../../../text.ts';
import { closingLists } from '../../lists.ts';
import { outlineOf } from '../../outline.ts';
import { previewSentences } from '../../preview.ts';
import type { RenderOptions } from '../options.ts';
import { changeSections } from './changes.ts';
import { entrySections, summarySections } from './findings.ts';
import { code, inline, list } from './markup.ts';

// A comment on GitHub holds 65,536 characters. These shares, in bytes, leave room for a pipeline's own lines.
const PROBLEM_BYTES = 8_000;
const FINDING_BYTES = 24_000;
const LIST_BYTES = 1_500;

/** A preview with more changes keeps them behind a click, so that the comment stays short. */
const MOST_CHANGES_IN_VIEW = 5;

/** For a pull request comment or a job summary. What does not fit is counted, and the worst is kept. */
export function renderMarkdown(report: Report, options: RenderOptions = {}): string {
  const { planned, problems, warnings, run } = report;
  const outline = outlineOf(report.findings, options.all);
  const narrowing = narrowingText(report);
  const warningList = list('Warnings', warnings.map(problemText), LIST_BYTES);
  const unmet = report.controls.filter(({ status }) => status === 'failed' || status === 'not-assessed');
  const lists = closingLists(outline.isFolded ? report : { ...report, controls: unmet }, outline, options.all);
  const blocks = [
    planned ? previewOpening(report, planned) : `## driftwall: ${verdictText(report)}`,
    ...(narrowing ? [inline(narrowing)] : []),
    ...list('Could not check', problems.map(problemText), PROBLEM_BYTES),
    // A preview's warnings say that its plan is stale, or how to get an exact answer.
    ...(planned ? warningList : []),
    ...(planned && !outline.isFolded ? [] : summarySections(outline)),
    ...entrySections(outline.entries, planned ? FINDING_BYTES / 2 : FINDING_BYTES),
    ...(planned ? plannedSections(planned, options) : []),
    ...lists.flatMap(([heading, lines]) => list(heading, lines, LIST_BYTES)),
    ...(planned ? [] : warningList),
    ...(outline.isFolded ? [`Findings of one kind are folded. ${code('--all')} shows each.`] : []),
    ...(run.storedAt ? [`The whole report is at ${code(run.storedAt)}.`] : []),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function previewOpening(report: Report, planned: readonly EstateChange[]): string {
  return previewSentences(report, planned)
    .map(({ text, isAlarm }) => (isAlarm ? `**${inline(text)}**` : inline(text)))
    .join(' ');
}

function plannedSections(planned: readonly EstateChange[], options: RenderOptions): string[] {
  const heading = `driftwall judged ${plural(planned.length, 'planned change')}`;
  const sections = changeSections(planned, FINDING_BYTES / 2, options);
  return planned.length > MOST_CHANGES_IN_VIEW
    ? [`<details><summary>${heading}</summary>`, ...sections, '</details>']
    : [`${heading}${planned.length > 0 ? ':' : '.'}`, ...sections];
}
