import { cached, groupBy, unique } from '../../../collections.ts';
import type { Difference, SearchedEffect, TrafficContext } from '../../../difference/types.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { Flow } from '../../../findings/schema.ts';
import { namespaceNamed, namespaceOf, policiesTellingApart } from '../lookups.ts';
import { hasChanged, type Labels, NAME_LABEL } from '../types/metadata.ts';
import { namespace as namespaceType } from '../types/namespace.ts';
import type { Policy } from '../types/network-policy.ts';
import { outside } from './dimensions.ts';
import { packetAt } from './flows.ts';
import { allowsAll, gapIn } from './gaps.ts';
import { findOpening, type Side } from './openings.ts';
import { caveatFor } from './plugin-effects.ts';
import type { Box } from './search.ts';
import { DIRECTIONS, type Direction, isolatesEveryPod, viewOf, withLabels, withPolicy } from './view.ts';

/** One way in which a namespace's traffic has changed. */
interface Shift {
  direction: Direction;
  /** Absent when the search ran out of budget. */
  flow?: Flow;
  isFromOutside?: boolean;
}

/** With `together`, the comparison is with all of those undone, since two changes can each open the same flow. */
export function effectOfPolicy(
  difference: Difference,
  context: TrafficContext,
  together?: readonly Difference[],
): SearchedEffect | undefined {
  const [before, after] = [difference.before, difference.after] as (Policy | undefined)[];
  if (before && after && !hasChanged(difference, 'pod_selector', 'policy_types', ...DIRECTIONS)) return undefined;
  const { estate } = context;
  const policy = (after ?? before) as Policy;
  const namespace = namespaceOf(policy);
  // The pods went with the namespace. No cluster is without any, so an empty list is one that could not be read.
  if (!after && !namespaceNamed(estate, namespace) && estate.all(namespaceType).length > 0) return undefined;

  const view = viewOf(estate, namespace);
  const earlier = together ? viewOf(without(together, estate), namespace) : withPolicy(view, policy.key, before);
  const undone = { view: earlier, suspects: before ? [before] : [] };
  const shifts = shiftsBetween(undone, { view, suspects: after ? [after] : [] }, context);
  return effectOfShifts(shifts, lostDenials(difference, estate), caveatFor(estate, [namespace]));
}

/** A namespace's labels decide which policies, anywhere in the cluster, take its pods as peers. */
export function effectOfNamespace(
  difference: Difference,
  context: TrafficContext,
  together?: readonly Difference[],
): SearchedEffect | undefined {
  const { estate } = context;
  const { name, before, now } = labelsAround(difference);
  const earlier = together ? without(together, estate) : estate;
  // A policy that has changed too answers for its own traffic.
  const policies = policiesTellingApart(estate, before, now).filter((policy) => earlier.at(policy) === policy);
  if (policies.length === 0) return undefined;
  const shifts = [...groupBy(policies, namespaceOf)].flatMap(([namespace, suspects]) => {
    const side = (within: Estate, labels: Labels): Side => ({
      view: withLabels(viewOf(within, namespace), suspects, name, labels),
      suspects,
    });
    return shiftsBetween(side(earlier, before), side(estate, now), context);
  });
  return effectOfShifts(shifts, [], caveatFor(estate, [name, ...policies.map(namespaceOf)]));
}

/**
 * A namespace that is not there counts as one that has only its name. A policy that admits `name=monitoring` was
 * written for that namespace, so making it opens no more than starting a pod does. Making one with `trusted=yes` does.
 */
export function labelsAround({ before, after }: Difference): { name: string; before: Labels; now: Labels } {
  const { key: name, form } = (after ?? before) as NonNullable<typeof after>;
  const onlyItsName = Object.fromEntries(Object.entries(form.labels as Labels).filter(([, value]) => value === name));
  const labelsOf = (version: typeof after): Labels => ({
    ...((version?.form.labels as Labels | undefined) ?? onlyItsName),
    [NAME_LABEL]: name,
  });
  return { name, before: labelsOf(before), now: labelsOf(after) };
}

const earlierEstates = new WeakMap<readonly Difference[], WeakMap<Estate, Estate>>();

function without(differences: readonly Difference[], estate: Estate): Estate {
  const byLater = cached(earlierEstates, differences, () => new WeakMap());
  return cached(byLater, estate, () => estate.edited(differences.flatMap(({ undo }) => undo)));
}

function shiftsBetween(undone: Side, now: Side, { estate, internal }: TrafficContext): Shift[] {
  const [suspect, ...others] = now.suspects.length > 0 ? now.suspects : undone.suspects;
  const rule = others.length === 0 ? { rule: suspect?.key, ruleName: suspect?.name } : {};

  return DIRECTIONS.flatMap((direction) => {
    let isUndecided = false;
    const find = (effect: Flow['effect'], from: Side, to: Side, scope: Box = []): Shift | undefined => {
      const point = findOpening(from, to, direction, scope);
      isUndecided ||= point === 'undecided';
      if (typeof point !== 'object') return undefined;
      const flow = { effect, ...packetAt(point, now.view.namespace, direction, estate), ...rule };
      return { direction, flow, isFromOutside: scope.length > 0 };
    };
    const anyOpening = find('opened', undone, now);
    const fromOutside =
      anyOpening && direction === 'ingress' ? find('opened', undone, now, [outside(internal)]) : undefined;
    const found = [fromOutside ?? anyOpening ?? [], find('closed', now, undone) ?? []].flat();
    return isUndecided ? [...found, { direction }] : found;
  });
}

/** Losing the default deny takes a protection away, even while another policy lets the same traffic in. */
export function lostDenials(difference: Difference, estate: Estate): Direction[] {
  const [before, after] = [difference.before, difference.after] as (Policy | undefined)[];
  if (!before) return [];
  const view = viewOf(estate, namespaceOf(before));
  return DIRECTIONS.filter(
    (direction) =>
      isolatesEveryPod(before, direction) &&
      !(after && isolatesEveryPod(after, direction)) &&
      !allowsAll(before, view, direction) &&
      gapIn(view, direction)?.allowAll.length,
  );
}

const MOST_FLOWS = 6;

function effectOfShifts(shifts: readonly Shift[], lost: readonly Direction[], caveat?: string): SearchedEffect {
  const [opened = [], closed = []] = ['opened', 'closed'].map((effect) =>
    shifts.filter(({ flow }) => flow?.effect === effect),
  );
  const opens = [...opened.map(({ direction }) => direction), ...lost];
  const directions = unique(opens.length > 0 ? opens : closed.map(({ direction }) => direction));
  const spelled = DIRECTIONS.filter((direction) => directions.includes(direction)).join(' and ');
  const verb = opens.length > 0 ? 'open' : 'close';
  return {
    flows: [...opened, ...closed].flatMap(({ flow }) => flow ?? []).slice(0, MOST_FLOWS),
    opensFromOutside: opened.some(({ isFromOutside }) => isFromOutside),
    undecided: shifts.some(({ flow }) => !flow),
    takesFirewallAway: lost.includes('ingress'),
    phrase: spelled ? `${caveat ? `may ${verb}` : `${verb}s`} ${spelled}` : undefined,
    caveat,
  };
}
