import { groupBy } from '../collections.ts';
import { refId } from '../estate/form.ts';
import type { RuleRow } from '../report/schema.ts';
import type { JudgeContext, Judged } from './context.ts';
import type { Describer } from './describer.ts';

/** The auditors' sheet: every rule in evaluation order, with who owns it and what was found about it. */
export function ruleRows(context: JudgeContext, describer: Describer, judged: readonly Judged[]): RuleRow[] {
  const { target, estate, comparison, hasAllStates } = context;
  const findingsAbout = groupBy(judged, ({ subject }) => subject && refId(subject));
  const added = new Set(comparison.drifts.flatMap(({ live, expected }) => (expected ? [] : live)));
  return describer.rules.map(({ rule: { id, name, action, enabled, logged, role, origin }, ...inWords }) => {
    const live = origin && estate.at(origin);
    const about = (origin && findingsAbout.get(refId(origin))) ?? [];
    // A rule that was slipped into a managed policy is drift of that resource, and still nobody's.
    const owner = origin && !added.has(live) ? comparison.ownersOf(origin)[0] : undefined;
    const unowned = live?.builtIn || role ? 'built-in' : hasAllStates ? 'unmanaged' : 'unknown';
    return {
      ...inWords,
      target,
      id,
      name,
      action,
      enabled,
      logged,
      ownership: owner ? 'managed' : unowned,
      state: owner?.state,
      address: owner?.address,
      changedBy: live?.changedBy,
      findings: about.map(({ finding }) => finding.id),
    };
  });
}
