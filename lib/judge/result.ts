import type { Target } from '../config/schema.ts';
import type { Control, EstateChange, Finding, Problem, Report, RuleRow } from '../findings/schema.ts';
import type { FirewallModel } from '../firewall/model.ts';
import type { Recalled } from './recall/index.ts';

/** All that one target adds to a run. It is plain JSON: on AWS it passes between steps through S3. */
export interface TargetResult {
  target: Report['targets'][number];
  findings: Finding[];
  problems: Problem[];
  warnings: Problem[];
  unchecked: Report['unchecked'];
  controls: Control[];
  rules: RuleRow[];
  imports?: Report['imports'];
  /** What the outside can reach. Absent where there is no whole firewall. */
  exposure?: Report['exposure'];
  /** Absent when the platform has no firewall, or it could not all be read. */
  firewall?: FirewallModel;
  /** The `uri` of each state that was found, whether or not it could be read. */
  states: string[];
  /** The ids of the users' checks and flows that apply here. Absent when the target could not be read. */
  policiesApplied?: string[];
  /** The ids of the users' and the packs' checks that were tried here. */
  checksChosen?: string[];
  /** The waivers that cover a finding although they name others, which an earlier version made in its place. */
  inheritedWaiverLines?: number[];
  /** With `--plan`: the planned addresses that this target's states hold, and findings for the rest. */
  plan?: { held: string[]; missing: Finding[] };
  /** In a preview. `isMeant`: the plan's state, or something that it changes, is this target's. */
  preview?: { planned: EstateChange[]; resolved: Report['resolved']; isMeant: boolean };
  /** What the next run must remember. Absent when the target was not judged; `null` when the history was unreadable. */
  recalled?: Pick<Recalled, 'memory' | 'estate' | 'isSettled' | 'replaced' | 'successors'> | null;
  durationMs: number;
}

export function emptyResult({ name, kind }: Target): TargetResult {
  return {
    target: { name, kind, checked: 0 },
    findings: [],
    problems: [],
    warnings: [],
    unchecked: [],
    controls: [],
    rules: [],
    states: [],
    durationMs: 0,
  };
}

export function failedTarget(target: Target, message: string): TargetResult {
  return { ...emptyResult(target), problems: [{ target: target.name, message }] };
}
