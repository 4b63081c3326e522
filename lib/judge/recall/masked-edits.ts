import { netEffectsOf } from '../../difference/net.ts';
import type { LaterEstate, TrafficEffect } from '../../difference/traffic.ts';
import type { Difference } from '../../difference/types.ts';
import type { Edit } from '../../estate/estate.ts';
import { FirewallEngine } from '../../firewall/engine.ts';
import { letsMoreThrough } from './edit-finding.ts';

/** Each layer of edits that mask one another costs a whole firewall, and a script may have widened a thousand rules. */
const DEEPEST = 5;

const CAVEAT = 'Another finding lets the same traffic in, so it stays open until both are put right.';

/**
 * The edits that open nothing only because an open finding lets the same traffic in.
 *
 *   Monday:  someone adds a rule that allows SSH from anywhere.       That is a finding.
 *   Tuesday: someone widens the group of a Terraform rule for SSH.    Nothing new gets in.
 *   Friday:  Monday's rule is deleted.                                Nothing opens, and yet SSH is open.
 *
 * So Tuesday's edit is judged as if Monday's rule were undone. `undoOpen` undoes the open findings.
 */
export function maskedEdits(
  quiet: readonly Difference[],
  undoOpen: readonly Edit[],
  later: LaterEstate,
  depth = 1,
): Map<Difference, TrafficEffect> {
  if (quiet.length === 0 || undoOpen.length === 0 || depth > DEEPEST) return new Map();
  const rest = undone(later, undoOpen);
  const found = [...netEffectsOf(quiet, rest)].filter(([, effect]) => letsMoreThrough(effect));
  const masked = new Map<Difference, TrafficEffect>(
    found.map(([edit, effect]) => [edit, { ...effect, caveat: [effect.caveat, CAVEAT].join(' ').trim() }]),
  );
  // Those may mask others in turn.
  const stillQuiet = quiet.filter((edit) => !masked.has(edit));
  const undoMasked = found.flatMap(([{ undo }]) => undo);
  return new Map([...masked, ...maskedEdits(stillQuiet, undoMasked, rest, depth + 1)]);
}

function undone(later: LaterEstate, edits: readonly Edit[]): LaterEstate {
  const estate = later.estate.edited(edits);
  const translation = later.firewall?.translation.edited(estate, edits);
  const firewall = translation && { translation, engine: new FirewallEngine(translation.model, later) };
  return { ...later, estate, firewall };
}
