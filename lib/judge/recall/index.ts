import type { Target } from '../../config/schema.ts';
import { describeError } from '../../errors.ts';
import { type ObjectRef, refId } from '../../estate/form.ts';
import type { Compared } from '../compare-target.ts';
import type { JudgeContext, JudgeProblem } from '../context.ts';
import type { Describer } from '../describer.ts';
import type { DriftDraft } from '../drift-findings.ts';
import type { Draft } from '../finding.ts';
import type { FindingMaker } from '../finding-maker.ts';
import type { Secrets } from '../secrets.ts';
import { ByHand } from './by-hand.ts';
import { letsMoreThrough } from './edit-finding.ts';
import { recallEdits } from './edits.ts';
import { RecordedEstate } from './estate-record.ts';
import { recallFormat1Denies } from './format-1-denies.ts';
import { recallHits } from './hits.ts';
import type { EstateRecord, HeldEdit, HitRecord, Memory, Past } from './memory.ts';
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
  const { context, compared, drifts, maker, secrets, now } = present;
  const { estate, platform, comparison, unread } = context;
  const vault = new Vault(secrets, estate, platform.objectTypes);
  const before = openMemory(past.memory, vault, (ref) => comparison.ownersOf(ref).length === 0);

  const edits = editsIn(past, before.edits, present, vault);
  const hidden = recallDrifts(before.drifts, drifts, maker, context, compared);
  const { drafts: lostDenies, denies } = recallFormat1Denies(before, context);
  const hits = recallHits(before.hits, context, now);
  const successors = drifts.flatMap(({ id, predecessors }) =>
    predecessors && !past.findings.has(id) ? { id, of: predecessors().map((former) => former.id) } : [],
  );

  // One object gets one finding, and its drift is the older.
  const heldAsDrift = new Set(hidden.drafts.flatMap(({ subject }) => (subject ? refId(subject) : [])));
  const isOnlyAnEdit = (ref: ObjectRef | undefined): boolean => !ref || !heldAsDrift.has(refId(ref));
  const memory: Memory = {
    ...before,
    drifts: hidden.drifts,
    edits: edits.held.filter(({ ref }) => isOnlyAnEdit(ref)),
    hits: [...hits.values()],
    denies,
    parts: denies.length > 0 ? before.parts : [],
  };
  const problems = [...(past.problem ? [{ message: past.problem }] : []), ...edits.problems];
  const isAllCompared = compared.hasAllStates && compared.problems.length === 0 && !unread.isEssential;
  return {
    edits: [...edits.drafts.filter(({ subject }) => isOnlyAnEdit(subject)), ...lostDenies],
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
    estate: edits.estate,
    isSettled: isAllCompared && edits.isJudged && !past.problem,
  };
}

interface Edits {
  drafts: Draft[];
  held: HeldEdit[];
  problems: JudgeProblem[];
  estate: EstateRecord;
  /** If not, what was held stays so, and the next run must look back as far as this one. */
  isJudged: boolean;
}

function editsIn(past: Past, held: HeldEdit[], present: Present, vault: Vault): Edits {
  const { target, context, drifts, describer, maker } = present;
  const opens = ({ effect }: DriftDraft): boolean => !!effect && letsMoreThrough(effect);
  const unwaived = drifts.filter((draft) => draft.effect && !maker.waiverOf(draft));
  // A waiver of one finding accepted the drift as it was. It does not answer for what a later edit opens.
  const wasAccepted = (draft: Draft): boolean =>
    !!past.findings.get(draft.id)?.waived && !!maker.waiverOf(draft)?.finding;
  const reported = drifts.filter((draft) => opens(draft) && !wasAccepted(draft));
  const recorded = new RecordedEstate(context, drifts, unwaived.filter(opens), vault);
  const unjudged = { drafts: [], held, problems: [], estate: recorded.record, isJudged: false };
  if (context.platform.firewall && !context.firewall) return unjudged;
  try {
    const since = recorded.since(past.estate);
    const byHand = new ByHand(context, target, recorded, since);
    const found = recallEdits(held, { context, describer, since, byHand, reported, unwaived });
    const problems = found.drafts
      .filter(({ effect }) => effect?.undecided)
      .map(({ title, states }) => ({
        states,
        message: `The search for the traffic of "${title}" ran out of budget. Review it by hand.`,
      }));
    return { ...found, problems, estate: recorded.record, isJudged: true };
  } catch (error) {
    return { ...unjudged, problems: [{ message: `Could not compare with the last run: ${describeError(error)}` }] };
  }
}
