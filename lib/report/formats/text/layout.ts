import { styleText } from 'node:util';
import type { Severity } from '../../../findings/severity.ts';
import { printable } from '../../../text.ts';
import type { RenderOptions } from '../options.ts';

type Style = Parameters<typeof styleText>[0];

/** One with no value is left out. */
export type Row = [label: string, value: string | undefined];

interface Heading {
  severity: Severity;
  title: string;
  mark?: string;
  detail?: string;
}

/** The pieces of a terminal's page. `list` and `block` make their text printable. */
export interface Layout {
  paint(style: Style, text: string): string;
  badge(severity: Severity): string;
  /** Nothing when there are no lines. */
  list(heading: string, lines: readonly string[], most?: number): string[];
  block(heading: Heading, rows: readonly Row[]): string;
}

const SEVERITY_STYLES: Record<Severity, Style> = {
  critical: ['bold', 'inverse', 'red'],
  high: ['bold', 'red'],
  medium: ['bold', 'yellow'],
  low: ['bold', 'cyan'],
  info: 'dim',
};

const LABEL_WIDTH = 10;
const MOST_LINES_IN_A_LIST = 50;

export function layoutFor({ colour, all }: RenderOptions): Layout {
  const paint: Layout['paint'] = (style, text) => (colour ? styleText(style, text, { validateStream: false }) : text);
  const badge: Layout['badge'] = (severity) => paint(SEVERITY_STYLES[severity], severity.toUpperCase());
  return {
    paint,
    badge,
    list(heading, lines, most = MOST_LINES_IN_A_LIST) {
      const shown = (all ? lines : lines.slice(0, most)).map((line) => `  ${printable(line)}`);
      const rest = lines.length > shown.length ? [`  and ${lines.length - shown.length} more, which --all lists`] : [];
      return lines.length > 0 ? [[paint('bold', heading), ...shown, ...rest].join('\n')] : [];
    },
    block({ severity, title, mark, detail }, rows) {
      return [
        `${badge(severity)}  ${paint('bold', printable(title))}${mark ? ` (${mark})` : ''}`,
        ...(detail ? [`  ${printable(detail)}`] : []),
        ...rows.flatMap(([label, value]) =>
          value === undefined ? [] : `  ${paint('dim', label.padEnd(LABEL_WIDTH))}${printable(value)}`.trimEnd(),
        ),
      ].join('\n');
    },
  };
}
