import { groupBy } from '../../collections.ts';
import { type Drift, subjectOf } from '../../drift/types.ts';
import { type ObjectRef, refId } from '../../estate/form.ts';
import { digestOf, findingId } from '../../findings/identity.ts';
import type { Finding } from '../../findings/schema.ts';
import type { Compared } from '../compare-target.ts';
import type { JudgeContext } from '../context.ts';
import type { DriftDraft } from '../drift-findings.ts';
import type { Draft } from '../finding.ts';
import type { FindingMaker } from '../finding-maker.ts';
import { aspectsOf, DriftFingerprints, type Mark } from './drift-fingerprints.ts';
import { letsMoreThrough } from './edit-finding.ts';
import { heldFinding, type Remains } from './held-drift-finding.ts';
import type { RememberedDrift } from './memory.ts';
import { stillOpen } from './still-open.ts';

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
  compared: Compared,
): Recalled {
  const fingerprints = new DriftFingerprints(context);
  const drifts = current.flatMap((draft) => remember(draft, maker.plain(draft), fingerprints));
  const result: Recalled = { drafts: [], drifts, replaced: [] };
  if (before.length === 0) return result;

  const tonight = new Tonight(context, compared, fingerprints);
  const taken = new Set(current.map(({ id }) => id));
  for (const remembered of before) {
    const { ref, finding, opened } = remembered;
    const lacksFirewall = opened && context.platform.firewall && !context.firewall;
    if (lacksFirewall || !tonight.canSee(remembered)) {
      if (lacksFirewall || !taken.has(finding.id)) drifts.push(remembered);
      continue;
    }
    const remains = tonight.remainsOf(remembered);
    if (!remains) {
      if (tonight.showsUnderAnotherId(remembered)) result.replaced.push(finding.id);
      continue;
    }
    const held = heldFinding(remembered, remains, context);
    // The resource has drifted again in some other way, and that finding has the id.
    if (taken.has(held.id)) held.id = findingId(context.target, held.kind, undefined, held.id, digestOf(remains.marks));
    taken.add(held.id);
    const states = held.state ? [held.state] : [];
    result.drafts.push({ ...held, subject: ref, owner: held, states, effect: remains.open?.effect });
    // One that was edited again is followed by its traffic alone from now on.
    const marks = remains.open && !remains.isAsItWas ? [] : remains.marks;
    drifts.push({ ...remembered, finding: held, marks, held: remembered.held ?? 'noticed' });
  }
  return result;
}

/** What this run's states and platform say of a drift of an earlier run. */
class Tonight {
  readonly #context: JudgeContext;
  readonly #fingerprints: DriftFingerprints;
  /** Each state that holds a resource, and each of those resources. */
  readonly #inState: ReadonlySet<string>;
  readonly #uncompared: ReadonlySet<string>;
  readonly #drifts: ReadonlyMap<string, Drift[]>;

  constructor(context: JudgeContext, { instances, problems }: Compared, fingerprints: DriftFingerprints) {
    this.#context = context;
    this.#fingerprints = fingerprints;
    this.#inState = new Set(instances.flatMap(({ state, address }) => [state, `${state} ${address}`]));
    this.#uncompared = new Set(problems.flatMap(({ states }) => states ?? []));
    this.#drifts = groupBy(context.comparison.drifts, (drift) => refId(subjectOf(drift)));
  }

  /** Whether both its state and its object were read. A state that is gone counts as read only if all others were. */
  canSee({ ref, parent, finding: { state = '' } }: RememberedDrift): boolean {
    const { unread, hasAllStates } = this.#context;
    const isStateRead = this.#inState.has(state)
      ? !this.#uncompared.has(state)
      : hasAllStates && this.#uncompared.size === 0;
    return isStateRead && !unread.mayHide(ref) && !(parent && unread.mayHide(parent));
  }

  /** Nothing when it was put right, or still shows as drift. */
  remainsOf(remembered: RememberedDrift): Remains | undefined {
    const { ref, parent, finding } = remembered;
    if (parent && this.#driftsOf(parent).some(({ kind }) => kind === 'missing')) return undefined;
    const isInState = this.#isInState(finding);
    // A refresh drops a missing resource from state. Any other that left was moved, destroyed or let go on purpose,
    // and is followed only if its drift opened traffic.
    const isFollowed = finding.kind === 'missing' ? !isInState : isInState || didOpen(finding);
    const isHidden = (mark: Mark): boolean =>
      !this.#shows(ref, mark) && this.#fingerprints.isStillThere(remembered, mark);
    const marks = isFollowed ? remembered.marks.filter(isHidden) : [];
    const open = stillOpen(remembered, this.#driftsOf(ref), this.#context);
    const isAsItWas = marks.length > 0 && marks.length === remembered.marks.length;
    return marks.length > 0 || open ? { marks, open, isAsItWas, isInState } : undefined;
  }

  /** Its resource was moved to another address or state, or it is a stray rule whose policy has left state. */
  showsUnderAnotherId({ ref, marks, finding }: RememberedDrift): boolean {
    return didOpen(finding) && !this.#isInState(finding) && marks.some((mark) => this.#shows(ref, mark));
  }

  /** Whether tonight's drift still tells of what a mark stands for. Merely being unmanaged tells nothing of a field. */
  #shows(ref: ObjectRef, mark: Mark): boolean {
    return this.#driftsOf(ref)
      .filter(({ instance }) => instance || mark.of === 'presence')
      .flatMap(aspectsOf)
      .some(({ of, field }) => of === 'presence' || (of === mark.of && field === mark.field));
  }

  #driftsOf(ref: ObjectRef): Drift[] {
    return this.#drifts.get(refId(ref)) ?? [];
  }

  #isInState({ state, address }: Finding): boolean {
    return this.#inState.has(`${state} ${address}`);
  }
}

function didOpen({ flows = [] }: Finding): boolean {
  return flows.some(({ effect }) => effect !== 'closed');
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
