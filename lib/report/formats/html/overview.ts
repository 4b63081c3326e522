import { narrowingText, problemText, verdictText } from '../../../findings/phrases.ts';
import type { Finding, Problem, Report } from '../../../findings/schema.ts';
import { SEVERITIES } from '../../../findings/severity.ts';
import { plural } from '../../../text.ts';
import { flowMap } from './flow-map.ts';
import { type Content, count, html, type Markup, withLineBreaks } from './markup.ts';
import { trendChart } from './trend.ts';

const KIND_MEANINGS: Record<Finding['kind'], string> = {
  changed: 'changed outside Terraform',
  missing: 'in Terraform, but missing',
  unmanaged: 'unknown to Terraform',
  policy: 'against a check or policy',
};

/** The first screen: the verdict, what could not be read, the counts and their trend, and what was let in. */
export function overview(report: Report): Markup {
  const open = report.findings.filter(({ waived }) => !waived);
  const narrowing = narrowingText(report);
  const tiles = SEVERITIES.map((level) => {
    const size = open.filter(({ severity }) => severity === level).length;
    return html`<li class="${size > 0 ? level : 'none'}"><b>${count(size)}</b> ${level}</li>`;
  });
  return html`
    <div class="verdict ${report.status}">
      <h1>${headline(report)}</h1>
      <p>${verdictText(report)}</p>
      ${narrowing && html`<p><b>${narrowing}</b></p>`}
    </div>
    ${report.problems.length > 0 && unread(report.problems)}
    <div class="panels">
      <section>
        <h2>Open findings</h2>
        <ul class="tiles">${tiles}</ul>
        ${news(report)}
        ${trendChart(report.trend) ?? kindCounts(open)}
      </section>
      ${flowMap(open)}
    </div>`;
}

function headline({ status, findings }: Report): string {
  if (status === 'incomplete') return 'Not everything could be checked';
  if (status === 'clean') return 'Nothing to act on';
  const pressing = findings.filter(({ waived, severity }) => !waived && severity !== 'info');
  const opening = pressing.filter(({ flows }) => flows?.some(({ effect }) => effect === 'opened'));
  const needs = `${plural(pressing.length, 'finding needs', 'findings need')} attention`;
  return opening.length > 0 ? `${needs}; ${opening.length} opened traffic` : needs;
}

function unread(problems: readonly Problem[]): Markup {
  return html`
    <section id="problems" class="problems">
      <h2>Could not check <small>${count(problems.length)}</small></h2>
      <p>Whatever these touch may have drifted without showing below.</p>
      ${problemList(problems)}
    </section>`;
}

export function problemList(problems: readonly Problem[]): Markup {
  const items = problems.map((problem) => html`<li>${withLineBreaks(problemText(problem).split('\n'))}</li>`);
  return html`<ul class="messages">${items}</ul>`;
}

/** Stands in for the trend where no history is kept. */
function kindCounts(findings: readonly Finding[]): Markup {
  const items = Object.entries(KIND_MEANINGS).map(
    ([name, meaning]) => html`<li><b>${count(findings.filter(({ kind }) => kind === name).length)}</b> ${meaning}</li>`,
  );
  return html`
    ${findings.length > 0 && html`<ul class="kinds">${items}</ul>`}
    <p class="note">There is no trend yet. It shows here once runs are stored in <code>reports</code>.</p>`;
}

function news({ findings, resolved }: Report): Content {
  const sizes = Object.entries({
    new: findings.filter(({ history, waived }) => history === 'new' && !waived).length,
    altered: findings.filter(({ history, waived }) => history === 'altered' && !waived).length,
    resolved: resolved.length,
    waived: findings.filter(({ waived }) => waived).length,
  }).filter(([, size]) => size > 0);
  const items = sizes.map(([label, size]) => html`<span><b>${count(size)}</b> ${label}</span> `);
  return items.length > 0 && html`<p class="news">${items}</p>`;
}
