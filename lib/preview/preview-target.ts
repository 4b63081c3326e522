import { groupBy } from '../collections.ts';
import type { Problem } from '../findings/schema.ts';
import { compareTarget } from '../judge/compare-target.ts';
import { contextOf } from '../judge/context.ts';
import { troubleOf } from '../judge/coverage.ts';
import type { Terms } from '../judge/judge-target.ts';
import type { Reading } from '../judge/reading.ts';
import { emptyResult, type TargetResult } from '../judge/result.ts';
import { secretsIn } from '../judge/sensitive.ts';
import { withoutSecrets } from '../judge/without-secrets.ts';
import type { Plan } from '../state/plan-changes.ts';
import { withBounds } from './bounds.ts';
import { doubtsOf, uncheckedAmong } from './doubts.ts';
import { newsOf } from './findings.ts';
import { outlookOf } from './outlook.ts';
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

  // `--state` passes over what that state does not use today. A plan may start to use any of it.
  const needs = live.platform.firewall?.needs ?? [];
  const gaps = live.snapshot.unread.filter(
    ({ isIncidental, key, types }) =>
      !isIncidental && (key === undefined || types.some((type) => needs.includes(type))),
  );
  const trouble = troubleOf([...compared.problems, ...gaps, ...news.problems, ...problems], live, filter, before);
  const said = (message: string): Problem => ({ target: target.name, message });
  const shown = withoutSecrets(
    {
      problems: trouble.problems,
      warnings: [...[...warnings, ...news.warnings].map(said), ...trouble.warnings],
      findings: news.findings.filter((finding) => !teams || teams.some((team) => finding.teams?.includes(team))),
      planned,
      resolved: news.resolved.map(({ title }) => title),
    },
    secretsIn([...reading.states, ...(reading.unsteady ?? []), { uri: '', instances: plan.changes.map(withMarks) }]),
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
