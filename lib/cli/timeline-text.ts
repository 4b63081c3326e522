import { unique } from '../collections.ts';
import { timeText } from '../findings/phrases.ts';
import { SEVERITIES } from '../findings/severity.ts';
import type { StoredRun } from '../history/timeline.ts';
import { renderChanges } from '../report/formats/index.ts';
import type { RenderOptions } from '../report/formats/options.ts';
import type { Diff } from '../run/diff-runs.ts';
import { plural, printable } from '../text.ts';

export function runsText(runs: readonly StoredRun[]): string {
  if (runs.length === 0) return 'No run is stored yet.\n';
  const width = runs.reduce((widest, { id }) => Math.max(widest, id.length), 0);
  const lines = runs.map(({ id, at, status, findings, problems, narrowedTo = {} }) => {
    const only = Object.values(narrowedTo).flat().join(', ');
    const counts = [
      ...(problems > 0 ? [plural(problems, 'problem')] : []),
      ...SEVERITIES.flatMap((severity) => (findings[severity] ? `${findings[severity]} ${severity}` : [])),
    ];
    const columns = [id.padEnd(width), timeText(at), status.padEnd(10), counts.join(', '), only && `(only ${only})`];
    return `${printable(columns.filter(Boolean).join('  ').trimEnd())}\n`;
  });
  return lines.join('');
}

/** Empty when no target could be compared. */
export async function diffText(
  format: 'text' | 'markdown',
  { compared, changes, problems }: Diff,
  options: RenderOptions,
): Promise<string> {
  const spans = unique(compared.map(({ since, until }) => `between ${timeText(since.at)} and ${timeText(until.at)}`));
  const caveat = problems.length > 0 ? `, as far as is known (${plural(problems.length, 'problem')})` : '';
  return spans.length > 0 ? renderChanges(format, changes, spans.join(', or ') + caveat, options) : '';
}
