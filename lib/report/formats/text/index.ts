import { narrowingText } from '../../../findings/phrases.ts';
import type { Report } from '../../../findings/schema.ts';
import { plural, printable } from '../../../text.ts';
import { closingLists, problemLines } from '../../lists.ts';
import { outlineOf } from '../../outline.ts';
import { openingText, toneOf } from '../../verdict.ts';
import type { RenderOptions } from '../options.ts';
import { changeSections } from './changes.ts';
import { entryBlock, summaryBlock } from './findings.ts';
import { layoutFor } from './layout.ts';

/** A report that had to fold its findings has no room for long lists either. */
const MOST_LINES_WHEN_FOLDED = 5;
const LINES_ON_ANY_SCREEN = 12;
const UNLIMITED = Number.POSITIVE_INFINITY;

const COLOURS = { clean: 'green', neutral: 'cyan', findings: 'red', incomplete: 'red' } as const;

const FOLDED =
  'Findings of one kind are folded. --all shows each in full, and --output html=FILE lets you search them.';

/** A long report has its verdict at both ends, so that it is always on the screen. */
export function renderText(report: Report, options: RenderOptions): string {
  const { planned, problems, warnings, run } = report;
  const layout = layoutFor(options);
  const { paint, list } = layout;
  const outline = outlineOf(report.findings, options.all);
  const most = outline.isFolded ? MOST_LINES_WHEN_FOLDED : undefined;
  const verdict = paint(['bold', COLOURS[toneOf(report)]], printable(openingText(report)));
  const sections = [
    ...list('Could not check', problemLines(problems), UNLIMITED),
    ...(planned && !outline.isFolded ? [] : summaryBlock(outline, layout)),
    ...outline.entries.map((entry) => entryBlock(entry, layout)),
    ...(planned?.length ? [paint('bold', `The plan makes ${plural(planned.length, 'change')}`)] : []),
    ...changeSections(planned ?? [], options),
    ...closingLists(report, outline, options.all).flatMap(([heading, lines]) =>
      list(heading, lines, heading === 'Controls' ? UNLIMITED : most),
    ),
    ...list('Warnings', problemLines(warnings)),
    ...list('Scope', [narrowingText(report) ?? []].flat()),
    ...list('Stored', run.storedAt ? [run.storedAt] : []),
    ...(outline.isFolded ? [paint('dim', FOLDED)] : []),
  ];
  const body = [verdict, ...sections].join('\n\n');
  return body.split('\n').length > LINES_ON_ANY_SCREEN ? `${body}\n\n${verdict}\n` : `${body}\n`;
}
