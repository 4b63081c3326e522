import { flowText, placeText, timeText } from '../../../findings/phrases.ts';
import type { Finding } from '../../../findings/schema.ts';
import type { Severity } from '../../../findings/severity.ts';
import { listSome } from '../../../text.ts';
import { fixParagraphs } from '../fix-paragraphs.ts';
import { differenceTable } from './difference.ts';
import { type FacetsOf, statusOf } from './facets.ts';
import { flowList } from './flows.ts';
import { anchorOf, findingLink } from './links.ts';
import { type Content, code, folded, html, Markup, withLineBreaks } from './markup.ts';

const PLACE_WIDTH = 96;
const MOST_WORKLOADS = 12;

export type Fact = [label: string, value: Content];

export function severityBadge(severity: Severity): Markup {
  return html`<span class="badge ${severity}">${severity}</span> `;
}

export function findingItem(finding: Finding, facetsOf: FacetsOf, isUnfolded: boolean): Markup {
  const { id, severity, kind, target, teams, title, detail, flows, changes, fix } = finding;
  const status = statusOf(finding);
  const [flow] = flows ?? [];
  const facets = Object.entries(facetsOf(finding)).map(
    ([name, values]) => values.length > 0 && html` data-${new Markup(name)}="${withLineBreaks(values)}"`,
  );
  return html`
    <li class="finding" id="${anchorOf(id)}"${facets}>
      <details${isUnfolded && html` open`}>
        <summary>
          ${severityBadge(severity)}
          <span class="title">
            ${title} ${!['open', 'ongoing'].includes(status) && html`<span class="mark ${status}">${status}</span> `}
            ${flow && html`<small>${flow.effect} ${flowText(flow)}</small> `}
          </span>
          <span class="aside">${teams ? listSome(teams, 2) : kind} · ${target} </span>
        </summary>
        <div class="body">
          <div>
            ${detail && html`<p class="detail">${detail} </p>`}
            ${flowList(flows)}
            ${changes && differenceTable(changes)}
            <div class="fix">${fixParagraphs(fix).map(({ isCode, lines }) => (isCode ? codeBlock(lines) : html`<p>${lines.join(' ')} </p>`))}</div>
          </div>
          ${factList(facts(finding))}
        </div>
      </details>
    </li>`;
}

export function factList(facts: readonly Fact[]): Markup {
  return html`<dl>${facts.map(([label, value]) => value && html`<dt>${label} </dt><dd>${value} </dd>`)}</dl>`;
}

function codeBlock(lines: readonly string[]): Markup {
  return html`<div class="code"><pre>${withLineBreaks(lines)}</pre> <button type="button" class="copy">Copy</button></div>`;
}

/** Text that a search passes over, or "22" would find the time of day and "7" the seventh rule of each policy. */
function unsearched(content: Content): Markup {
  return html`<span class="unsearched">${content}</span>`;
}

function facts(finding: Finding): Fact[] {
  const { id, waived, teams, changedBy, place, firstSeen, workloads, object, address, state, check, controls, cause } =
    finding;
  return [
    [
      'Waived',
      waived && [
        unsearched(`until ${waived.expires}${waived.line ? `, by line ${waived.line}` : ''}: `),
        waived.reason,
      ],
    ],
    ['Teams', teams?.join(', ')],
    ['Last edit', changedBy && [changedBy.user, changedBy.at && unsearched(`, ${timeText(changedBy.at)}`)]],
    ['First seen', firstSeen && unsearched(timeText(firstSeen))],
    ['Place', place && [unsearched(placeText(place)), placeGauge(place)]],
    ['Workloads', workloads && workloadList(workloads)],
    ['Object', object && html`${object.type} ${object.name} ${object.id !== object.name && code(object.id)}`],
    ['Address', code(address)],
    ['State', code(state)],
    ['Check', check],
    ['Controls', controls?.join(', ')],
    ['Cause', cause && findingLink(cause, code(cause))],
    ['Id', html`${code(id)} ${unsearched('digest')} ${code(finding.digest)}`],
    ['Link', html`<a class="permalink unsearched" href="#${anchorOf(id)}">Copy link</a>`],
  ];
}

function workloadList(names: readonly string[]): Content {
  if (names.length <= MOST_WORKLOADS) return names.join(', ');
  const [first, rest] = [names.slice(0, MOST_WORKLOADS), names.slice(MOST_WORKLOADS)];
  return [first.join(', '), folded(unsearched(`${rest.length} more`), rest.join(', '))];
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
