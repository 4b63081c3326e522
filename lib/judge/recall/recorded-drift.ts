import { groupBy } from '../../collections.ts';
import type { Drift } from '../../drift/types.ts';
import { type LiveObject, refId } from '../../estate/form.ts';
import { digestOf, findingId } from '../../findings/identity.ts';
import { planCommand } from '../../findings/quote.ts';
import type { Finding } from '../../findings/schema.ts';
import type { Compared } from '../compare-target.ts';
import type { JudgeContext } from '../context.ts';
import type { DriftDraft } from '../drift-findings.ts';
import { estateChangeOf } from '../estate-change.ts';
import type { Draft } from '../finding.ts';
import type { FindingMaker } from '../finding-maker.ts';
import { aspectsOf, DriftFingerprints, type Mark } from './drift-fingerprints.ts';
import { letsMoreThrough } from './edit-finding.ts';
import { HOW_TO_ACCEPT, type RememberedDrift } from './memory.ts';
import { stillOpen } from './still-open.ts';

const RECORDED = 'State now records the drifted value, as it does after a refresh, but the platform was not put right.';
const DROPPED = 'State no longer holds this resource, as happens after a refresh, but it was not made again.';
const LET_GO = 'State no longer holds this resource, but the traffic that its drift opened is still open.';
const AS_LAST_SEEN = 'What is shown here is from the last run in which they differed.';

interface Recalled {
  drafts: Draft[];
  /** What the next run must remember. */
  drifts: RememberedDrift[];
  /** The ids of findings that go on under another id, and so are not resolved. */
  replaced: string[];
}

/** Holds on to drift that no longer shows only because state changed, by a refresh or by `terraform state rm`. */
export function recallDrifts(
  before: readonly RememberedDrift[],
  current: readonly DriftDraft[],
  maker: FindingMaker,
  context: JudgeContext,
  { instances, hasAllStates, problems }: Compared,
): Recalled {
  const { unread, target, estate } = context;
  const fingerprints = new DriftFingerprints(context);
  const drifts = current.flatMap((draft) => remember(draft, maker.plain(draft), fingerprints));
  const result: Recalled = { drafts: [], drifts, replaced: [] };
  if (before.length === 0) return result;

  const uncompared = new Set(problems.flatMap(({ states }) => states ?? []));
  const inState = new Set(instances.flatMap(({ state, address }) => [state, `${state} ${address}`]));
  const drifting = groupBy(context.comparison.drifts, (drift) => refId(subjectOf(drift)));
  const taken = new Set(current.map(({ id }) => id));

  for (const remembered of before) {
    const { ref, parent, finding } = remembered;
    const { state = '', address = '' } = finding;
    const isStateRead = !uncompared.has(state) && (inState.has(state) || (hasAllStates && uncompared.size === 0));
    const lacksFirewall = remembered.opened && context.platform.firewall && !context.firewall;
    if (!isStateRead || lacksFirewall || unread.mayHide(ref) || (parent && unread.mayHide(parent))) {
      if (!taken.has(finding.id) || lacksFirewall) drifts.push(remembered);
      continue;
    }
    const shown = drifting.get(refId(ref)) ?? [];
    const isInState = inState.has(`${state} ${address}`);
    const didOpen = finding.flows?.some(({ effect }) => effect === 'opened');
    // A refresh drops a missing resource from state. Any other that left was moved, destroyed or let go on purpose.
    const isFollowed = isInState !== (finding.kind === 'missing') || (didOpen && !isInState);
    const isParentMissing = parent && drifting.get(refId(parent))?.some(({ kind }) => kind === 'missing');
    const isHidden = (mark: Mark): boolean =>
      !shown.some((drift) => shows(drift, mark)) && fingerprints.isStillThere(remembered, mark);
    const marks = isFollowed && !isParentMissing ? remembered.marks.filter(isHidden) : [];
    const open = isParentMissing ? undefined : stillOpen(remembered, shown, context);
    if (marks.length === 0 && !open) {
      // Its resource was moved to another address, or it was a stray rule whose policy has left state.
      const goesOn = shown.some((drift) => remembered.marks.some((mark) => shows(drift, mark)));
      if (goesOn && didOpen && !isInState) result.replaced.push(finding.id);
      continue;
    }

    const isAsItWas = marks.length > 0 && marks.length === remembered.marks.length;
    const held = heldFinding(finding, isInState, isAsItWas);
    if (!isAsItWas && open) {
      const { title, severity, changes, flows, changedBy } = estateChangeOf(open.difference, open.effect, {
        target,
        estate,
      });
      Object.assign(held, { title, severity, changes, flows, changedBy, digest: digestOf([changes, severity]) });
    } else if (!isAsItWas) Object.assign(held, whatIsLeft(remembered, marks, context));
    // The resource has drifted again in some other way, and that finding has the id.
    if (taken.has(held.id)) held.id = findingId(target, held.kind, undefined, held.id, digestOf(marks));
    taken.add(held.id);
    const states = held.state ? [held.state] : [];
    result.drafts.push({ ...held, subject: ref, owner: held, states, effect: open?.effect });
    drifts.push({
      ...remembered,
      finding: held,
      marks: open && !isAsItWas ? [] : marks,
      held: remembered.held ?? 'noticed',
    });
  }
  return result;
}

function subjectOf({ live, expected }: Drift): LiveObject {
  return (live ?? expected) as LiveObject;
}

function remember({ drift, effect }: DriftDraft, finding: Finding, fingerprints: DriftFingerprints): RememberedDrift[] {
  if (!drift.instance) return [];
  const { type, key, name, parent } = subjectOf(drift);
  const subject = { ref: { type, key }, name, parent: parent && { type: parent.type, key: parent.key } };
  const marks = fingerprints.marksOf(subject, drift, finding);
  const fields = drift.changes.flatMap(({ field }) => field ?? []);
  const opened = effect && letsMoreThrough(effect) ? { undo: drift.undo, fields, drifted: drift.live } : undefined;
  return marks.length > 0 || opened ? [{ ...subject, finding, marks, opened }] : [];
}

/** Whether today's drift still tells of what the mark stands for. Merely being unmanaged tells nothing of a field. */
function shows(drift: Drift, mark: Mark): boolean {
  if (!drift.instance && mark.of !== 'presence') return false;
  return aspectsOf(drift).some(({ of, field }) => of === 'presence' || (of === mark.of && field === mark.field));
}

function heldFinding(finding: Finding, isInState: boolean, isAsItWas: boolean): Finding {
  const cause = isInState ? RECORDED : finding.kind === 'missing' ? DROPPED : LET_GO;
  const restore =
    cause === LET_GO
      ? ['Put it back as it was by hand, or import it again and apply.']
      : [
          'If the configuration still asks for what was there before, plan and apply to put it back:',
          planCommand(finding.address ?? ''),
        ];
  return {
    ...finding,
    detail: isAsItWas ? `${cause} ${AS_LAST_SEEN}` : cause,
    fix: [...restore, HOW_TO_ACCEPT].join('\n\n'),
  };
}

/** Part of the drift was put right, and what is left opens no traffic that can be shown. */
function whatIsLeft({ ref, finding }: RememberedDrift, marks: Mark[], { platform }: JudgeContext): Partial<Finding> {
  const fields = platform.objectTypes.find(({ name }) => name === ref.type)?.fields;
  const attributes = marks.map(({ attribute }) => attribute);
  const areLabels = marks.every(({ field = '' }) => fields?.[field]?.severity === 'low');
  return {
    digest: digestOf(marks),
    title: `State now records the drifted ${attributes.join(', ')} of ${finding.object?.name}`,
    changes: finding.changes?.filter(({ attribute }) => attributes.includes(attribute)),
    ...(areLabels && { severity: 'low', flows: undefined }),
  };
}
