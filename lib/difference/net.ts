import { groupBy } from '../collections.ts';
import type { Edit } from '../estate/estate.ts';
import { refId } from '../estate/form.ts';
import type { Flow } from '../findings/schema.ts';
import { box, within } from '../firewall/box.ts';
import type { Effect, FirewallEngine } from '../firewall/engine.ts';
import type { ModelPatch } from '../firewall/model.ts';
import { parseService } from '../firewall/selectors.ts';
import { stringsIn } from '../json.ts';
import { shares, suspects } from './credit.ts';
import { effectOf, type LaterEstate, type TrafficEffect } from './traffic.ts';
import type { Difference } from './types.ts';

const NO_FLOWS = { flows: [], opensFromOutside: false, undecided: false, hiddenByDefault: undefined };

/** How many opened flows, and how many closed ones, one difference shows at most. */
export const MOST_EACH_WAY = 6;

/**
 * What each difference adds to the traffic that differs between the two estates as wholes. Undone alone, a rule that
 * replaces an equal one would seem to open what was open before; here neither it nor the old one has a flow.
 */
export function netEffectsOf<D extends Difference>(
  differences: readonly D[],
  later: LaterEstate,
): Map<D, TrafficEffect> {
  const wholeUndoOf = wholeUndos(differences);
  const alone = new Map<D, TrafficEffect>();
  for (const difference of differences) {
    const effect = effectOf({ ...difference, undo: wholeUndoOf(difference) }, later);
    if (effect) alone.set(difference, effect);
  }
  if (!later.firewall) {
    const together = (one: D): Effect | undefined => later.search?.effectOf(one, later, differences);
    return new Map([...alone].map(([one, effect]) => [one, { ...effect, ...together(one) }]));
  }

  const net = new Map([...alone].map(([one, effect]): [D, TrafficEffect] => [one, { ...effect, ...NO_FLOWS }]));
  const { engine, translation } = later.firewall;
  const suspectsOf = suspects(differences, alone, later.firewall);
  const credit = (one: D, flows: readonly Flow[], { opensFromOutside, undecided, hiddenByDefault }: Effect): void => {
    const own = net.get(one) ?? { ...NO_FLOWS, patch: { removed: [], added: [] }, takesFirewallAway: false };
    net.set(one, {
      ...own,
      flows: best([...own.flows, ...flows]),
      opensFromOutside: own.opensFromOutside || (opensFromOutside && flows.some(letsOutsideIn)),
      undecided: own.undecided || undecided,
      hiddenByDefault: own.hiddenByDefault ?? hiddenByDefault,
    });
  };
  const patch = translation.patchFor(differences.flatMap(({ undo }) => undo));
  const jointWays = new Set<string>();
  for (const [id, joint] of engine.jointEffectOf(patch)) {
    for (const [one, flows] of shares(joint, suspectsOf(id), alone)) credit(one, flows, joint);
    for (const flow of joint.flows) jointWays.add(wayOf(flow));
  }

  // A rule has one example, so of two groups that both widen it, only one has been credited.
  const isTrueOfAll = truthIn(engine, patch);
  for (const [one, effect] of alone) {
    const told = new Set(net.get(one)?.flows.map(wayOf));
    const more = effect.flows.filter(
      (flow) =>
        !told.has(wayOf(flow)) && jointWays.has(wayOf(flow)) && (flow.effect === 'allowed' || isTrueOfAll(flow)),
    );
    if (more.length > 0) credit(one, more, effect);
  }
  return net;
}

function wayOf({ effect, rule }: Flow): string {
  return `${effect} ${rule}`;
}

function letsOutsideIn({ effect, between, stoppedBy }: Flow): boolean {
  return effect === 'opened' && between?.from === 'outside' && !stoppedBy;
}

/** Returns a test of whether the patch as a whole opens or closes an example's packet. */
function truthIn(engine: FirewallEngine, patch: ModelPatch): (flow: Flow) => boolean {
  let shifts: ReturnType<FirewallEngine['shiftsOf']> | undefined;
  return ({ effect, from, to, service }) => {
    const traffic = parseService(service);
    if (!from.ip || !to.ip || !traffic || (effect !== 'opened' && effect !== 'closed')) return false;
    const [source, destination] = [from.ip, to.ip].map((ip) => engine.catalog.endpoints({ addresses: [ip] }).sure);
    shifts ??= engine.shiftsOf(patch);
    return shifts(effect, within(engine.catalog.services({ traffic }).sure, [box({ from: source, to: destination })]));
  };
}

/** A rule cannot be put back without the policy that held it, or the groups and services that it named, if those went too. */
export function wholeUndos(differences: readonly Difference[]): (difference: Difference) => Edit[] {
  const gone = groupBy(
    differences.filter(({ after }) => !after),
    ({ before }) => before?.key,
  );
  return ({ undo }) => {
    const edits = new Map(undo.map((edit) => [refId(edit.ref), edit]));
    for (const { object } of gone.size > 0 ? edits.values() : []) {
      const named = stringsIn([object?.form, object?.parent?.key]);
      for (const edit of named.flatMap((key) => gone.get(key) ?? []).flatMap((difference) => difference.undo)) {
        if (!edits.has(refId(edit.ref))) edits.set(refId(edit.ref), edit);
      }
    }
    return [...edits.values()];
  };
}

/** Without repeats. Within the opened and the closed ones, those from the outside come first, and then certain ones. */
function best(flows: readonly Flow[]): Flow[] {
  const rank = (flow: Flow): number =>
    (flow.effect === 'allowed' ? 4 : 0) + (letsOutsideIn(flow) ? 0 : 2) + Number(flow.certain === false);
  const distinct = [...new Map(flows.map((flow) => [JSON.stringify(flow), flow])).values()].sort(
    (a, b) => rank(a) - rank(b),
  );
  return [false, true].flatMap((isClosed) =>
    distinct.filter(({ effect }) => (effect === 'closed') === isClosed).slice(0, MOST_EACH_WAY),
  );
}
