import { digestOf } from '../../findings/identity.ts';
import { planCommand } from '../../findings/quote.ts';
import type { Finding } from '../../findings/schema.ts';
import type { JudgeContext } from '../context.ts';
import { estateChangeOf } from '../estate-change.ts';
import type { Mark } from './drift-fingerprints.ts';
import { HOW_TO_ACCEPT, type RememberedDrift } from './memory.ts';
import type { StillOpen } from './still-open.ts';

const RECORDED = 'State now records the drifted value, as it does after a refresh, but the platform was not put right.';
const DROPPED = 'State no longer holds this resource, as happens after a refresh, but it was not made again.';
const LET_GO = 'State no longer holds this resource, but the traffic that its drift opened is still open.';
const AS_LAST_SEEN = 'What is shown here is from the last run in which they differed.';

/** What is left of a drift that state no longer shows. */
export interface Remains {
  /** Those of its changes that the platform still has, exactly as they were found. */
  marks: Mark[];
  /** It has them all. */
  isAsItWas: boolean;
  open?: StillOpen;
  isInState: boolean;
}

/** The finding as it was or, if the object has changed again, with what is true of it now. */
export function heldFinding(remembered: RememberedDrift, remains: Remains, context: JudgeContext): Finding {
  const { marks, open, isAsItWas } = remains;
  const finding = explained(remembered.finding, remains);
  if (isAsItWas) return finding;
  if (!open) return { ...finding, ...whatIsLeft(remembered, marks, context) };
  const { target, estate, comparison } = context;
  const [instance] = comparison.ownersOf(remembered.ref);
  const { title, severity, changes, flows, changedBy } = estateChangeOf(open.difference, open.effect, {
    target,
    estate,
    instance,
  });
  return { ...finding, title, severity, changes, flows, changedBy, digest: digestOf([changes, severity]) };
}

function explained(finding: Finding, { isInState, isAsItWas }: Remains): Finding {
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
