import type { Config } from '../config/schema.ts';
import type { Problem } from '../report/schema.ts';
import type { TargetResult } from '../run/types.ts';
import type { Entry } from './entries.ts';
import type { Policies } from './load.ts';
import { unreadControls } from './packs/assess.ts';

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
  return check
    ? `None has objects of type ${check.entry.on}. Add such a target, or remove the check.`
    : `None has both ${flow.from} and ${flow.to}, and a firewall that sees their traffic. Check the names on the platform.`;
}

/** A target that could not be read still has its controls listed, as not assessed. */
export function withUnreadControls({ packs }: Policies, result: TargetResult): TargetResult {
  if (result.policiesApplied) return result;
  const own = packs.filter(({ pack }) => pack.kinds.some((kind) => kind === result.target.kind));
  return { ...result, controls: unreadControls(own, result.target.name) };
}
