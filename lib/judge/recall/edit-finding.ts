import { cached } from '../../collections.ts';
import type { TrafficEffect } from '../../difference/traffic.ts';
import type { Difference } from '../../difference/types.ts';
import { type LiveObject, refId } from '../../estate/form.ts';
import { nounOf } from '../../estate/object-type.ts';
import { digestOf, findingId } from '../../findings/identity.ts';
import { noEffectText } from '../../firewall/describe.ts';
import type { Effect } from '../../firewall/engine.ts';
import type { ModelPatch, Part, Rule } from '../../firewall/model.ts';
import { canonical } from '../../json.ts';
import { type JudgeContext, statesOwning } from '../context.ts';
import type { Describer } from '../describer.ts';
import { estateChangeOf } from '../estate-change.ts';
import type { Draft } from '../finding.ts';
import { severityOfTraffic } from '../severity.ts';
import { HOW_TO_ACCEPT, type OwnFinding } from './memory.ts';

/** Traffic that is open only because the default allows it too counts, and so does a search that gave up. */
export function letsMoreThrough({ flows, undecided, takesFirewallAway }: Effect): boolean {
  return undecided || !!takesFirewallAway || flows.some(({ effect }) => effect === 'opened' || effect === 'allowed');
}

/** An edit has an id of its own, so that a waiver for the object does not hide it. Version 0.1 made such ids for deleted
 * denies alone, hence the words, which users' waivers depend on. */
export function editId(target: string, own: Pick<OwnFinding, 'id'>): string {
  return findingId(target, 'missing', undefined, 'hand-made deny', own.id);
}

export function draftEdit(
  difference: Difference,
  effect: TrafficEffect,
  own: OwnFinding,
  context: JudgeContext,
  describer: Describer,
): Draft {
  const { type, before, after } = difference;
  const { target, estate, removedBy, comparison } = context;
  const object = (after ?? before) as LiveObject;
  const [instance] = comparison.ownersOf(object);
  const { title, changes } = estateChangeOf(difference, effect, { target, estate, instance });
  const owner = instance ?? own;
  const involves = [...describer.references(object), ...effect.patch.removed.flatMap(({ origin }) => origin ?? [])];
  const about = {
    subject: object,
    about: object,
    involves,
    owner,
    states: [owner.state ?? [], statesOwning([object, object.parent ?? object, ...involves], context)].flat(),
    changes,
    changedBy: after ? after.changedBy : removedBy.get(refId(object)),
  };
  const isOwnRule = ({ origin }: Part): boolean => !!origin && refId(origin) === refId(object);
  const { removed, added } = effect.patch;
  const wasDeny = !object.builtIn && added.filter(isOwnRule).some(isDeny) && !removed.filter(isOwnRule).some(isDeny);
  if (wasDeny) return { ...about, ...lostDeny(target, own, object.name, effect, after !== undefined) };

  const noun = nounOf(type);
  const undo = after ? (before ? `put this ${noun} back as it was` : `delete this ${noun}`) : `make this ${noun} again`;
  return {
    ...about,
    id: editId(target, own),
    digest: digestOf([changes.filter(({ attribute }) => attribute !== 'order'), !!after, effect.opensFromOutside]),
    kind: after ? 'changed' : 'missing',
    severity: severityOfTraffic(effect),
    title: after ? title : title.replace(/ is deleted$/, ' was deleted'),
    detail: `This was not applied by Terraform, and no plan shows it. It is compared with the last run before the change.${effect.caveat ? ` ${effect.caveat}` : ''}`,
    flows: effect.flows,
    effect,
    fix: `Find out why this was done. To close the traffic again, ${undo}. To keep it from changing unseen, manage it in Terraform.\n\n${HOW_TO_ACCEPT}`,
  };
}

export function lostDeny(
  target: string,
  own: OwnFinding,
  name: string,
  effect: TrafficEffect,
  isThere: boolean,
): Omit<Draft, 'states'> {
  const severity = severityOfTraffic(effect);
  const isHarmless = severity === 'info';
  return {
    id: editId(target, own),
    digest: digestOf([isHarmless, effect.opensFromOutside]),
    kind: 'missing',
    severity,
    title: `Hand-made deny ${name} ${isThere ? 'no longer denies' : 'was deleted'}`,
    detail: isHarmless
      ? `That ${noEffectText(effect)}.`
      : 'Terraform never held this rule, so no plan shows that the block is gone.',
    flows: effect.flows,
    effect,
    fix: isHarmless
      ? 'There is nothing to do.'
      : `Find out whether the block is still needed: it may have been someone's incident response. If it is, declare it in Terraform.\n\n${HOW_TO_ACCEPT}`,
  };
}

const standingDenies = new WeakMap<JudgeContext, Set<string>>();

/** The denies that a patch brings back, less those that now stand under another id: they were only made again. */
export function deniesLostBy({ added }: ModelPatch, context: JudgeContext): Rule[] {
  const standing = (): Set<string> => new Set(context.firewall?.engine.partsOf('rule').filter(isDeny).map(matchOf));
  return added
    .filter(isDeny)
    .filter((rule) => !rule.role && !cached(standingDenies, context, standing).has(matchOf(rule)));
}

export function isDeny(part: Part): part is Rule {
  return part.part === 'rule' && part.action === 'deny' && part.enabled;
}

function matchOf({ firewall, direction, sources, destinations, services, appliesTo }: Rule): string {
  return canonical([firewall, direction, sources, destinations, services, appliesTo]);
}
