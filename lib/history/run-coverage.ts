import { cached, groupBy } from '../collections.ts';
import type { RunContext } from '../contract/run.ts';
import type { Finding, Problem, Report } from '../findings/schema.ts';
import type { TargetResult } from '../judge/result.ts';
import { StateFilter } from '../judge/state-filter.ts';
import type { Waiver } from '../waivers/schema.ts';
import type { Entry } from './formats.ts';

/** What a run saw well enough that a finding's absence means something. */
export class RunCoverage {
  readonly #filter: StateFilter;
  readonly #teams: readonly string[];
  readonly #configured: string[];
  readonly #planned: Set<string>;
  readonly #foundInPlan: Set<string>;
  readonly #results: Map<string, TargetResult>;
  readonly #problems: Map<string | undefined, Problem[]>;
  readonly #vmsOff = new Map<TargetResult, Set<string>>();

  /** `problems` are those of the targets, and those of the run's policies, which name no target. */
  constructor(context: RunContext, results: readonly TargetResult[], problems: readonly Problem[]) {
    this.#filter = new StateFilter(context);
    this.#teams = context.request.teams ?? [];
    this.#configured = context.config.targets.map(({ name }) => name);
    this.#planned = new Set(context.request.plan?.map(({ address }) => address));
    this.#foundInPlan = new Set(results.flatMap(({ plan }) => plan?.missing.map(({ id }) => id) ?? []));
    this.#results = new Map(results.map((result) => [result.target.name, result]));
    this.#problems = groupBy(problems, ({ target }) => target);
  }

  get #isNarrowed(): boolean {
    return this.#filter.isNarrowed || this.#teams.length > 0;
  }

  /** Whether the run covered every target and state, whatever it could read of them. */
  get isWhole(): boolean {
    return !this.#isNarrowed && this.#configured.every((name) => this.#results.has(name));
  }

  /** Whether the run saw all that there is to find on a target or, given none, on every target. */
  sawAll(target?: string): boolean {
    if (!target || !this.#configured.includes(target)) return this.isWhole && this.#problems.size === 0;
    const isCovered = !this.#isNarrowed && this.#results.has(target);
    return isCovered && !this.#problems.has(target) && !this.#problems.has(undefined);
  }

  /** Whether the run would have reported this finding if it were still there. */
  wouldSee({ target, kind, state, planned, workloads }: Entry): boolean {
    const result = this.#results.get(target);
    if (!result?.recalled || (planned && !this.#planned.has(planned))) return false;
    if (workloads && this.#areAllOff(workloads, result)) return false;
    if (this.#filter.isNarrowed && !(state && this.#filter.includes(state))) return false;
    // A finding can pass from one team to another, so one team's run resolves none.
    if (this.#teams.length > 0) return false;
    if (kind === 'policy' && this.#problems.has(undefined)) return false;
    const problems = this.#problems.get(target);
    if (!problems) return true;
    // One state's trouble does not hide what another state's resources look like.
    if (kind === 'policy' || !state || !result.states.includes(state)) return false;
    return problems.every((problem) => problem.state && problem.state !== state);
  }

  /** What is wrong with a VM's network does not show while it has no address, and is back once it is switched on. */
  #areAllOff(names: readonly string[], result: TargetResult): boolean {
    const off = cached(
      this.#vmsOff,
      result,
      () =>
        new Set(
          result.firewall?.flatMap((part) =>
            part.part === 'workload' && part.addresses.length === 0 ? part.name : [],
          ),
        ),
    );
    return names.every((name) => off.has(name));
  }

  /** Whether the configuration asked for this check on the target. One that was dropped has cured nothing. */
  hasChosen(target: string, check: string | undefined): boolean {
    return !!check && !!this.#results.get(target)?.checksChosen?.includes(check);
  }

  needsPlanFor({ id }: Finding): boolean {
    return this.#foundInPlan.has(id);
  }

  /** Whether a failed read kept the run from working out a target's traffic. */
  lacksFirewall(target: string): boolean {
    return this.#problems.has(target) && !this.#results.get(target)?.firewall;
  }
}

export interface Observed {
  report: Report;
  results: readonly TargetResult[];
  coverage: RunCoverage;
  /** Absent when they could not be read, so that a finding without a waiver proves nothing. */
  waivers?: readonly Waiver[];
}
