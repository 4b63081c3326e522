import { groupBy } from '../collections.ts';
import type { JudgeProblem } from '../judge/context.ts';
import type { Plan, PlannedChange } from '../state/plan-changes.ts';
import { listSome } from '../text.ts';
import { weightyFields } from './bounds.ts';
import type { Outlook } from './outlook.ts';

export function uncheckedAmong(
  changes: readonly PlannedChange[],
  { differences, unjudged, uncompared }: Outlook,
): PlannedChange[] {
  const told = new Set(differences.map(({ change }) => change));
  return changes.filter((change) => unjudged.has(change) || (uncompared.has(change) && !told.has(change)));
}

/** Says what was not judged, and what may be out of date. */
export function doubtsOf(
  changes: readonly PlannedChange[],
  { after, unjudged, uncompared, stale, differences, effects }: Outlook,
  plan: Plan,
): { problems: JudgeProblem[]; warnings: string[] } {
  const problems: JudgeProblem[] = [];
  const warnings: string[] = [];
  const addressesOf = (some: Iterable<PlannedChange>): string => listSome([...some].map(({ address }) => address));
  if (stale.size > 0) {
    warnings.push(
      `The plan is stale: on the platform, ${listSome([...stale.values()].flat())}. Plan ${addressesOf(stale.keys())} again.`,
    );
  }
  const isInexact = differences.some((difference) => weightyFields(difference, after.platform.planning).length > 0);
  if (plan.inexact && (isInexact || [...unjudged.values()].some((why) => /not known|not sent/.test(why))))
    warnings.push(plan.inexact);

  const mayDecide = (change: PlannedChange): boolean => !!after.platform.planning?.mayDecideTraffic?.(change);
  for (const alike of groupBy(unjudged, ([change, why]) => `${mayDecide(change)} ${why}`).values()) {
    const [[first, why]] = alike as [[PlannedChange, string]];
    const message = `Could not judge ${addressesOf(alike.map(([change]) => change))}. ${why}`;
    if (mayDecide(first)) problems.push({ message: `${message} It could decide traffic, so review it by hand.` });
    else warnings.push(message);
  }
  for (const [{ address }, attributes] of uncompared) {
    warnings.push(`${address} changes ${listSome(attributes)}, which driftwall does not compare.`);
  }
  const undecided = [...effects].flatMap(([{ change }, effect]) => (effect.undecided ? change : []));
  if (undecided.length > 0) {
    problems.push({
      message: `The search for the traffic of ${addressesOf(new Set(undecided))} ran out of budget. Review it by hand.`,
    });
  }
  const forgotten = changes.filter(({ action }) => action === 'forget');
  if (forgotten.length > 0)
    warnings.push(`Terraform forgets ${addressesOf(forgotten)}, which stays on the platform as it is.`);
  return { problems, warnings };
}
