import { unique } from '../collections.ts';
import { targetNamed } from '../config/load.ts';
import type { Config, Target } from '../config/schema.ts';
import type { RunRequest } from '../contract/run.ts';
import { DriftwallError } from '../errors.ts';
import { StateFilter } from '../judge/state-filter.ts';
import { listSome } from '../text.ts';

/** The targets that a request names, less those that none of its `--state` states can feed. */
export function selectTargets(config: Config, request: RunRequest): Target[] {
  const named = request.targets?.length
    ? unique(request.targets).map((name) => targetNamed(config, name))
    : config.targets;
  for (const name of request.teams ?? []) {
    if (config.teams.some((team) => team.name === name)) continue;
    const known = listSome(
      config.teams.map((team) => team.name),
      12,
    );
    throw new DriftwallError(
      `There is no team ${name}. ${known ? `There are ${known}.` : 'Add "teams" to the configuration.'}`,
    );
  }
  const filter = new StateFilter({ config, request });
  return named.filter((target) => filter.mayConcern(target));
}
