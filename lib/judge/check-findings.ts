import type { Check, CheckContext, Undecided, Violation } from '../contract/check.ts';
import { undoing } from '../difference/traffic.ts';
import { differenceOf } from '../drift/types.ts';
import { describeError } from '../errors.ts';
import { refId } from '../estate/form.ts';
import { digestOf, findingId } from '../findings/identity.ts';
import { isAtLeast, SEVERITIES } from '../findings/severity.ts';
import { type JudgeContext, type JudgeProblem, statesOwning } from './context.ts';
import type { Describer } from './describer.ts';
import type { Draft } from './finding.ts';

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
export function draftChecks(
  checks: readonly Check[],
  context: JudgeContext,
  describer: Describer,
): { drafts: Draft[]; problems: JudgeProblem[] } {
  const checkContext = checkContextOf(context);
  const drafts: Draft[] = [];
  const problems: JudgeProblem[] = [];
  for (const check of checks) {
    try {
      for (const outcome of check.run(checkContext)) {
        if (!('problem' in outcome)) drafts.push(draftOf(check, outcome, context, describer));
        else problems.push(judgeUndecided(outcome, context));
      }
    } catch (error) {
      problems.push({ message: `The check ${check.id} could not finish: ${describeError(error)}` });
    }
  }
  return { drafts, problems };
}

function judgeUndecided({ problem, subject, involves }: Undecided, context: JudgeContext): JudgeProblem {
  const objects = subject ? [subject, ...(involves ?? [])] : involves;
  return { message: problem, states: objects && statesOwning(objects, context) };
}

function draftOf(check: Check, violation: Violation, context: JudgeContext, describer: Describer): Draft {
  const { subject, key, involves = [], evidence, formerEvidence, changedBy, ...wording } = violation;
  const live = subject && context.estate.at(subject);
  const owner = subject && context.comparison.ownersOf(subject)[0];
  const objects = subject ? [subject, ...involves] : involves;
  const digestWith = (facts: unknown, severity = violation.severity): string =>
    digestOf([severity, facts, live && describer.contentDigest(live)]);
  // One team's drift must not fail the gate of another, whose group or service its rule only names.
  const drifted = objects.filter(context.comparison.hasDrifted);
  return {
    ...wording,
    id: findingId(context.target, 'policy', check.id, subject && refId(subject), key),
    digest: digestWith(evidence),
    formerDigest: formerEvidence === undefined ? undefined : digestWith(formerEvidence),
    digestWithVms: evidence && evidence === violation.workloads ? digestWith : undefined,
    otherDigests: () =>
      SEVERITIES.flatMap((severity) =>
        [evidence, formerEvidence ?? evidence].map((facts) => ({
          digest: digestWith(facts, severity),
          isAsBad: isAtLeast(severity, violation.severity),
        })),
      ),
    kind: 'policy',
    check: check.id,
    subject,
    about: live,
    involves,
    owner,
    states: statesOwning(owner && drifted.length > 0 ? [subject, ...drifted] : objects, context),
    changedBy: changedBy === null ? undefined : (changedBy ?? live?.changedBy),
  };
}
