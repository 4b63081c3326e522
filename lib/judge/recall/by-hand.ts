import type { Target } from '../../config/schema.ts';
import type { Change, Difference } from '../../difference/types.ts';
import { foreignScopeTest } from '../../drift/foreign-tags.ts';
import type { LiveObject, Value } from '../../estate/form.ts';
import { isDerived } from '../../estate/object-type.ts';
import { matchesGlob } from '../../glob.ts';
import { canonical } from '../../json.ts';
import type { JudgeContext } from '../context.ts';
import { declarers } from '../ownership.ts';
import type { RecordEntry } from './estate-record.ts';

/** Tells a change by hand from one that Terraform applied, or that the platform or another system made by itself. */
export function byHandIn(
  context: JudgeContext,
  { managedElsewhere: { creators = [], tagScopes = [] } = {} }: Target,
): (difference: Difference, earlier: RecordEntry | undefined) => boolean {
  const { comparison, estate, hasAllStates } = context;
  const isForeign = foreignScopeTest(tagScopes);
  const declarerOf = declarers(context);

  const isByItsOwnSystem = ({ isManagedElsewhere, createdBy, changedBy }: LiveObject): boolean =>
    !!isManagedElsewhere &&
    (!changedBy || changedBy.user === createdBy || creators.some((glob) => matchesGlob(glob, changedBy.user)));

  /** State says nothing of this field, or still has the value from before. */
  const isBeyondState = (object: LiveObject, change: Change, difference: Difference): boolean => {
    const { field, expected } = change;
    const claim = comparison.claimOn(object);
    if (!field || (claim && field in claim.form)) return false;
    if (difference.type.fields[field]?.compare !== 'never') return isEdit(change, difference);
    const recorded = claim?.isMain ? declarerOf(object)?.attributes[field] : undefined;
    return recorded !== undefined && `${recorded}` === `${expected}`;
  };

  const isEdit = ({ field, expected, actual }: Change, { type }: Difference): boolean => {
    const scopeOf = type.fields[field ?? '']?.tagScope;
    const ownTags = (value: Value): string =>
      canonical(scopeOf && Array.isArray(value) ? value.filter((tag) => !isForeign(scopeOf(tag, estate))) : value);
    return !field || (!isDerived(type, field) && ownTags(expected) !== ownTags(actual));
  };

  return (difference, earlier) => {
    const { type, before, after, changes } = difference;
    const object = (after ?? before) as LiveObject;
    if (type.internal) return false;
    if (after ? isByItsOwnSystem(after) : object.isManagedElsewhere) return false;
    if (after && comparison.hasDrifted(after)) return true;
    if (after && declarerOf(after)) return changes.some((change) => isBeyondState(after, change, difference));
    // Workloads come and go.
    if (type.inventory && !type.isMadeByPeople && !(before && after)) return false;
    if (!before) return hasAllStates && !object.builtIn;
    if (earlier?.owner) {
      // It is missing, or was destroyed, or has left state. Destroying leaves a VM or a built-in object in place.
      if (!after) return comparison.ownersOf(before).length > 0;
      if (!hasAllStates || type.inventory || after.builtIn) return false;
    }
    return !after || before.name !== after.name || changes.some((change) => isEdit(change, difference));
  };
}
