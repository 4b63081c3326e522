import type { Change } from '../../difference/types.ts';
import type { Assessment, AssessmentContext, Drift } from '../../drift/types.ts';
import { nounOf } from '../../estate/object-type.ts';
import { codeParagraph, planCommand, shellWord } from '../../findings/quote.ts';
import { stringsIn } from '../../json.ts';
import { capitalize, listSome } from '../../text.ts';
import { nameIn } from './claims.ts';

/** vCenter's events for a reconfiguration do not cover these, so the last one would blame the wrong person. */
const WITHOUT_EVENTS = ['tags', 'custom_attributes'];

export const PASS_MOID =
  'The id of a vsphere_datacenter resource is its name. Pass its moid instead, as in vsphere_datacenter.NAME.moid.';

export const DATACENTER_TRAP = `If the apply could not find the datacenter, its datacenter_id holds a name where a managed object id belongs. ${PASS_MOID}`;

export function isDatacenterId(text = ''): boolean {
  return /^(?:datacenter-\d+|ha-datacenter)$/.test(text);
}

/** What can be said of a change to any entity. Findings hold ids, as state does, so this adds the names. */
export function assessEntity(drift: Drift, context: AssessmentContext): Assessment {
  if (drift.kind !== 'changed') return {};
  const misnamed = drift.changes.find((change) => isNameForId(change, drift, context));
  if (misnamed) return nameForId(misnamed, drift);
  return {
    detail: drift.changes.flatMap((change) => inNames(change, drift, context)).join(' '),
    changedBy: drift.changes.every(({ field = '' }) => WITHOUT_EVENTS.includes(field)) ? null : undefined,
  };
}

/** For the types whose absence stops the provider's refresh, and with it the whole plan. */
export function assessPlanStopper(drift: Drift, context: AssessmentContext): Assessment {
  if (drift.kind !== 'missing' || !drift.instance) return assessEntity(drift, context);
  const { address } = drift.instance;
  const fix = [
    'Every plan of this state now stops with an error, so first take the resource out of it:',
    codeParagraph(`terraform state rm ${shellWord(address)}`),
    'If it was deleted on purpose, take it out of the configuration too. To make it again, plan and apply:',
    planCommand(address),
  ];
  return { fix: fix.join('\n\n') };
}

function isNameForId(
  { field = '', expected, actual }: Change,
  { type }: Drift,
  { estate }: AssessmentContext,
): boolean {
  const targets = type.fields[field]?.refersTo;
  if (!targets || typeof expected !== 'string' || !expected) return false;
  return field === 'datacenter_id' ? !isDatacenterId(expected) : nameIn(estate, targets, actual) === expected;
}

function nameForId({ attribute, field, expected, actual }: Change, { type, live }: Drift): Assessment {
  return {
    title: `${capitalize(nounOf(type))} ${live?.name}: ${attribute} holds a name, not a managed object id`,
    detail: `State holds the name ${expected} in ${attribute}, where a managed object id (${actual}) belongs. vCenter answers a name as if the object had been deleted.`,
    fix: field === 'datacenter_id' ? PASS_MOID : `Set ${attribute} to the object's id, not its name.`,
    changedBy: null,
  };
}

function inNames(
  { attribute, field = '', expected, actual }: Change,
  { type }: Drift,
  { estate }: AssessmentContext,
): string[] {
  const targets = type.fields[field]?.refersTo;
  if (!targets) return [];
  const only = (these: unknown, notThose: unknown): string => {
    const others = new Set(stringsIn(notThose));
    return listSome(stringsIn(these).flatMap((key) => (key && !others.has(key) ? nameIn(estate, targets, key) : [])));
  };
  const [lost, gained] = [only(expected, actual), only(actual, expected)];
  if (lost && gained) return [`${attribute} now has ${gained} in place of ${lost}.`];
  return lost || gained ? [`${attribute} ${lost ? `lost ${lost}` : `gained ${gained}`}.`] : [];
}
