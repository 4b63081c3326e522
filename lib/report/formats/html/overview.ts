import { narrowingText, problemText, scopeText, severityCounts, uncheckedText } from '../../../findings/phrases.ts';
import type { Finding, Problem, Report } from '../../../findings/schema.ts';
import { plural } from '../../../text.ts';
import { type Cause, causeNote, isNews, isPressing, NO_TEAM, opensTraffic, tally } from '../../causes.ts';
import { comparisonOf, PRESSING } from '../../since.ts';
import { openingText, toneOf } from '../../verdict.ts';
import { causeValue } from './facets.ts';
import { severityBadge } from './finding.ts';
import { flowMap } from './flow-map.ts';
import { filterLink, findingLink } from './links.ts';
import { type Content, count, html, type Markup, withLineBreaks } from './markup.ts';
import { trendChart } from './trend.ts';

const MOST_CAUSES = 8;

/**
 * The first screen. It has one total, the findings that need attention: the tiles, the causes and the last bar of the
 * trend each add up to it.
 */
export function overview(report: Report, causes: readonly Cause[]): Markup {
  const { planned, problems, findings, trend } = report;
  const pressing = findings.filter(isPressing);
  const narrowing = narrowingText(report);
  const pictures = [trendChart(trend), flowMap(findings.filter(({ waived }) => !waived))].filter(Boolean);
  const scope = planned
    ? `A preview of ${plural(planned.length, 'planned change')}.`
    : `Compared ${scopeText(report)}.`;
  return html`
    <div class="verdict ${toneOf(report)}${planned && ' preview'}">
      <h1>${headline(report)}</h1>
      ${!planned && sinceLastRun(report)}
      <p>${scope} ${!planned && uncheckedText(report)} ${alsoListed(findings)}</p>
      ${narrowing && html`<p><b>${narrowing}</b></p>`}
    </div>
    ${problems.length > 0 && unread(problems)}
    ${
      !planned &&
      html`
        <div class="panels">
          <section>
            <h2>Need attention</h2>
            ${tiles(pressing, problems.length > 0)}
            ${causeList(
              causes.filter(({ severity }) => severity !== 'info'),
              pressing.every(isNews),
            )}
            ${teamList(pressing)}
            ${trend.length === 0 && html`<p class="note">There is no trend yet. It shows here once runs are stored in <code>reports</code>.</p>`}
          </section>
          ${pictures.length > 0 && html`<div class="pictures">${pictures}</div>`}
        </div>`
    }`;
}

export function headline(report: Report): string {
  if (report.planned) return openingText(report);
  if (report.status === 'incomplete') return 'Not everything could be checked';
  if (report.status === 'clean') return 'Nothing to act on';
  const pressing = report.findings.filter(isPressing);
  const opening = pressing.filter(opensTraffic).length;
  const needs = `${count(pressing.length)} ${pressing.length === 1 ? 'finding needs' : 'findings need'} attention`;
  return opening > 0 ? `${needs}; ${count(opening)} of them opened traffic` : needs;
}

function sinceLastRun(report: Report): Content {
  const { findings, resolved } = report;
  const comparison = comparisonOf(report);
  const news = ['new', 'altered'].map((status) => {
    const alike = findings.filter((finding) => isPressing(finding) && finding.history === status);
    return (
      alike.length > 0 && filterLink('status', status, `${count(alike.length)} ${status} (${severityCounts(alike)})`)
    );
  });
  const gone = resolved.length > 0 && html`<a href="#resolved">${count(resolved.length)} resolved</a>`;
  const parts = [...news, gone].filter(Boolean).map((part, at) => [at > 0 && ', ', part]);
  const ending = parts.length > 0 ? html`${parts}.` : report.status !== 'incomplete' && 'Nothing new needs attention.';
  const verdict = comparison && html`<span class="${comparison.tone}">${comparison.text}</span> `;
  return (verdict || parts.length > 0) && html`<p class="since">${verdict}${ending}</p>`;
}

function alsoListed(findings: readonly Finding[]): Content {
  const waived = findings.filter((finding) => finding.waived).length;
  const remarks = findings.filter((finding) => !finding.waived && !isPressing(finding)).length;
  const parts = [
    remarks > 0 && filterLink('severity', 'info', `${count(remarks)} more for information`),
    remarks > 0 && waived > 0 && ' and ',
    waived > 0 && filterLink('status', 'waived', `${count(waived)} waived`),
  ];
  return remarks + waived > 0 && html`Also listed: ${parts}.`;
}

function tiles(pressing: readonly Finding[], isPartial: boolean): Markup {
  const items = PRESSING.map((level) => {
    const size = pressing.filter(({ severity }) => severity === level).length;
    const figure = isPartial ? (size > 0 ? `${count(size)}+` : '?') : count(size);
    const tile = html`<b>${figure}</b> ${level}`;
    return html`<li class="${size > 0 ? level : 'none'}">${size > 0 ? filterLink('severity', level, tile) : tile}</li>`;
  });
  return html`
    <ul class="tiles">${items}</ul>
    ${isPartial && html`<p class="note alarm">These count only what this run could see. There may be more, of any severity.</p>`}`;
}

function causeList(causes: readonly Cause[], isAllNews: boolean): Content {
  const items = causes.slice(0, MOST_CAUSES).map((cause) => {
    const { severity, label, findings } = cause;
    const link =
      findings.length > 1 ? filterLink('cause', causeValue(cause), label) : findingLink(findings[0].id, label);
    return html`<li>${severityBadge(severity)}<span>${link} <small>${causeNote(cause, isAllNews)}</small></span><b>${count(findings.length)}</b></li>`;
  });
  const rest = causes.slice(MOST_CAUSES);
  const restSize = rest.reduce((sum, { findings }) => sum + findings.length, 0);
  const last = html`<li><span></span><a href="#findings">${plural(rest.length, 'other cause')}</a><b>${count(restSize)}</b></li>`;
  return causes.length > 0 && html`<ul class="causes" aria-label="By cause">${items}${rest.length > 0 && last}</ul>`;
}

function teamList(findings: readonly Finding[]): Content {
  if (!findings.some(({ teams }) => teams?.length)) return undefined;
  const items = tally(findings.flatMap(({ teams }) => teams ?? NO_TEAM)).map(
    ([team, size]) => html`<li>${filterLink('team', team, html`${team} <b>${count(size)}</b>`)}</li>`,
  );
  return html`<ul class="teams" aria-label="By team">${items}</ul>`;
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
