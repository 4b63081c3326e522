import { timeText } from '../../../findings/phrases.ts';
import type { Report } from '../../../findings/schema.ts';
import { plural } from '../../../text.ts';
import { PRESSING } from '../../since.ts';
import { count, html, type Markup } from './markup.ts';

type Point = Report['trend'][number];

const WIDTH = 440;
const LEFT = 40;
const TOP = 16;
const BASE = 100;
const FEWEST_SLOTS = 14;

/** One bar for each recent run. A run that could not read everything is marked, because its bar may be too short. */
export function trendChart(trend: readonly Point[]): Markup | undefined {
  const [first, last] = [trend[0], trend.at(-1)];
  if (!first || !last) return undefined;
  const most = Math.max(1, ...trend.map(totalOf));
  const slot = (WIDTH - LEFT) / Math.max(trend.length, FEWEST_SLOTS);
  const start = WIDTH - slot * trend.length;
  const summary = `Findings that needed attention in the last ${plural(trend.length, 'run')}`;
  return html`
    <section><h2>Trend</h2><figure>
      <svg class="trend" viewBox="0 0 ${WIDTH} ${BASE + 20}" role="img" aria-label="${summary}: ${trend.map(totalOf).join(', ')}">
        <path class="grid" d="M${LEFT} ${TOP}H${WIDTH}M${LEFT} ${BASE}H${WIDTH}"/>
        <text x="${LEFT - 6}" y="${TOP + 4}" text-anchor="end">${count(most)}</text>
        <text x="${LEFT - 6}" y="${BASE + 4}" text-anchor="end">0</text>
        ${trend.map((point, index) => bar(point, start + slot * index, slot, (BASE - TOP) / most))}
        ${start < WIDTH / 1.6 && html`<text x="${start.toFixed(1)}" y="${BASE + 16}">${first.at.slice(0, 10)}</text>`}
        <text x="${WIDTH}" y="${BASE + 16}" text-anchor="end">${last.at.slice(0, 10)}</text>
      </svg>
      <figcaption>${summary}.${trend.some(({ problems }) => problems > 0) && ' “!” marks an incomplete run.'}</figcaption>
    </figure></section>`;
}

function totalOf({ findings }: Point): number {
  return PRESSING.reduce((sum, severity) => sum + findings[severity], 0);
}

function bar(point: Point, left: number, slot: number, scale: number): Markup {
  const { at, findings, problems } = point;
  const box = (kind: string, y: number, height: number): Markup =>
    html`<rect class="${kind}" x="${(left + slot * 0.14).toFixed(1)}" y="${y.toFixed(1)}" width="${(slot * 0.72).toFixed(1)}" height="${height.toFixed(1)}"/>`;
  const present = PRESSING.filter((severity) => findings[severity] > 0);
  let top = BASE;
  const boxes = present.map((severity) => {
    top -= findings[severity] * scale;
    return box(severity, top, findings[severity] * scale);
  });
  const counts = present.map((severity) => `${findings[severity]} ${severity}`).join(', ') || 'none found';
  return html`
    <g>
      <title>${timeText(at)}: ${counts}${problems > 0 && `; incomplete, with ${plural(problems, 'problem')}`}</title>
      ${problems > 0 && box('unread', TOP, BASE - TOP)}
      ${problems > 0 && html`<text class="alarm" x="${(left + slot / 2).toFixed(1)}" y="${TOP - 3}">!</text>`}
      ${boxes}
      ${present.length === 0 && problems === 0 && box('clean', BASE - 2, 2)}
    </g>`;
}
