import type { ObjectType } from '../../estate/object-type.ts';
import { digestOf, findingId } from '../../findings/identity.ts';
import { planCommand } from '../../findings/quote.ts';
import type { Finding } from '../../findings/schema.ts';
import { DriftFingerprints, type Mark } from './drift-fingerprints.ts';
import type { RememberedDrift, Seen } from './memory.ts';
import { HOW_TO_ACCEPT } from './memory.ts';

const RECORDED = 'State now records the drifted value, as it does after a refresh, but the platform was not put right.';
const DROPPED = 'State no longer holds this resource, as happens after a refresh, but it was not made again.';
const AS_LAST_SEEN = 'What is shown here is from the last run in which they differed.';

/** Holds on to drift that vanished because state changed while the platform did not. */
export function recallDrifts(
  before: readonly RememberedDrift[],
  seen: Seen,
): { findings: Finding[]; drifts: RememberedDrift[] } {
  const fingerprints = new DriftFingerprints(seen);
  const drifts = seen.judged.flatMap(({ finding, drift }) => fingerprints.remember(finding, drift));
  const findings: Finding[] = [];
  const taken = new Set(seen.judged.map(({ finding }) => finding.id));
  for (const remembered of before) {
    if (!fingerprints.canJudge(remembered)) {
      if (!taken.has(remembered.finding.id)) drifts.push(remembered);
      continue;
    }
    const marks = fingerprints.recordedInState(remembered);
    if (marks.length === 0) continue;
    const finding = heldFinding(remembered, marks, fingerprints.typeOf(remembered));
    // The resource has drifted again in some other way, and that finding has the id.
    if (taken.has(finding.id))
      finding.id = findingId(finding.target, finding.kind, undefined, finding.id, digestOf(marks));
    taken.add(finding.id);
    findings.push(finding);
    drifts.push({ ...remembered, finding, marks, held: remembered.held ?? 'noticed' });
  }
  return { findings, drifts };
}

function heldFinding(
  { finding, marks: before }: RememberedDrift,
  marks: Mark[],
  type: ObjectType | undefined,
): Finding {
  const restore = 'If the configuration still asks for what was there before, plan and apply to put it back:';
  const fix = [restore, planCommand(finding.address ?? ''), HOW_TO_ACCEPT].join('\n\n');
  const held = { ...finding, detail: `${finding.kind === 'missing' ? DROPPED : RECORDED} ${AS_LAST_SEEN}`, fix };
  if (marks.length === before.length) return held;

  const attributes = marks.map(({ attribute }) => attribute);
  const areLabels = marks.every(({ field = '' }) => type?.fields[field]?.severity === 'low');
  return {
    ...held,
    digest: digestOf(marks),
    title: `State now records the drifted ${attributes.join(', ')} of ${finding.object?.name}`,
    changes: finding.changes?.filter(({ attribute }) => attributes.includes(attribute)),
    ...(areLabels && { severity: 'low', flows: undefined }),
  };
}
