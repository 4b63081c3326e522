import { netEffectsOf } from '../difference/net.ts';
import type { TrafficEffect } from '../difference/traffic.ts';
import { refId } from '../estate/form.ts';
import type { Flow } from '../findings/schema.ts';
import { FirewallEngine } from '../firewall/engine.ts';
import { type JudgeContext, laterEstateOf } from '../judge/context.ts';
import type { PlannedChange } from '../state/plan-changes.ts';
import { listSome } from '../text.ts';
import { unboundedFields } from './bounds.ts';
import { type Ground, layOver, type Overlay, type PlannedDifference } from './overlay.ts';
import { instanceOf } from './resource.ts';

/** A target as the apply would leave it. */
export interface Outlook extends Overlay {
  after: JudgeContext;
  effects: Map<PlannedDifference, TrafficEffect>;
}

export function outlookOf(changes: readonly PlannedChange[], ground: Ground, before: JudgeContext): Outlook {
  const overlay = layOver(changes, ground);
  const differences = readAs('widest', overlay.differences, before);
  const after = contextAfter(differences, ground, before);

  const unbounded = new Map(
    differences.flatMap((difference) => {
      const fields = unboundedFields(difference, laterEstateOf(after), before.platform.planning);
      return fields.length > 0 ? [[difference.change, `Its ${listSome(fields)} is not known until the apply.`]] : [];
    }),
  );
  if (unbounded.size > 0) {
    const rest = outlookOf(
      changes.filter((change) => !unbounded.has(change)),
      ground,
      before,
    );
    return { ...rest, unjudged: new Map([...rest.unjudged, ...unbounded]) };
  }

  const effects = netEffectsOf(differences, laterEstateOf(after));
  const narrowest = readAs('narrowest', overlay.differences, before);
  if (narrowest.some((difference, index) => difference !== differences[index])) {
    const least = netEffectsOf(narrowest, laterEstateOf(contextAfter(narrowest, ground, before)));
    for (const [index, difference] of differences.entries()) {
      const effect = between(effects.get(difference), least.get(narrowest[index] as PlannedDifference));
      if (effect) effects.set(difference, effect);
    }
  }
  return { ...overlay, differences, after, effects };
}

/** Only the firewall model's parts that the plan reaches are made again, and state is not compared again. */
function contextAfter(
  differences: readonly PlannedDifference[],
  { state }: Ground,
  before: JudgeContext,
): JudgeContext {
  // What the plan says of an object outranks what only follows from another's change.
  const edits = [
    ...differences.flatMap(({ edits }) => edits.slice(1)),
    ...differences.flatMap(({ edits }) => edits.slice(0, 1)),
  ];
  const estate = before.estate.edited(edits);
  const [firewall, partialFirewall] = [before.firewall, before.partialFirewall].map((earlier) => {
    const translation = earlier?.translation.edited(estate, edits);
    return translation && { translation, engine: new FirewallEngine(translation.model, { internal: before.internal }) };
  });
  const owners = new Map(
    differences.map(({ before, after, change }) => [
      refId(after ?? before ?? { type: '', key: '' }),
      after ? [instanceOf(change, {}, state)] : [],
    ]),
  );
  const { drifts, ownersOf, hasDrifted } = before.comparison;
  const comparison: JudgeContext['comparison'] = {
    ...before.comparison,
    drifts: drifts.filter(({ undo }) => !undo.some(({ ref }) => owners.has(refId(ref)))),
    ownersOf: (object) => owners.get(refId(object)) ?? ownersOf(object),
    hasDrifted: (object) => !owners.has(refId(object)) && hasDrifted(object),
  };
  return { ...before, estate, firewall, partialFirewall, comparison };
}

/** On a platform that bounds unknown fields by itself, one of its two readings of them. */
function readAs(
  reading: 'widest' | 'narrowest',
  differences: readonly PlannedDifference[],
  { platform }: JudgeContext,
): PlannedDifference[] {
  return differences.map((difference) => {
    const form = difference.after?.unsettled?.length && platform.planning?.extremes?.(difference.after)?.[reading];
    if (!form || !difference.after) return difference;
    const after = { ...difference.after, form };
    return { ...difference, after, edits: [{ ref: after, object: after }, ...difference.edits.slice(1)] };
  });
}

/** What opens at the narrowest, or closes at the widest, is certain. The other two only may. */
function between(widest: TrafficEffect | undefined, narrowest: TrafficEffect | undefined): TrafficEffect | undefined {
  const flowsOf = (effect: Flow['effect'], sure?: TrafficEffect, possible?: TrafficEffect): Flow[] => {
    const [certain = [], others = []] = [sure, possible].map((one) =>
      one?.flows.filter((flow) => flow.effect === effect),
    );
    const known = new Set(certain.map((flow) => JSON.stringify(flow)));
    return [
      ...certain,
      ...others.flatMap((flow) => (known.has(JSON.stringify(flow)) ? [] : { ...flow, certain: false as const })),
    ];
  };
  const either = widest ?? narrowest;
  const flows = [...flowsOf('opened', narrowest, widest), ...flowsOf('closed', widest, narrowest)];
  return either && { ...either, flows, undecided: !!(widest?.undecided || narrowest?.undecided) };
}
