import { groupBy } from '../collections.ts';
import type { Packet } from './box.ts';
import { type Clause, isOpenDefault, ruleOf } from './clause.ts';
import type { Shift } from './effect.ts';
import { type ChangedClause, implies, type PatchedFilter } from './patched-filter.ts';
import { decidedBy, type Goal } from './search.ts';
import type { Stage } from './stage.ts';

/** The changed clauses of one rule, exclusion or firewall. */
export interface ChangedPart {
  id: string;
  filter: PatchedFilter;
  clauses: readonly ChangedClause[];
}

export function changedPartsIn(filter: PatchedFilter): ChangedPart[] {
  return [...groupBy(filter.changes, ({ clause }) => clause.part.id)].map(([id, clauses]) => ({ id, filter, clauses }));
}

/** See `Cause.breadth`. */
export function breadthOf({ clauses: [first] }: ChangedPart): number {
  const rule = first && ruleOf(first.clause);
  return rule ? [rule.sources, rule.destinations, rule.services].filter((side) => side === 'any').length : 0;
}

/** The side of a patch on which a shifted packet gets through. */
export function allowingSide(shift: Shift): ChangedClause['side'] {
  return shift === 'closed' ? 'undone' : 'live';
}

function actionAt({ place }: Stage, clause: Clause, shift: Shift): Clause['action'] {
  return shift === 'allowed' && !place.ethernet && isOpenDefault(clause) ? 'deny' : clause.action;
}

/** That a stage of the changed firewall lets the packet through. */
export function letThrough(stage: Stage, shift: Shift): Goal {
  return { stage, accepts: (clause) => actionAt(stage, clause, shift) === 'allow' };
}

/**
 * Whether `rival` can decide a packet on the other side of the patch, given that `clause` decides it on its own side.
 * An unknown turns out the same way on both: otherwise a rule with a schedule would make every change near it seem to
 * matter.
 */
function isConsistent(clause: Clause, own: Stage, rival: Clause, other: Stage): boolean {
  const holding = [clause, rival].flatMap((one) => ruleOf(one)?.conditions ?? []);
  const rivalOnOwnSide = own.clause(rival.key);
  if (rivalOnOwnSide && own.alwaysStops(rivalOnOwnSide, clause) && implies(rival, rivalOnOwnSide, holding))
    return false;
  const counterpart = other.clause(clause.key);
  if (counterpart?.action !== clause.action || !implies(clause, counterpart, holding)) return true;
  // The changed rule matches the packet on both sides, so the verdict can only differ if it moved past the rival:
  //     live:   allow ssh, deny all        undone:   deny all, allow ssh
  // A rival that exists on one side only is itself a change, and the flow is reported for that one.
  return rivalOnOwnSide !== undefined && !other.alwaysStops(counterpart, rival);
}

/** What a packet must do at the changed clause's stage for the clause to shift it. Nothing if the clause cannot. */
export function goalsFor(filter: PatchedFilter, { side, at, clause }: ChangedClause, shift: Shift): Goal[] | undefined {
  const own = filter[side][at] as Stage;
  const other = filter[side === 'live' ? 'undone' : 'live'][at] as Stage;
  const opposite = side === allowingSide(shift) ? 'deny' : 'allow';
  if (actionAt(own, clause, shift) === opposite) return undefined;
  if (shift === 'allowed' && (side === 'undone' || !ruleOf(clause) || ruleOf(clause)?.role)) return undefined;
  // A workload that leaves a deny's group falls to the platform's DHCP rules, as every other does. That opens nothing.
  const isPlumbing = (rival: Clause): boolean =>
    shift === 'opened' && rival.action === 'allow' && ruleOf(rival)?.role === 'plumbing';
  const isRival = (rival: Clause): boolean =>
    actionAt(other, rival, shift) === opposite && !isPlumbing(rival) && isConsistent(clause, own, rival, other);
  const afterJump: Goal = { stage: own, accepts: (one) => ![opposite, 'jump'].includes(actionAt(own, one, shift)) };
  return [decidedBy(own, clause), ...(clause.action === 'jump' ? [afterJump] : []), { stage: other, accepts: isRival }];
}

/** Whether one of the stages denies the packet on the side of the patch that should, whatever the unknowns. */
export function isSurelyDenied(stages: readonly Stage[], packet: Packet, shift: Shift): boolean {
  return stages.some((stage) => stage.decidersOf(packet).every((clause) => actionAt(stage, clause, shift) === 'deny'));
}

/** The live clause that a flow names: the changed one if it decides, or else the one that does. */
export function liveDecider(
  { live }: PatchedFilter,
  { at, clause }: ChangedClause,
  packet: Packet,
  shift: Shift,
): Clause | undefined {
  const deciders =
    live[at]?.decidersOf(packet).filter(({ action }) => (action === 'deny') === (shift === 'closed')) ?? [];
  return deciders.includes(clause) ? clause : deciders[0];
}
