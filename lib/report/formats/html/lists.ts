import type { Control, Report } from '../../../findings/schema.ts';
import { anchorOf } from './finding.ts';
import { type Content, html, type Markup, table } from './markup.ts';
import { problemList } from './overview.ts';

const MOST_LINKS = 5;

/** One whose `size` is 0 is left out of the page. */
export interface Section {
  id: string;
  heading: string;
  size?: number;
  body: Markup;
}

export function listSections({ resolved, waivers, controls, warnings }: Report): Section[] {
  const resolvedRows = resolved.map(({ title, target, id }) => [title, target, html`<code>${id}</code>`]);
  const waiverRows = waivers.map(({ status, selects, reason, expires, line }) => [
    mark(status),
    html`<code>${selects}</code>`,
    reason,
    expires,
    line,
  ]);
  return [
    {
      id: 'resolved',
      heading: 'Resolved',
      size: resolved.length,
      body: table(['Finding', 'Target', 'Id'], resolvedRows),
    },
    {
      id: 'waivers',
      heading: 'Waivers to look at',
      size: waivers.length,
      body: table(['Status', 'Waives', 'Reason', 'Expires', 'Line'], waiverRows),
    },
    {
      id: 'controls',
      heading: 'Controls',
      size: controls.length,
      body: table(['Status', 'Control', 'Target', 'Basis'], controls.map(controlRow)),
    },
    { id: 'warnings', heading: 'Warnings', size: warnings.length, body: problemList(warnings) },
  ];
}

function controlRow({ status, pack, id, title, target, reason, findings = [] }: Control): Content[] {
  const links = findings.slice(0, MOST_LINKS).map((one) => html` <a href="#${anchorOf(one)}"><code>${one}</code></a>`);
  const rest = findings.length - links.length;
  return [mark(status), html`<b>${pack} ${id}</b> ${title}`, target, [reason, links, rest > 0 && ` and ${rest} more`]];
}

function mark(status: string): Markup {
  return html`<span class="mark ${status}">${status.replace('-', ' ')}</span>`;
}
