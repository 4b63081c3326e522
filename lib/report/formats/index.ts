import type { EstateChange, RunResult } from '../../findings/schema.ts';
import type { RenderOptions } from './options.ts';

type Renderer = (result: RunResult, options: RenderOptions) => Promise<string>;

// Loaded on demand, so that a run pays only for the formats that it writes.
const RENDERERS = {
  text: async ({ report }, options) => (await import('./text/index.ts')).renderText(report, options),
  json: async ({ report }) => `${JSON.stringify(report, null, 2)}\n`,
  html: async ({ report }) => (await import('./html/index.ts')).renderHtml(report),
  markdown: async ({ report }, options) => (await import('./markdown/index.ts')).renderMarkdown(report, options),
  sarif: async ({ report }) => (await import('./sarif.ts')).renderSarif(report),
  csv: async ({ report }) => (await import('./csv.ts')).renderFindingsCsv(report),
  rules: async (result) => (await import('./csv.ts')).renderRulesCsv(result),
  imports: async ({ report }) => (await import('./imports.ts')).renderImports(report),
} satisfies Record<string, Renderer>;

export type Format = keyof typeof RENDERERS;

export const FORMATS = Object.keys(RENDERERS) as Format[];

export function render(format: Format, result: RunResult, options: RenderOptions = {}): Promise<string> {
  return RENDERERS[format](result, options);
}

/** A list of changes as a whole document. `period` ends its first line, as in "3 changes between … and …". */
export async function renderChanges(
  format: 'text' | 'markdown',
  changes: readonly EstateChange[],
  period: string,
  options: RenderOptions = {},
): Promise<string> {
  const renderer = await (format === 'text' ? import('./text/changes.ts') : import('./markdown/changes.ts'));
  return renderer.renderChanges(changes, period, options);
}
