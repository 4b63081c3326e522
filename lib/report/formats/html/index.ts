import { createHash } from 'node:crypto';
import { timeText, verdictText } from '../../../findings/phrases.ts';
import type { Report } from '../../../findings/schema.ts';
import { SCRIPT, STYLE } from './assets.ts';
import { coverage } from './coverage.ts';
import { findingList } from './finding-list.ts';
import { listSections, type Section } from './lists.ts';
import { count, html, Markup } from './markup.ts';
import { overview } from './overview.ts';

const CONTENT_POLICY = [
  "default-src 'none'",
  `style-src ${hashSource(STYLE)}`,
  `script-src ${hashSource(SCRIPT)}`,
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** One file that loads nothing. All of the report is in the markup; the script only searches, filters and folds it. */
export function renderHtml(report: Report): string {
  const { run, findings } = report;
  const sections: Section[] = [
    { id: 'findings', heading: 'Findings', size: findings.length, body: findingList(findings) },
    { id: 'coverage', heading: 'Coverage', body: coverage(report) },
    ...listSections(report),
  ].filter(({ size }) => size !== 0);

  const page = html`
    <!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>driftwall: ${verdictText(report)}</title>
        <style>${new Markup(STYLE)}</style>
        <script>${new Markup(SCRIPT)}</script>
      </head>
      <body>
        <header>
          <p><b>driftwall</b> <span>${timeText(run.startedAt)}</span></p>
          <nav aria-label="Sections">${sections.map(({ id, heading }) => html`<a href="#${id}">${heading}</a> `)}</nav>
        </header>
        <main>${overview(report)}${sections.map(section)}</main>
        <footer>
          Run ${run.id} · driftwall ${run.driftwallVersion} · policies ${run.policyHash}
          ${run.storedAt && ` · ${run.storedAt}`}
        </footer>
      </body>
    </html>`;
  return `${page.source}\n`;
}

function section({ id, heading, size, body }: Section): Markup {
  return html`<section id="${id}"><h2>${heading} ${size && html`<small>${count(size)}</small>`}</h2>${body}</section>`;
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
