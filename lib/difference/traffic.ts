import { append, unique } from '../collections.ts';
import type { Effect, FirewallEngine } from '../firewall/engine.ts';
import type { ModelPatch, Part } from '../firewall/model.ts';
import { stringsIn } from '../json.ts';
import type { Translation } from './translation.ts';
import type { Difference, SearchedEffect, TrafficContext, TrafficSearch } from './types.ts';

export interface LiveFirewall {
  translation: Translation;
  engine: FirewallEngine;
}

/** The later of two estates, with whichever means its platform has of judging traffic. */
export interface LaterEstate extends TrafficContext {
  firewall?: LiveFirewall;
  search?: TrafficSearch;
}

/** What one difference does to traffic. */
export interface TrafficEffect extends SearchedEffect {
  /** What undoing it does to the firewall model. Empty where the platform has its own search. */
  patch: ModelPatch;
  takesFirewallAway: boolean;
}

const NO_PATCH: ModelPatch = { removed: [], added: [] };

/** What a difference opened and closed by itself. Nothing when it leaves every firewall as it was. */
export function effectOf(difference: Difference, later: LaterEstate): TrafficEffect | undefined {
  const { firewall, search } = later;
  if (!firewall) {
    const effect = search?.effectOf(difference, later);
    return effect && { takesFirewallAway: false, ...effect, patch: NO_PATCH };
  }
  const patch = undoing([difference], firewall.translation);
  if (patch.removed.length + patch.added.length === 0) return undefined;
  const effect = firewall.engine.effectOf(patch);
  return { ...effect, patch, takesFirewallAway: takesFirewallAway(patch, effect) };
}

/** A new group, service, policy, network or gateway does nothing by itself: the rules that use it answer for the traffic. */
export function undoing(differences: readonly Difference[], translation: Translation): ModelPatch {
  const isContainer = ({ before, after }: Difference): boolean =>
    !before && translation.partsOf(after).some((part) => !decides(part));
  const { removed, added } = translation.patchFor(differences.flatMap((one) => (isContainer(one) ? [] : one.undo)));
  const ownRules = differences.filter(isContainer).flatMap(({ after }) => translation.partsOf(after).filter(decides));
  return { removed: unique([...removed, ...ownRules]), added };
}

function decides({ part }: Part): boolean {
  return part === 'rule' || part === 'exclusion' || part === 'nat' || part === 'balancer';
}

function takesFirewallAway({ removed, added }: ModelPatch, effect: Effect): boolean {
  return removed.some((later) => {
    if (later.part === 'exclusion') return opens(effect);
    const isOnOnceUndone = (part: Part): boolean => part.part === 'firewall' && part.id === later.id && part.enabled;
    return later.part === 'firewall' && !later.enabled && added.some(isOnOnceUndone);
  });
}

export function opens({ flows }: Effect): boolean {
  return flows.some(({ effect }) => effect === 'opened');
}

/**
 * Two new rules can each allow the same flow, so that undoing either one shows nothing. This undoes them all together,
 * and returns the differences that turn out to do more than they do alone.
 */
export function jointEffects<D extends Difference>(
  alone: ReadonlyMap<D, TrafficEffect>,
  later: LaterEstate,
): Map<D, TrafficEffect> {
  const credited = new Map<D, TrafficEffect>();
  if (alone.size < 2) return credited;
  for (const [difference, joint] of candidatesForCredit(alone, later)) {
    const own = credited.get(difference) ?? alone.get(difference);
    if (own && addsTo(own, joint)) credited.set(difference, { ...own, ...joint, flows: withFlows(joint, own) });
  }
  return credited;
}

/** A joint flow goes to the difference in the rule that decides it, or else in the groups and services of that rule. */
function* candidatesForCredit<D extends Difference>(
  alone: ReadonlyMap<D, TrafficEffect>,
  later: LaterEstate,
): Generator<[D, Effect]> {
  const { firewall, search } = later;
  const together = [...alone.keys()];
  if (!firewall) {
    for (const difference of together) {
      const joint = search?.effectOf(difference, later, together);
      if (joint) yield [difference, joint];
    }
    return;
  }
  const touching = new Map<string, D[]>();
  const explained = new Set<string | undefined>();
  for (const [difference, { patch, flows }] of alone) {
    const ids = new Set([...patch.removed, ...patch.added].map((part) => part.id));
    for (const id of ids) append(touching, id, difference);
    for (const { rule } of flows) explained.add(rule);
  }
  const rules = new Map(firewall.engine.partsOf('rule').map((rule) => [rule.id, rule]));
  for (const [id, joint] of firewall.engine.jointEffectOf(undoing(together, firewall.translation))) {
    const rule = explained.has(id) ? undefined : rules.get(id);
    const named = stringsIn([rule?.sources, rule?.destinations, rule?.services, rule?.appliesTo]);
    for (const difference of touching.get(id) ?? named.flatMap((name) => touching.get(name) ?? [])) {
      yield [difference, joint];
    }
  }
}

function addsTo(own: Effect, joint: Effect): boolean {
  if (own.flows.length === 0) return joint.flows.length > 0 || joint.undecided;
  return ((opens(joint) || joint.undecided) && !opens(own)) || (joint.opensFromOutside && !own.opensFromOutside);
}

function withFlows(first: Effect, second: Effect): Effect['flows'] {
  return [...new Map([...first.flows, ...second.flows].map((flow) => [JSON.stringify(flow), flow])).values()];
}
