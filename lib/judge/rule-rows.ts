import { groupBy } from '../collections.ts';
import { refId } from '../estate/form.ts';
import type { RuleRow } from '../findings/schema.ts';
import type { JudgeContext } from './context.ts';
import type { Describer } from './describer.ts';
import type { Judged } from './finding.ts';
import { declarers } from './ownership.ts';
import type { HitRecord } from './recall/memory.ts';
import { ResolvedRules } from './resolved-rules.ts';
import type { Teams } from './teams.ts';

/** The auditors' sheet: every rule in evaluation order, with who owns it and what was found about it. */
export function ruleRows(
  context: JudgeContext,
  describer: Describer,
  judged: readonly Judged[],
  teams: Teams,
  records: ReadonlyMap<string, HitRecord>,
): RuleRow[] {
  const { target, estate, hasAllStates } = context;
  const findingsAbout = groupBy(judged, ({ subject }) => subject && refId(subject));
  const declarerOf = declarers(context);
  const resolved = context.firewall && new ResolvedRules(context.firewall.engine.catalog);
  return describer.rules.map(({ rule, ...inWords }) => {
    const { id, name, action, enabled, logged, role, origin, description, notes, tags, number } = rule;
    const live = origin && estate.at(origin);
    const about = (origin && findingsAbout.get(refId(origin))) ?? [];
    const owner = origin && declarerOf(origin);
    const unowned = live?.builtIn || role ? 'built-in' : hasAllStates ? 'unmanaged' : 'unknown';
    return {
      // A literal that starts with a spread is several times slower to build.
      target,
      ...inWords,
      id,
      name,
      action,
      enabled,
      logged,
      ownership: owner ? 'managed' : unowned,
      state: owner?.state,
      address: owner?.address,
      changedBy: live?.changedBy,
      description,
      notes,
      tags: tags && [...tags],
      teams: origin && teams.ofObject(origin),
      number,
      ...resolved?.of(rule),
      hits: origin && context.hits.get(refId(origin)),
      lastHitBy: origin && records.get(refId(origin))?.lastHitBy,
      findings: about.map(({ finding }) => finding.id),
    };
  });
}
