import { unique } from '../collections.ts';
import type { Config } from '../config/schema.ts';
import type { Problem } from '../findings/schema.ts';
import { unreadControls } from '../judge/controls.ts';
import type { TargetResult } from '../judge/result.ts';
import type { Entry } from '../policy/entries.ts';
import type { Policies } from '../policy/load.ts';

/** An entry applies nowhere only if every target that could have had such objects was read, and had none. */
export function unappliedEntries({ entries }: Policies, config: Config, results: readonly TargetResult[]): Problem[] {
  const applied = new Map(results.map(({ target, policiesApplied }) => [target.name, policiesApplied]));
  const mayApply = ({ id, kinds }: Entry): boolean =>
    config.targets.some(({ name, kind }) => kinds.includes(kind) && (applied.get(name)?.includes(id) ?? true));
  return entries
    .filter((entry) => entry.targets.length === 0 && !mayApply(entry))
    .map((entry) => ({ message: `${entry.id} (${entry.source}) applies to no target. ${causeOf(entry)}` }));
}

function causeOf({ check, flow }: Entry): string {
  if (check) return `None has objects of type ${check.entry.on}. Add such a target, or remove the check.`;
  const named = unique([...flow.from, ...flow.to].filter((end) => /^(?:group|vm|tag):/i.test(end)));
  return named.length > 0
    ? `None has ${named.length === 2 ? 'both ' : ''}${named.join(' and ')} in its firewall. Check the spelling and letter case on the platform.`
    : `No firewall sees traffic from ${flow.from.join(', ')} to ${flow.to.join(', ')}. One end must be a workload, or behind a gateway.`;
}

/** A target that could not be read still has its controls listed, as not assessed. */
export function withUnreadControls({ packs }: Policies, result: TargetResult): TargetResult {
  if (result.policiesApplied) return result;
  const own = packs.filter(({ pack }) => pack.kinds.some((kind) => kind === result.target.kind));
  return { ...result, controls: unreadControls(own, result.target.name) };
}
