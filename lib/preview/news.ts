import { isDeepStrictEqual } from 'node:util';
import { MOST_EACH_WAY } from '../difference/net.ts';
import type { Drift } from '../drift/types.ts';
import { refId } from '../estate/form.ts';
import type { Finding, Flow } from '../findings/schema.ts';
import { compareSeverity } from '../findings/severity.ts';
import type { FirewallEngine } from '../firewall/engine.ts';
import { packetsOf } from '../policy/flows.ts';
import type { Policies } from '../policy/load.ts';
import type { Outlook } from './outlook.ts';
import type { PlannedDifference } from './overlay.ts';

/** Returns a test of whether a fault that is there already would be worse. */
export function worsening(
  { after, effects, differences }: Outlook,
  { entries }: Policies,
): (now: Finding, was: Finding) => boolean {
  const shifted = new Set(
    [...effects.values()].flatMap(({ flows }) => flows.map(({ effect, rule }) => `${effect} ${rule}`)),
  );
  const areAllShown = [...effects.values()].every(({ flows }) => flows.length < MOST_EACH_WAY);
  const flowPolicies = new Map(entries.map(({ id, flow }) => [id, flow]));
  let shifts: ReturnType<FirewallEngine['shiftsOf']> | undefined;

  // A rule that breaks a policy on SSH, and gains HTTPS, has opened traffic and has made nothing worse.
  const addsTo = ({ check = '' }: Finding, { effect, rule }: Flow): boolean => {
    const shift = effect === 'denied' ? 'closed' : 'opened';
    const [entry, { firewall }] = [flowPolicies.get(check), after];
    const isByThatRule = shifted.has(`${shift} ${rule}`);
    if (!entry || !firewall || (areAllShown && !isByThatRule)) return isByThatRule;
    shifts ??= firewall.engine.shiftsOf(firewall.translation.patchFor(differences.flatMap(({ undo }) => undo)));
    return shifts(shift, packetsOf(entry, firewall.engine));
  };
  const isCertain = ({ flows = [] }: Finding): boolean => flows.every(({ certain }) => certain !== false);

  return (now, was) => {
    const exposed = new Set(was.workloads);
    return (
      compareSeverity(now.severity, was.severity) < 0 ||
      (isCertain(now) && !isCertain(was)) ||
      !!now.workloads?.some((name) => !exposed.has(name)) ||
      !!now.flows?.some((fault) => addsTo(now, fault))
    );
  };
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
