import { refId } from '../estate/form.ts';
import { unusedRule } from '../policy/builtin/unused-rule.ts';
import { draftChecks } from './check-findings.ts';
import type { JudgeContext } from './context.ts';
import type { Describer } from './describer.ts';
import type { Draft } from './finding.ts';
import type { HitRecord } from './recall/memory.ts';

/** The one check that needs the history. */
export function draftUnusedRules(
  hits: ReadonlyMap<string, HitRecord>,
  now: Date,
  context: JudgeContext,
  describer: Describer,
): Draft[] {
  if (hits.size === 0) return [];
  return draftChecks([unusedRule((rule) => hits.get(refId(rule))?.since, now)], context, describer).drafts;
}
