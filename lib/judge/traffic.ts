import { append } from '../collections.ts';
import type { Drift } from '../drift/types.ts';
import { stringsIn } from '../estate/form.ts';
import type { Effect, FirewallEngine } from '../firewall/engine.ts';
import type { ModelPatch, Part } from '../firewall/model.ts';
import type { Translation } from '../platforms/translation.ts';

export interface LiveFirewall {
  translation: Translation;
  engine: FirewallEngine;
}

/** What a drift does to traffic. */
export interface Traffic extends Effect {
  patch: ModelPatch;
  takesFirewallAway: boolean;
}

/** Nothing when the drift leaves the firewall as it is. */
export function trafficOf(drift: Drift, firewall: LiveFirewall): Traffic | undefined {
  if (drift.cause) return undefined;
  const patch = undoing([drift], firewall.translation);
  if (patch.removed.length + patch.added.length === 0) return undefined;
  const effect = firewall.engine.effectOf(patch);
  return { ...effect, patch, takesFirewallAway: takesFirewallAway(patch, effect) };
}

/** An unmanaged group, service or policy does nothing by itself: the rules that use it answer for the traffic. */
export function undoing(drifts: readonly Drift[], translation: Translation): ModelPatch {
  const isContainer = ({ kind, live }: Drift): boolean =>
    kind === 'unmanaged' && translation.partsOf(live).some((part) => !decides(part));
  const { removed, added } = translation.patchFor(drifts.flatMap((drift) => (isContainer(drift) ? [] : drift.undo)));
  const ownRules = drifts.filter(isContainer).flatMap(({ live }) => translation.partsOf(live).filter(decides));
  return { removed: [...new Set([...removed, ...ownRules])], added };
}

function decides({ part }: Part): boolean {
  return part === 'rule' || part === 'exclusion';
}

function takesFirewallAway({ removed, added }: ModelPatch, effect: Effect): boolean {
  return removed.some((live) => {
    if (live.part === 'exclusion') return opens(effect);
    const isOnOnceUndone = (part: Part): boolean => part.part === 'firewall' && part.id === live.id && part.enabled;
    return live.part === 'firewall' && !live.enabled && added.some(isOnOnceUndone);
  });
}

function opens({ flows }: Effect): boolean {
  return flows.some(({ effect }) => effect === 'opened');
}

/**
 * Two changes can each open the same flow, so that undoing either alone shows nothing. This undoes them together, and
 * gives what that adds to the drift whose rule decides, or else to those whose groups and services that rule names.
 */
export function creditJointTraffic(traffic: ReadonlyMap<Drift, Traffic>, firewall: LiveFirewall): Map<Drift, Traffic> {
  const credited = new Map<Drift, Traffic>();
  if (traffic.size < 2) return credited;
  const touching = new Map<string, Drift[]>();
  const explained = new Set<string | undefined>();
  for (const [drift, { patch, flows }] of traffic) {
    for (const id of new Set([...patch.removed, ...patch.added].map((part) => part.id))) append(touching, id, drift);
    for (const { rule } of flows) explained.add(rule);
  }
  const rules = new Map(firewall.translation.model.flatMap((part) => (part.part === 'rule' ? [[part.id, part]] : [])));

  for (const [id, joint] of firewall.engine.jointEffectOf(undoing([...traffic.keys()], firewall.translation))) {
    const rule = explained.has(id) ? undefined : rules.get(id);
    const named = stringsIn([rule?.sources, rule?.destinations, rule?.services, rule?.appliesTo]);
    for (const drift of touching.get(id) ?? named.flatMap((name) => touching.get(name) ?? [])) {
      const own = credited.get(drift) ?? traffic.get(drift);
      if (own && addsTo(own, joint)) credited.set(drift, { ...own, ...joint, flows: withFlows(joint, own) });
    }
  }
  return credited;
}

function addsTo(own: Effect, joint: Effect): boolean {
  if (own.flows.length === 0) return joint.flows.length > 0 || joint.undecided;
  return (opens(joint) && !opens(own)) || (joint.opensFromOutside && !own.opensFromOutside);
}

function withFlows(first: Effect, second: Effect): Effect['flows'] {
  return [...new Map([...first.flows, ...second.flows].map((flow) => [JSON.stringify(flow), flow])).values()];
}
