import { effectOf, jointEffects, type LaterEstate, type TrafficEffect } from '../difference/traffic.ts';
import { type Drift, differenceOf, subjectOf } from '../drift/types.ts';
import { describeError } from '../errors.ts';
import { type LiveObject, refId } from '../estate/form.ts';
import { nounOf } from '../estate/object-type.ts';
import { digestOf, findingId } from '../findings/identity.ts';
import type { Flow } from '../findings/schema.ts';
import { worstOf } from '../findings/severity.ts';
import { noEffectText } from '../firewall/describe.ts';
import { isPathPart } from '../firewall/paths/layout.ts';
import { lastingFields } from './content-digests.ts';
import { type JudgeContext, type JudgeProblem, laterEstateOf, statesOwning } from './context.ts';
import type { Describer } from './describer.ts';
import { driftDigests } from './drift-digests.ts';
import type { Draft } from './finding.ts';
import { fixFor } from './fix.ts';
import type { Importer } from './imports.ts';
import { shownChanges } from './sensitive.ts';
import { severityOfDrift } from './severity.ts';
import { titleOf } from './title.ts';

export interface DriftDraft extends Draft {
  drift: Drift;
  /** For an object that driftwall made up to stand for others, such as the VMs that carry a stray tag: those others. */
  standsFor?: readonly LiveObject[];
}

/** Turns each drift into a finding, with the traffic that it opened or closed. */
export function draftDrifts(
  context: JudgeContext,
  describer: Describer,
  waiverOf: (draft: Draft) => { digest?: string } | undefined,
  importer?: Importer,
): { drafts: DriftDraft[]; problems: JudgeProblem[] } {
  const { comparison } = context;
  const later = laterEstateOf(context);
  const problems: JudgeProblem[] = [];
  const traffic = new Map<Drift, TrafficEffect>();
  const unwaived = new Map<Drift, TrafficEffect>();
  const waivedAsInternal = new Map<Drift, TrafficEffect>();

  const alone = comparison.drifts.map((drift) => {
    try {
      const own = drift.cause ? undefined : effectOf(differenceOf(drift), later);
      if (own) traffic.set(drift, own);
    } catch (error) {
      const message = `Could not work out the traffic of ${subjectOf(drift).name}: ${describeError(error)}`;
      problems.push({ message, states: drift.instance && [drift.instance.state] });
    }
    const own = traffic.get(drift);
    const result = draftDrift(drift, own, context, describer, importer);
    const waiver = own && waiverOf(result);
    if (own && !waiver) unwaived.set(drift, own);
    if (own && waiver?.digest && !own.opensFromOutside) waivedAsInternal.set(drift, own);
    return result;
  });

  const credited = creditUnwaived(unwaived, waivedAsInternal, later);
  const drafts = alone.map((draft) => {
    const { drift, title, digest, digestWithoutHistory, formerDigest, otherDigests, states } = draft;
    const joint = credited.get(drift);
    if ((joint ?? traffic.get(drift))?.undecided) {
      problems.push({
        states,
        message: `The search for the traffic of "${title}" ran out of budget. Review it by hand.`,
      });
    }
    if (!joint) return draft;
    // The digest stays that of the drift alone, or a waiver written from it would lapse as soon as it applied.
    return {
      ...draftDrift(drift, joint, context, describer, importer),
      digest,
      digestWithoutHistory,
      formerDigest,
      otherDigests,
    };
  });
  return { drafts, problems };
}

/**
 * Waived drift stays in place while the rest is undone, so that its traffic is not blamed on others. There is one
 * exception. Rule A lets the outside in, and hides its twin B, which is baselined as having no effect. Undoing A alone
 * would then show nothing, although nobody accepted that traffic. So such a twin is undone too.
 */
function creditUnwaived(
  unwaived: ReadonlyMap<Drift, TrafficEffect>,
  waivedAsInternal: ReadonlyMap<Drift, TrafficEffect>,
  later: LaterEstate,
): Map<Drift, TrafficEffect> {
  const credited = creditJointTraffic(unwaived, later);
  if (unwaived.size === 0 || waivedAsInternal.size === 0) return credited;
  for (const [drift, joint] of creditJointTraffic(new Map([...unwaived, ...waivedAsInternal]), later)) {
    if (unwaived.has(drift) && joint.opensFromOutside) credited.set(drift, joint);
  }
  return credited;
}

function creditJointTraffic(alone: ReadonlyMap<Drift, TrafficEffect>, later: LaterEstate): Map<Drift, TrafficEffect> {
  const differences = new Map([...alone].map(([drift, effect]) => [{ ...differenceOf(drift), drift }, effect]));
  return new Map([...jointEffects(differences, later)].map(([{ drift }, effect]) => [drift, effect]));
}

function idOf(drift: Drift, target: string): string {
  const { kind, instance, child } = drift;
  return instance
    ? findingId(target, kind, undefined, instance.state, instance.address, child)
    : findingId(target, kind, undefined, refId(subjectOf(drift)));
}

function draftDrift(
  drift: Drift,
  traffic: TrafficEffect | undefined,
  context: JudgeContext,
  describer: Describer,
  importer?: Importer,
): DriftDraft {
  const { kind, type, live, instance, cause } = drift;
  const subject = subjectOf(drift);
  const assessment = type.assess?.(drift, { ...context, effect: traffic }) ?? {};
  const found = traffic?.flows.length ? traffic.flows : (assessment.flows ?? []);
  const flows = context.partialFirewall ? found.map((flow) => ({ ...flow, certain: false as const })) : found;
  const changes = shownChanges(drift);
  const wording = drift.expected ? undefined : describer.ruleSentence(subject);
  const isUnjudged = !context.firewall && context.platform.firewall?.needs.includes(type);
  const severity = worstOf([severityOfDrift(drift, assessment, traffic), isUnjudged ? 'medium' : undefined]);
  const lastWriter = live ? live.changedBy : context.removedBy.get(refId(subject));
  const notes = [
    wording,
    holderNote(drift, context),
    assessment.detail,
    trafficNote(drift, context.firewall && traffic, flows),
  ];

  const affected = traffic?.patch.removed.flatMap(({ origin }) => origin ?? []) ?? [];
  const { formerly, standsFor } = assessment;
  const involves = [...describer.references(subject), ...(standsFor ?? []), ...affected];
  const values = [
    changes.map(({ attribute, field, expected, actual }) => [
      attribute.replace(/\[\d+\]/g, ''),
      ...[expected, actual].map((value) => (field ? value : lastingFields(type, value))),
    ]),
    live && describer.contentDigest(live),
  ];
  const digests = driftDigests(values, flows, traffic);
  return {
    drift,
    standsFor,
    subject,
    about: subject,
    involves,
    owner: instance,
    states: instance ? [instance.state] : statesOwning([subject, ...involves], context),
    effect: traffic,
    id: idOf(drift, context.target),
    ...digests,
    digestWithoutHistory: standsFor && digestOf([digests.digest, standsFor.map(({ key }) => key).sort()]),
    formerDigest: assessment.formerEffects && digestOf([...values, assessment.formerEffects.toSorted(), false]),
    predecessors:
      formerly &&
      (() =>
        formerly().map((object) => ({
          id: findingId(context.target, kind, undefined, refId(object)),
          // Each may have had no effect alone, so any effect counts as the same fault.
          ...driftDigests([[], describer.contentDigest(object)], [], undefined),
        }))),
    kind: assessment.check ? 'policy' : kind,
    check: assessment.check,
    severity,
    title: assessment.title ?? titleOf(drift, changes, context.estate),
    detail: notes.filter(Boolean).join(' ') || undefined,
    changes,
    flows,
    cause: cause && idOf(cause, context.target),
    changedBy: assessment.changedBy === null ? undefined : (assessment.changedBy ?? lastWriter),
    fix: fixFor(drift, assessment, flows, importer),
  };
}

/** Says whom to ask about an object that was slipped into a managed one. */
function holderNote({ kind, live }: Drift, { comparison }: JudgeContext): string | undefined {
  const [holder] = kind === 'unmanaged' && live?.parent ? comparison.ownersOf(live.parent) : [];
  return holder && `It is in ${holder.address}.`;
}

function trafficNote({ cause }: Drift, traffic: TrafficEffect | undefined, flows: readonly Flow[]): string | undefined {
  if (cause) return `This follows from the loss of ${nounOf(cause.type)} ${subjectOf(cause).name}.`;
  if (traffic?.hiddenByDefault) return `It ${noEffectText(traffic)}.`;
  if (!traffic || flows.length > 0 || traffic.undecided || traffic.takesFirewallAway) return undefined;
  // Only a flow's first packet is judged, and a route or a NAT rule may also bear on the replies.
  const parts = [...traffic.patch.removed, ...traffic.patch.added];
  if (parts.every((part) => part.part === 'firewall' || isPathPart(part))) return undefined;
  return `It ${noEffectText(traffic)}.`;
}
