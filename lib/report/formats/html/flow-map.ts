import { cached, groupBy, unique } from '../../../collections.ts';
import { flowEndText } from '../../../findings/phrases.ts';
import type { Finding, Flow } from '../../../findings/schema.ts';
import { compareSeverity } from '../../../findings/severity.ts';
import { listSome, plural } from '../../../text.ts';
import { anchorOf } from './links.ts';
import { type Content, html, type Markup } from './markup.ts';

const MOST_ARROWS = 8;
const WIDTH = 440;
const NODE_WIDTH = 112;
const ROW = 30;
const BEND_FROM = 256;
const LONGEST_NAME = 15;

/** The opened flows from one group to another on one target. `finding` is the worst that opened any. */
interface Arrow {
  from: string;
  to: string;
  finding: Finding;
  flows: Flow[];
}

/** Sources on the left and destinations on the right. Each arrow has a row of its own, so that no labels collide. */
export function flowMap(findings: readonly Finding[]): Content {
  const all = arrowsOf(findings);
  if (all.length === 0) return undefined;
  const byTarget = [...groupBy(all.slice(0, MOST_ARROWS), ({ finding }) => finding.target).values()].flat();
  const sources = [...groupBy(byTarget, (arrow) => nodeKey(arrow, 'from')).values()];
  const arrows = sources.flat();
  const destinations = [...groupBy(arrows, (arrow) => nodeKey(arrow, 'to')).values()];
  const height = arrows.length * ROW;
  const pitch = height / destinations.length;
  const endOf = (arrow: Arrow): number => pitch * (destinations.findIndex((group) => group.includes(arrow)) + 0.5);
  const rowOf = (arrow: Arrow): number => ROW * (arrows.indexOf(arrow) + 0.5);
  const namesTargets = unique(findings.map(({ target }) => target)).length > 1;
  const rest = all.length - arrows.length;
  return html`
    <section>
      <h2>Traffic that drift opened</h2>
      <figure>
        <svg class="flow-map" viewBox="0 0 ${WIDTH} ${height}" role="group" aria-label="Opened flows between groups">
          ${arrows.map((arrow) => line(arrow, rowOf(arrow), endOf(arrow), namesTargets)).reverse()}
          ${sources.map((group) => node(group, 'from', rowOf))}
          ${destinations.map((group) => node(group, 'to', endOf))}
        </svg>
        <figcaption>
          Example packets, from group to group.
          ${arrows.some(isUncertain) && ' A dashed one is not certain, or another firewall stops it.'}
          ${rest > 0 && ` The findings list ${plural(rest, 'more pair')}.`}
        </figcaption>
      </figure>
    </section>`;
}

/** Worst first, and of equals, those from outside. */
function arrowsOf(findings: readonly Finding[]): Arrow[] {
  const arrows = new Map<string, Arrow>();
  for (const finding of findings) {
    for (const flow of finding.flows?.filter(({ effect }) => effect === 'opened') ?? []) {
      const { from, to } = flow.between ?? { from: flowEndText(flow.from), to: flowEndText(flow.to) };
      const key = JSON.stringify([finding.target, from, to]);
      cached(arrows, key, (): Arrow => ({ from, to, finding, flows: [] })).flows.push(flow);
    }
  }
  const isInbound = ({ from }: Arrow): number => Number(from === 'outside');
  return [...arrows.values()].sort(
    (a, b) => compareSeverity(a.finding.severity, b.finding.severity) || isInbound(b) - isInbound(a),
  );
}

/** Groups of one name on two targets are two groups. */
function nodeKey(arrow: Arrow, end: 'from' | 'to'): string {
  return `${arrow[end]} (${arrow.finding.target})`;
}

function isUncertain({ flows }: Arrow): boolean {
  return flows.every(({ certain, stoppedBy }) => certain === false || stoppedBy);
}

function line(arrow: Arrow, start: number, end: number, namesTarget: boolean): Markup {
  const { from, to, finding, flows } = arrow;
  const services = unique(flows.map(({ service }) => service));
  const label = services.length > 1 ? `${services[0]} +${services.length - 1}` : services.join('');
  const tip = WIDTH - NODE_WIDTH - 2;
  const middle = (BEND_FROM + tip - 12) / 2;
  const y = end.toFixed(1);
  return html`
    <a href="#${anchorOf(finding.id)}" class="${finding.severity}${isUncertain(arrow) && ' uncertain'}">
      <title>${from} to ${to} on ${listSome(services, 6)} (${finding.target}, ${finding.severity})</title>
      <path class="line" d="M${NODE_WIDTH} ${start}H${BEND_FROM}C${middle} ${start} ${middle} ${y} ${tip - 12} ${y}h6"/>
      <path d="M${tip} ${y}l-8 -4v8z"/>
      <text class="service" x="${NODE_WIDTH + 10}" y="${start - 5}">
        ${cut(label, LONGEST_NAME)} ${namesTarget && html`<tspan>${cut(finding.target, LONGEST_NAME)}</tspan>`}
      </text>
    </a>`;
}

/** A box that spans the heights at which its arrows meet it. */
function node(arrows: readonly Arrow[], end: 'from' | 'to', heightOf: (arrow: Arrow) => number): Content {
  const [first] = arrows;
  const [top, bottom] = [Math.min(...arrows.map(heightOf)), Math.max(...arrows.map(heightOf))];
  const left = end === 'from' ? 0 : WIDTH - NODE_WIDTH;
  return (
    first &&
    html`
      <g class="node${first[end] === 'outside' && ' outside'}">
        <title>${nodeKey(first, end)}</title>
        <rect x="${left + 0.5}" y="${(top - 12).toFixed(1)}" width="${NODE_WIDTH - 1}" height="${bottom - top + 24}" rx="5"/>
        <text x="${left + NODE_WIDTH / 2}" y="${((top + bottom) / 2 + 4).toFixed(1)}">${cut(first[end], LONGEST_NAME)}</text>
      </g>`
  );
}

/** Cut in the middle, because the names in one estate tend to start alike. */
function cut(text: string, most: number): string {
  const letters = [...text];
  const half = Math.floor((most - 1) / 2);
  return letters.length > most ? `${letters.slice(0, half).join('')}…${letters.slice(-half).join('')}` : text;
}
