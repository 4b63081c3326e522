import { editorText, flowNotes, flowText, placeText, routeText, timeText } from '../../../findings/phrases.ts';
import type { Finding, Flow } from '../../../findings/schema.ts';
import type { Severity } from '../../../findings/severity.ts';
import { fixParagraphs } from '../fix-paragraphs.ts';
import { differenceTable } from './difference.ts';
import { type Content, html, type Markup, withLineBreaks } from './markup.ts';

const PLACE_WIDTH = 96;

export function anchorOf(id: string): string {
  return `finding-${id}`;
}

export function statusOf({ waived, history }: Finding): string {
  return waived ? 'waived' : (history ?? 'open');
}

export function severityBadge(severity: Severity): Markup {
  return html`<span class="badge ${severity}">${severity}</span> `;
}

export function findingItem(finding: Finding, isUnfolded: boolean): Markup {
  const { id, severity, kind, target, title, detail, flows, changes, fix } = finding;
  const status = statusOf(finding);
  const [flow] = flows ?? [];
  return html`
    <li class="finding" id="${anchorOf(id)}" data-severity="${severity}" data-kind="${kind}" data-target="${target}" data-status="${status}">
      <details${isUnfolded && html` open`}>
        <summary>
          ${severityBadge(severity)}
          <span class="title">
            ${title} ${!['open', 'ongoing'].includes(status) && html`<span class="mark ${status}">${status}</span> `}
            ${flow && html`<small>${flow.effect} ${flowText(flow)}</small> `}
          </span>
          <span class="aside">${kind} · ${target} </span>
        </summary>
        <div class="body">
          <div>
            ${detail && html`<p>${detail} </p>`}
            ${flows && html`<ul class="flows">${flows.map(flowItem)}</ul>`}
            ${changes && differenceTable(changes)}
            <div class="fix">${fixParagraphs(fix).map(({ isCode, lines }) => (isCode ? codeBlock(lines) : html`<p>${lines.join(' ')} </p>`))}</div>
          </div>
          <dl>${facts(finding).map(([label, value]) => value && html`<dt>${label} </dt><dd>${value} </dd>`)}</dl>
        </div>
      </details>
    </li>`;
}

function flowItem(flow: Flow): Markup {
  const { effect, service, between } = flow;
  const notes = [between && `${between.from} → ${between.to}`, ...flowNotes(flow)];
  return html`
    <li>
      <b class="${effect}">${effect} </b>
      <span>${routeText(flow)} on <b>${service}</b> <small>${notes.filter(Boolean).join(', ')} </small></span>
    </li>`;
}

function codeBlock(lines: readonly string[]): Markup {
  return html`<div class="code"><pre>${withLineBreaks(lines)}</pre> <button type="button" class="copy">Copy</button></div>`;
}

function facts(finding: Finding): [label: string, value: Content][] {
  const { waived, changedBy, place, firstSeen, workloads, object, address, state, check, controls, cause } = finding;
  const code = (text: string | undefined): Content => text && html`<code>${text}</code>`;
  return [
    ['Waived', waived && `until ${waived.expires}: ${waived.reason}`],
    ['Last edit', changedBy && editorText(changedBy)],
    ['First seen', firstSeen && timeText(firstSeen)],
    ['Place', place && [placeText(place), placeGauge(place)]],
    ['Workloads', workloads?.join(', ')],
    ['Object', object && html`${object.type} ${object.name} ${object.id !== object.name && code(object.id)}`],
    ['Address', code(address)],
    ['State', code(state)],
    ['Check', check],
    ['Controls', controls?.join(', ')],
    ['Cause', cause && html`<a href="#${anchorOf(cause)}">${code(cause)}</a>`],
    ['Id', html`${code(finding.id)} digest ${code(finding.digest)}`],
  ];
}

/** How far down its policy a rule stands. */
function placeGauge({ position, of }: NonNullable<Finding['place']>): Content {
  if (!position || !of) return undefined;
  const width = Math.max(PLACE_WIDTH / of, 3);
  const left = ((PLACE_WIDTH - width) * (position - 1)) / Math.max(of - 1, 1);
  return html`
    <svg class="gauge" width="${PLACE_WIDTH}" height="6" aria-hidden="true">
      <rect x="${left.toFixed(1)}" width="${width.toFixed(1)}" height="6"/>
    </svg>`;
}
