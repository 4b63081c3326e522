import { groupBy, unique } from '../collections.ts';
import type { Target } from '../config/schema.ts';
import type { Problem } from '../findings/schema.ts';
import { compareText } from '../text.ts';
import type { JudgeContext, JudgeProblem } from './context.ts';
import type { LiveTarget } from './reading.ts';
import type { TargetResult } from './result.ts';
import type { StateFilter } from './state-filter.ts';

export function coverageOf(
  { name, kind }: Target,
  filter: StateFilter,
  { comparison }: JudgeContext,
): Pick<TargetResult, 'target' | 'unchecked'> {
  const checked = comparison.resources.filter(
    ({ instance, isAllRead }) => isAllRead && filter.includes(instance.state),
  );
  const unchecked = comparison.unchecked.filter(({ state }) => filter.includes(state));
  const light = countsByType(checked.flatMap(({ instance, isLight }) => (isLight ? instance : [])));
  return {
    target: { name, kind, checked: checked.length, ...(light.length > 0 && { lightlyChecked: light }) },
    unchecked: countsByType(unchecked).map((counted) => ({ target: name, ...counted })),
  };
}

function countsByType(instances: readonly { type: string }[]): { type: string; count: number }[] {
  return [...groupBy(instances, ({ type }) => type)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([type, { length: count }]) => ({ type, count }));
}

export function troubleOf(
  found: readonly JudgeProblem[],
  live: LiveTarget,
  filter: StateFilter,
  context: JudgeContext,
): Pick<TargetResult, 'problems' | 'warnings'> {
  const { unread, warnings } = live.snapshot;
  const essential = unread.filter(({ isIncidental }) => !isIncidental);
  const problems = [
    ...filter.concerningReads(essential, context),
    ...found.filter(({ states }) => filter.involves(states)),
  ];
  const notes = [...warnings, ...unread.flatMap(({ isIncidental, message }) => (isIncidental ? message : []))];
  if (filter.isNarrowed && !context.hasAllStates) {
    notes.push(
      "Another team's state was locked or could not be read. An apply that is under way may show here as drift.",
    );
  }
  const listed = (messages: string[]): Problem[] =>
    unique(messages).map((message) => ({ target: context.target, message }));
  return { problems: listed(problems.map(({ message }) => message)), warnings: listed(notes) };
}
