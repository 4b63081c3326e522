import { timeText } from '../findings/phrases.ts';
import type { Report } from '../findings/schema.ts';
import { isAtLeast, SEVERITIES, worstOf } from '../findings/severity.ts';
import { listSome } from '../text.ts';
import { isNews, isPressing } from './causes.ts';

type Point = Report['trend'][number];

/** Thousands of findings that are only for information would hide how the rest moved. */
export const PRESSING = SEVERITIES.filter((severity) => severity !== 'info');

export interface Comparison {
  tone: 'worse' | 'better' | 'level';
  text: string;
}

/** Whether this run is worse than the last, in words. Absent without a history, and for a narrowed run. */
export function comparisonOf({ trend, run, problems, findings }: Report): Comparison | undefined {
  const at = run.narrowedTo ? -1 : trend.findIndex((point) => point.run === run.id);
  const now = trend[at];
  if (!now) return undefined;
  // The counts of a run that could not read everything may be too low, so they prove no improvement.
  const before = trend.slice(0, at).findLast((point) => point.problems === 0);
  if (!before) return { tone: 'level', text: 'There is no earlier complete run to compare with.' };

  const last = `the last ${before === trend[at - 1] ? '' : 'complete '}run (${timeText(before.at)})`;
  const moved = PRESSING.map((severity) => ({
    severity,
    step: now.findings[severity] - before.findings[severity],
  })).filter(({ step }) => step !== 0);
  const isWorse = (moved[0]?.step ?? 0) > 0;
  if (problems.length > 0) {
    const opening = isWorse ? 'Already worse than' : 'Not known to be better than';
    return { tone: isWorse ? 'worse' : 'level', text: `${opening} ${last}, which had ${countsText(before)}.` };
  }
  if (moved.length === 0) return { tone: 'level', text: `As many findings of each severity as in ${last}.` };
  const moves = moved.map(({ severity, step }) => `${Math.abs(step)} ${step > 0 ? 'more' : 'fewer'} ${severity}`);
  const counts = `${last}: ${listSome(moves, 4)}.`;
  if (isWorse) return { tone: 'worse', text: `Worse than ${counts}` };
  // A count can fall while something as bad is new: three criticals went, and one other came.
  const worstNews = worstOf(findings.flatMap((one) => (isPressing(one) && isNews(one) ? one.severity : [])));
  return isAtLeast(worstNews, worstOf(moved.map(({ severity }) => severity)))
    ? { tone: 'level', text: `Both better and worse than ${counts}` }
    : { tone: 'better', text: `Better than ${counts}` };
}

function countsText({ findings }: Point): string {
  const counts = PRESSING.flatMap((severity) => (findings[severity] > 0 ? `${findings[severity]} ${severity}` : []));
  return listSome(counts, 4) || 'nothing to act on';
}
