import type { TrafficEffect } from '../difference/traffic.ts';
import type { Difference } from '../difference/types.ts';
import type { Estate } from '../estate/estate.ts';
import type { LiveObject } from '../estate/form.ts';
import { isDerived, nounOf } from '../estate/object-type.ts';
import type { EstateChange } from '../findings/schema.ts';
import { noEffectText } from '../firewall/describe.ts';
import type { ResourceInstance } from '../state/types.ts';
import { capitalize } from '../text.ts';
import { shownChanges } from './sensitive.ts';
import { severityOfTraffic } from './severity.ts';
import { titleOf } from './title.ts';

interface Setting {
  target: string;
  /** The later estate. */
  estate: Estate;
  /** The resource that manages the object, if one does. */
  owner?: { state?: string; address?: string };
  /** The same, where its state is at hand to say which attributes are sensitive. */
  instance?: ResourceInstance;
}

/** Whether a person would call it a change. A VM that was switched off, or a rule that was renumbered, is none. */
export function isWorthTelling(difference: Difference, effect: TrafficEffect | undefined): boolean {
  const { type, before, after } = difference;
  if (effect?.flows.length) return true;
  return !type.internal && (!before || !after || configuredChanges(difference).length > 0);
}

/** The changes to what people configure, without the facts that the platform keeps by itself. */
export function configuredChanges({ type, changes }: Difference): Difference['changes'] {
  return changes.filter(({ field, attribute }) => !field || !isDerived(type, field, attribute));
}

/** One difference between two estates, as `diff` and `preview` show it. Its severity is that of its traffic. */
export function estateChangeOf(
  difference: Difference,
  effect: TrafficEffect | undefined,
  { target, estate, owner, instance }: Setting,
): EstateChange {
  const { type, before, after } = difference;
  const { id, name, parent } = (after ?? before) as LiveObject;
  const configured = configuredChanges(difference);
  const edit = { kind: 'changed' as const, type, live: after, expected: before, instance, undo: [] };
  const changes = shownChanges({ ...edit, changes: [...(configured.length > 0 ? configured : difference.changes)] });
  const holder = parent && estate.at(parent)?.name;
  const subject = `${capitalize(nounOf(type))} ${name}${holder && holder !== name ? ` in ${holder}` : ''}`;
  return {
    target,
    action: before && after ? 'update' : after ? 'create' : 'delete',
    object: { type: type.name, id, name },
    state: owner?.state,
    address: owner?.address,
    title:
      before && after ? titleOf({ ...edit, changes }, changes, estate) : `${subject} is ${after ? 'new' : 'deleted'}`,
    detail: effect && effect.flows.length === 0 ? withoutFlowsText(effect) : effect?.caveat,
    severity: effect ? severityOfTraffic(effect) : 'info',
    changes: changes.map(({ attribute, expected, actual }) => ({ attribute, expected, actual })),
    flows: effect?.flows ?? [],
    changedBy: after?.changedBy,
  };
}

function withoutFlowsText(effect: TrafficEffect): string {
  if (effect.undecided) return 'The search for its traffic ran out of budget. Review it by hand.';
  return effect.takesFirewallAway ? 'It takes a protection away.' : `It ${noEffectText(effect)}.`;
}
