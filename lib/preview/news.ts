import { isDeepStrictEqual } from 'node:util';
import type { Drift } from '../drift/types.ts';
import { refId } from '../estate/form.ts';
import type { Finding, Flow } from '../findings/schema.ts';
import { compareSeverity } from '../findings/severity.ts';
import type { PlannedDifference } from './overlay.ts';

/** Whether a fault that is there already would be worse. `changed` is all the traffic that the plan opens and closes. */
export function isWorse(now: Finding, was: Finding, changed: readonly Flow[]): boolean {
  const exposed = new Set(was.workloads);
  const isCertain = ({ flows = [] }: Finding): boolean => flows.every(({ certain }) => certain !== false);
  const addsTo = (fault: Flow, flow: Flow): boolean =>
    flow.rule === fault.rule && flow.effect === (fault.effect === 'denied' ? 'closed' : 'opened');
  return (
    compareSeverity(now.severity, was.severity) < 0 ||
    (isCertain(now) && !isCertain(was)) ||
    !!now.workloads?.some((name) => !exposed.has(name)) ||
    !!now.flows?.some((fault) => changed.some((flow) => addsTo(fault, flow)))
  );
}

/** The drift that the apply would take off the platform. */
export function curedDrifts(drifts: readonly Drift[], differences: readonly PlannedDifference[]): Drift[] {
  const byObject = new Map(differences.flatMap((one) => (one.before ? [[refId(one.before), one]] : [])));
  const made = new Set(
    differences.flatMap(({ before, after, change }) => (before ? [] : `${change.address} ${after?.name}`)),
  );
  return drifts.filter(({ live, expected, instance, changes }) => {
    if (!live) return made.has(`${instance?.address} ${expected?.name}`);
    const difference = byObject.get(refId(live));
    if (!difference?.after) return difference !== undefined;
    const { form, unknown, position } = difference.after;
    const isPutBack = ({ field }: Drift['changes'][number]): boolean =>
      field
        ? !unknown?.includes(field) && isDeepStrictEqual(form[field], expected?.form[field])
        : position !== live.position;
    return expected !== undefined && changes.every(isPutBack);
  });
}
