import { kindOfResource } from '../config/kinds.ts';
import type { Target } from '../config/schema.ts';
import type { JudgeContext } from '../judge/context.ts';
import { plannedFinding } from '../judge/plan-findings.ts';
import type { TargetResult } from '../judge/result.ts';
import type { PlannedCreate } from '../state/types.ts';
import type { Sides } from './target-states.ts';

/** Which planned resources this target's states hold. Nothing when a state that could hold one is unread. */
export function planOutcome(
  plan: readonly PlannedCreate[],
  target: Target,
  sides: Sides,
  context: JudgeContext,
): TargetResult['plan'] {
  const { gate, stateProblems } = sides;
  if (stateProblems.some((problem) => gate.concernsStateProblem(problem, target))) return undefined;
  const states = sides.states.filter(({ uri }) => gate.includes(uri));
  const current = states.flatMap(({ instances }) => instances).filter(({ deposed }) => !deposed);
  const addresses = new Set(current.map(({ address }) => address));
  const planned = plan.filter(({ type }) => kindOfResource(type) === target.kind);
  // A plan names the alias, and not which of its instances.
  const alias = target.provider?.replace(/\[.*/, '');
  const isOwn = ({ provider }: PlannedCreate): boolean => !provider || !alias || provider === alias;
  const state = states.length === 1 ? states[0]?.uri : undefined;
  return {
    held: planned.map(({ address }) => address).filter((address) => addresses.has(address)),
    missing: planned
      .filter((create) => isOwn(create) && !addresses.has(create.address))
      .map((create) => plannedFinding(create, state, context)),
  };
}
