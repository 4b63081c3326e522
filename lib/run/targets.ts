import { unique } from '../collections.ts';
import { targetNamed } from '../config/load.ts';
import type { Config, Target } from '../config/schema.ts';
import type { RunRequest } from '../contract/run.ts';
import type { TargetResult } from '../judge/result.ts';
import { StateFilter } from '../judge/state-filter.ts';

/** The targets that a request names, less those that none of its `--state` states can feed. */
export function selectTargets(config: Config, request: RunRequest): Target[] {
  const named = request.targets?.length
    ? unique(request.targets).map((name) => targetNamed(config, name))
    : config.targets;
  const gate = new StateFilter({ config, request });
  return named.filter((target) => gate.mayConcern(target));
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
