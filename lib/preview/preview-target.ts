import { groupBy } from '../collections.ts';
import type { Problem } from '../findings/schema.ts';
import { compareTarget } from '../judge/compare-target.ts';
import { contextOf, type JudgeProblem } from '../judge/context.ts';
import { troubleOf } from '../judge/coverage.ts';
import type { Terms } from '../judge/judge-target.ts';
import type { Reading } from '../judge/reading.ts';
import { emptyResult, type TargetResult } from '../judge/result.ts';
import { secretsIn } from '../judge/sensitive.ts';
import { withoutSecrets } from '../judge/without-secrets.ts';
import type { Plan, PlannedChange } from '../state/plan-changes.ts';
import { listSome } from '../text.ts';
import { withBounds } from './bounds.ts';
import { newsOf } from './findings.ts';
import { type Outlook, outlookOf } from './outlook.ts';
import { plannedChanges, withMarks } from './planned.ts';
import { changesFor, stateOfPlan } from './share.ts';
import { draftSurprises } from './surprises.ts';

/** Says what applying a plan would open, close and break on one target. It is pure, as `judgeTarget` is. */
export function previewTarget(reading: Reading, terms: Terms, plan: Plan): TargetResult {
  const { target, config, filter, teams } = terms;
  const live = { ...reading.live, platform: withBounds(reading.live.platform) };
  const compared = compareTarget(target, { ...reading, live }, filter);
  const before = contextOf(target.name, live, compared, config.internal);
  const state = stateOfPlan(plan, reading.states);
  const ground = { live, instances: compared.instances, state };

  const changes = changesFor(target, plan);
  const outlook = outlookOf(changes, ground, before);
  const news = newsOf(before, outlook, draftSurprises(changes, outlook, before, state), terms);
  const planned = plannedChanges(changes, outlook, ground, before);
  const unchecked = uncheckedAmong(changes, outlook);
  const { problems, warnings } = doubtsOf(changes, outlook, plan);
  const isOnTarget = outlook.differences.some((difference) => difference.before && difference.change.before);
  if (!state && !isOnTarget && outlook.stale.size > 0) {
    problems.push({ message: 'Nothing that the plan changes is on this target. Is it meant for another?' });
  }

  const trouble = troubleOf([...compared.problems, ...news.problems, ...problems], live, filter, before);
  const said = (message: string): Problem => ({ target: target.name, message });
  const shown = withoutSecrets(
    {
      problems: trouble.problems,
      warnings: [...[...warnings, ...news.warnings].map(said), ...trouble.warnings],
      findings: news.findings.filter((finding) => !teams || teams.some((team) => finding.teams?.includes(team))),
      planned,
      resolved: news.resolved.map(({ title }) => title),
    },
    secretsIn([...reading.states, { uri: '', instances: plan.changes.map(withMarks) }]),
  );
  const judged = changes.filter(({ action }) => action !== 'forget').length - unchecked.length;
  return {
    ...emptyResult(target),
    target: { name: target.name, kind: target.kind, checked: judged },
    findings: shown.findings,
    problems: shown.problems,
    warnings: shown.warnings,
    unchecked: [...groupBy(unchecked, ({ type }) => type)].map(([type, { length: count }]) => ({
      target: target.name,
      type,
      count,
    })),
    preview: {
      planned: shown.planned,
      resolved: news.resolved.map((one, index) => ({ ...one, title: shown.resolved[index] ?? '' })),
      isMeant: state !== undefined || isOnTarget,
    },
  };
}

function uncheckedAmong(
  changes: readonly PlannedChange[],
  { differences, unjudged, uncompared }: Outlook,
): PlannedChange[] {
  const told = new Set(differences.map(({ change }) => change));
  return changes.filter((change) => unjudged.has(change) || (uncompared.has(change) && !told.has(change)));
}

/** Says what was not judged, and what may be out of date. */
function doubtsOf(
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
  const isInexact = differences.some(({ type, after }) =>
    after?.unsettled?.some((field) => type.fields[field]?.severity !== 'low'),
  );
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
