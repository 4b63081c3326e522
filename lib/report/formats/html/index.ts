import { createHash } from 'node:crypto';
import { timeText } from '../../../findings/phrases.ts';
import type { Report } from '../../../findings/schema.ts';
import { causesOf } from '../../causes.ts';
import { SCRIPT, STYLE } from './assets.ts';
import { coverage, typeTable } from './coverage.ts';
import { facetsIn } from './facets.ts';
import { findingList } from './finding-list.ts';
import { exposureSection, listSections, type Section } from './lists.ts';
import { count, html, Markup } from './markup.ts';
import { headline, overview } from './overview.ts';
import { plannedList } from './planned.ts';

const CONTENT_POLICY = [
  "default-src 'none'",
  `style-src ${hashSource(STYLE)}`,
  `script-src ${hashSource(SCRIPT)}`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** One file that loads nothing. All of the report is in the markup; the script only searches, filters and folds it. */
export function renderHtml(report: Report): string {
  const { run, findings, planned, unchecked } = report;
  const causes = causesOf(findings.filter(({ waived }) => !waived));
  const scope: Section[] = planned
    ? [
        { id: 'planned', heading: 'Planned changes', size: planned.length, body: plannedList(planned) },
        { id: 'coverage', heading: 'Not judged', size: unchecked.length, body: typeTable('Type', unchecked) },
      ]
    : [{ id: 'coverage', heading: 'Coverage', body: coverage(report) }];
  const sections: Section[] = [
    // It shows no size, which with those waived would be a second total.
    ...(findings.length > 0
      ? [{ id: 'findings', heading: 'Findings', body: findingList(findings, facetsIn(report, causes)) }]
      : []),
    exposureSection(report),
    ...scope,
    ...listSections(report),
  ].filter(({ size }: Section) => size !== 0);

  const page = html`
    <!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>driftwall: ${headline(report)}</title>
        <style>${new Markup(STYLE)}</style>
        <script>${new Markup(SCRIPT)}</script>
      </head>
      <body>
        ${findings.length > 0 && html`<a class="skip" href="#findings">Skip to the findings</a>`}
        ${notice(report)}
        <header>
          <p><b>driftwall</b> <span>${timeText(run.startedAt)}</span></p>
          <nav aria-label="Sections">${sections.map(({ id, heading }) => html`<a href="#${id}">${heading}</a> `)}</nav>
        </header>
        <main>${overview(report, causes)}${sections.map(section)}</main>
        <footer>
          Run ${run.id} · driftwall ${run.driftwallVersion} · policies ${run.policyHash}
          ${run.storedAt && ` · ${run.storedAt}`}
        </footer>
      </body>
    </html>`;
  return `${page.source}\n`;
}

/** What the script says when a link names a finding that is not here. */
function notice({ status, planned, run }: Report): Markup {
  const resolved = planned ? 'would be cured by this plan:' : 'was resolved in this run:';
  const isPartial = status === 'incomplete' || planned || run.narrowedTo;
  const reason = isPartial
    ? 'This run did not cover everything, so it may still be open.'
    : 'It was resolved before this run, or the link is to another estate.';
  return html`<p id="notice" role="alert" data-resolved="${resolved}" data-absent="is not in this report. ${reason}"></p>`;
}

function section({ id, heading, size, body }: Section): Markup {
  return html`<section id="${id}"><h2>${heading} ${size && html`<small>${count(size)}</small>`}</h2>${body}</section>`;
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
