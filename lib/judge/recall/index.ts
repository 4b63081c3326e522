import type { Target } from '../../config/schema.ts';
import { describeError } from '../../errors.ts';
import { refId } from '../../estate/form.ts';
import type { Compared } from '../compare-target.ts';
import type { JudgeContext, JudgeProblem } from '../context.ts';
import type { Describer } from '../describer.ts';
import type { DriftDraft } from '../drift-findings.ts';
import type { Draft } from '../finding.ts';
import type { FindingMaker } from '../finding-maker.ts';
import type { Secrets } from '../secrets.ts';
import { byHandIn } from './by-hand.ts';
import { recallEdits } from './edits.ts';
import { RecordedEstate } from './estate-record.ts';
import { recallFormat1Denies } from './format-1-denies.ts';
import { recallHits } from './hits.ts';
import type { EstateRecord, HitRecord, Memory, Past } from './memory.ts';
import { recallDrifts } from './recorded-drift.ts';
import { openMemory, sealMemory } from './sealed-memory.ts';
import { Vault } from './vault.ts';

interface Present {
  target: Target;
  context: JudgeContext;
  compared: Compared;
  drifts: readonly DriftDraft[];
  describer: Describer;
  maker: FindingMaker;
  secrets: Secrets;
  now: Date;
}

export interface Recalled {
  /** Changes by hand since an earlier run that opened traffic. */
  edits: Draft[];
  /** Drift of an earlier run that state now hides. */
  hiddenDrifts: Draft[];
  problems: JudgeProblem[];
  /** The ids of findings that go on under another id, and so are not resolved. */
  replaced: string[];
  /** The findings that take the place of those that an earlier version made. */
  successors: { id: string; of: string[] }[];
  hits: ReadonlyMap<string, HitRecord>;
  /** What the next run needs, to do the same. Neither holds a secret. */
  memory: Memory;
  estate: EstateRecord;
  /** All was read and compared, so the next run may take this estate for granted. */
  isSettled: boolean;
}

/** Finds what no comparison with state can: what changed by hand since the last run, and drift that state took over. */
export function recall(past: Past, present: Present): Recalled {
  const { target, context, compared, drifts, describer, maker, secrets, now } = present;
  const { estate, platform, comparison, unread } = context;
  const vault = new Vault(secrets, estate, platform.objectTypes);
  const before = openMemory(past.memory, vault, (ref) => comparison.ownersOf(ref).length === 0);
  const recorded = new RecordedEstate(context, drifts, vault);
  const problems: JudgeProblem[] = past.problem ? [{ message: past.problem }] : [];
  const canJudgeTraffic = !platform.firewall || context.firewall !== undefined;

  // A waiver accepted the drift as it was. It does not answer for what a later edit opens.
  const wasWaived = (draft: DriftDraft): boolean =>
    !!past.findings.get(draft.id)?.waived && !!maker.waiverOf(draft)?.finding;
  const successors = drifts.flatMap(({ id, predecessors }) =>
    predecessors && !past.findings.has(id) ? { id, of: predecessors().map((former) => former.id) } : [],
  );

  let edits: ReturnType<typeof recallEdits> = { drafts: [], held: before.edits };
  try {
    if (canJudgeTraffic) {
      const since = past.estate ? recorded.since(past.estate) : { edits: new Map(), entries: new Map() };
      edits = recallEdits(
        before.edits,
        { ...since, isByHand: byHandIn(context, target) },
        drifts.filter((draft) => !wasWaived(draft)),
        context,
        describer,
      );
    }
  } catch (error) {
    problems.push({ message: `Could not compare with the last run: ${describeError(error)}` });
  }
  const hidden = recallDrifts(before.drifts, drifts, maker, context, compared);
  const { drafts: lostDenies, denies } = recallFormat1Denies(before, context);
  const hits = recallHits(before.hits, context, now);

  const heldDrift = new Set(hidden.drafts.flatMap(({ subject }) => (subject ? refId(subject) : [])));
  const memory: Memory = {
    ...before,
    drifts: hidden.drifts,
    edits: edits.held.filter(({ ref }) => !heldDrift.has(refId(ref))),
    hits: [...hits.values()],
    denies,
    parts: denies.length > 0 ? before.parts : [],
  };
  const isSettled =
    canJudgeTraffic && compared.hasAllStates && problems.length + compared.problems.length === 0 && !unread.isEssential;
  for (const { title, states, effect } of edits.drafts) {
    const message = `The search for the traffic of "${title}" ran out of budget. Review it by hand.`;
    if (effect?.undecided) problems.push({ message, states });
  }
  return {
    edits: [...edits.drafts.filter(({ subject }) => !subject || !heldDrift.has(refId(subject))), ...lostDenies],
    hiddenDrifts: hidden.drafts,
    problems,
    successors,
    replaced: [
      ...successors.flatMap(({ of }) => of),
      ...hidden.replaced,
      ...edits.held.map(({ own }) => own.id),
      ...denies.map(({ finding }) => finding.id),
    ],
    hits,
    memory: sealMemory(memory, vault, secrets),
    estate: recorded.record,
    isSettled,
  };
}
