import { listSome } from '../text.ts';
import type { JudgeContext, JudgeProblem } from './context.ts';
import type { Draft } from './finding.ts';
import { Holdings } from './holdings.ts';
import type { Reading } from './reading.ts';
import type { StateFilter } from './state-filter.ts';

/** The drafts that fail a `--state` gate: those about its objects, and those that open traffic to its workloads. */
export function throughGate(
  drafts: readonly Draft[],
  filter: StateFilter,
  { states, stateProblems }: Reading,
  context: JudgeContext,
): { drafts: readonly Draft[]; problems: JudgeProblem[] } {
  if (!filter.isNarrowed) return { drafts, problems: [] };
  const holdings = new Holdings(context, (state) => filter.includes(state));
  const concerning = drafts.filter((draft) => holdings.isConcernedBy(draft));
  const unreadable = stateProblems.flatMap(({ state }) => (states.some(({ uri }) => uri === state) ? [] : state));
  if (unreadable.length === 0) return { drafts: concerning, problems: [] };

  // What no readable state manages may be hand-made, or may be the unreadable state's.
  const isDoubtful = ({ kind }: Draft): boolean => kind === 'unmanaged';
  const opening = concerning.filter((draft) => isDoubtful(draft) && holdings.isOpenedBy(draft));
  const names = opening.map(({ about }) => about?.name ?? '');
  const message = `Traffic to this state's workloads is let in by ${listSome(names)}, which no readable state manages. Without ${listSome(unreadable)}, it cannot be told from a rule made by hand.`;
  return {
    drafts: concerning.filter((draft) => !isDoubtful(draft)),
    problems: opening.length > 0 ? [{ message }] : [],
  };
}
