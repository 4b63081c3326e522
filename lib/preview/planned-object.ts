import type { Change } from '../difference/types.ts';
import type { LiveObject, Value } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { PlannedClaim } from './claims.ts';

export interface PlannedObject extends LiveObject {
  /** Those of its `unknown` fields that the configuration sets, and that may therefore hold anything. */
  unsettled?: readonly string[];
}

/** What a change does to one object. */
export interface Step {
  type: ObjectType;
  before?: LiveObject;
  after?: PlannedObject;
  /** For an inline child that changes its place in the list. */
  move?: Change;
  /** It goes with what holds it, and the resource never declared it. */
  isCollateral?: boolean;
}

/** The object that a claim describes. `base` is what is there already, and keeps all that the claim leaves out. */
export function plannedObject(claim: PlannedClaim, base: LiveObject | undefined): PlannedObject {
  const { type, key, id = key, name, parent, doubts } = claim;
  const form: Record<string, Value> = { ...(base?.form ?? type.blank) };
  for (const [field, value] of Object.entries(claim.form)) if (value !== undefined) form[field] = value;

  const unknown: string[] = [];
  const unsettled: string[] = [];
  for (const [field, { cause, value }] of doubts) {
    if (cause === 'unchanged' && base?.key === key) continue;
    unknown.push(field);
    if (cause !== 'chosen') unsettled.push(field);
    if (value !== undefined) form[field] = value;
  }
  return {
    ...(base ?? { type: type.name, key, id, parent }),
    name,
    form,
    changedBy: undefined,
    ...(unknown.length > 0 && { unknown, unsettled }),
  };
}
