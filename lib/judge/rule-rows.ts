import { groupBy } from '../collections.ts';
import { refId } from '../estate/form.ts';
import type { RuleRow } from '../findings/schema.ts';
import type { JudgeContext } from './context.ts';
import type { Describer } from './describer.ts';
import type { Judged } from './finding.ts';
import { declarers } from './ownership.ts';

/** The auditors' sheet: every rule in evaluation order, with who owns it and what was found about it. */
export function ruleRows(context: JudgeContext, describer: Describer, judged: readonly Judged[]): RuleRow[] {
  const { target, estate, hasAllStates } = context;
  const findingsAbout = groupBy(judged, ({ subject }) => subject && refId(subject));
  const declarerOf = declarers(context);
  return describer.rules.map(({ rule: { id, name, action, enabled, logged, role, origin }, ...inWords }) => {
    const live = origin && estate.at(origin);
    const about = (origin && findingsAbout.get(refId(origin))) ?? [];
    const owner = origin && declarerOf(origin);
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
