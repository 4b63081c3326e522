import type { Check, CheckContext, Undecided, Violation } from '../contract/check.ts';
import { undoing } from '../difference/traffic.ts';
import { differenceOf } from '../drift/types.ts';
import { describeError } from '../errors.ts';
import { refId } from '../estate/form.ts';
import { digestOf, findingId } from '../findings/identity.ts';
import { type JudgeContext, type Judged, type JudgeProblem, statesOwning } from './context.ts';
import type { Describer } from './describer.ts';

function checkContextOf(context: JudgeContext): CheckContext {
  const { target, platform, estate, internal, firewall, comparison, unread, hasAllStates } = context;
  return {
    target,
    denyByDefaultFix: platform.firewall?.denyByDefaultFix,
    estate,
    internal,
    hasAllStates,
    firewall: firewall?.engine,
    withoutDrift: () =>
      firewall ? undoing(comparison.drifts.map(differenceOf), firewall.translation) : { removed: [], added: [] },
    ownersOf: comparison.ownersOf,
    isFullyRead: (type) => unread.isFullyRead(type),
  };
}

/** Runs each check. One that fails is a problem, and the others go on. */
export function judgeChecks(
  checks: readonly Check[],
  context: JudgeContext,
  describer: Describer,
): { judged: Judged[]; problems: JudgeProblem[] } {
  const checkContext = checkContextOf(context);
  const judged: Judged[] = [];
  const problems: JudgeProblem[] = [];
  for (const check of checks) {
    try {
      for (const outcome of check.run(checkContext)) {
        if (!('problem' in outcome)) judged.push(judgeViolation(check, outcome, context, describer));
        else problems.push(judgeUndecided(outcome, context));
      }
    } catch (error) {
      problems.push({ message: `The check ${check.id} could not finish: ${describeError(error)}` });
    }
  }
  return { judged, problems };
}

function judgeUndecided({ problem, subject, involves }: Undecided, context: JudgeContext): JudgeProblem {
  const objects = subject ? [subject, ...(involves ?? [])] : involves;
  return { message: problem, states: objects && statesOwning(objects, context) };
}

function judgeViolation(check: Check, violation: Violation, context: JudgeContext, describer: Describer): Judged {
  const { subject, key, involves = [], evidence, severity, title, detail, flows, workloads, fix } = violation;
  const live = subject && context.estate.at(subject);
  const owner = subject && context.comparison.ownersOf(subject)[0];
  const objects = subject ? [subject, ...involves] : involves;
  // One team's drift must not fail the gate of another, whose group or service its rule only names.
  const drifted = objects.filter(context.comparison.hasDrifted);
  return {
    subject,
    states: statesOwning(owner && drifted.length > 0 ? [subject, ...drifted] : objects, context),
    finding: {
      id: findingId(context.target, 'policy', check.id, subject && refId(subject), key),
      digest: digestOf([severity, evidence, live && describer.contentDigest(live)]),
      kind: 'policy',
      severity,
      target: context.target,
      title,
      detail,
      state: owner?.state,
      address: owner?.address,
      ...(live && describer.objectAndPlace(live)),
      check: check.id,
      flows: flows?.length ? flows : undefined,
      workloads: workloads?.length ? workloads : undefined,
      changedBy: violation.changedBy === null ? undefined : (violation.changedBy ?? live?.changedBy),
      fix,
    },
  };
}
