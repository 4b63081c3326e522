import { unique } from '../collections.ts';
import { targetNamed } from '../config/load.ts';
import type { Config, Target } from '../config/schema.ts';
import type { RunRequest } from '../contract/run.ts';
import { StateFilter } from '../judge/state-filter.ts';

/** The targets that a request names, less those that none of its `--state` states can feed. */
export function selectTargets(config: Config, request: RunRequest): Target[] {
  const named = request.targets?.length
    ? unique(request.targets).map((name) => targetNamed(config, name))
    : config.targets;
  const filter = new StateFilter({ config, request });
  return named.filter((target) => filter.mayConcern(target));
}
