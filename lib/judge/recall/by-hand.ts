import { isDeepStrictEqual } from 'node:util';
import type { Target } from '../../config/schema.ts';
import type { Change, Difference } from '../../difference/types.ts';
import { foreignScopeTest } from '../../drift/foreign-tags.ts';
import { type LiveObject, refId, type Value } from '../../estate/form.ts';
import { isDerived, type ObjectType } from '../../estate/object-type.ts';
import { matchesGlob } from '../../glob.ts';
import type { JudgeContext } from '../context.ts';
import type { RecordedEstate, SinceLastRun } from './estate-record.ts';

/** Tells a change by hand from one that Terraform applied, or that the platform or another system made by itself. */
export class ByHand {
  readonly #context: JudgeContext;
  readonly #recorded: RecordedEstate;
  readonly #since: SinceLastRun;
  readonly #creators: readonly string[];
  readonly #isForeignScope: (scope: string) => boolean;

  constructor(context: JudgeContext, { managedElsewhere }: Target, recorded: RecordedEstate, since: SinceLastRun) {
    this.#context = context;
    this.#recorded = recorded;
    this.#since = since;
    this.#creators = managedElsewhere?.creators ?? [];
    this.#isForeignScope = foreignScopeTest(managedElsewhere?.tagScopes ?? []);
  }

  /** As much of a difference as a person made. */
  partOf(difference: Difference): Difference | undefined {
    const { type, before, after } = difference;
    if (type.internal) return undefined;
    if (!after) return before && this.#wasDeleted(type, before) ? difference : undefined;
    if (this.#isByItsOwnSystem(after)) return undefined;
    if (this.#recorded.writerOf(after)) return before && this.#beyondState(difference, before, after);
    const isByHand = before ? this.#wasEdited(difference, before, after) : this.#wasMade(type, after);
    return isByHand ? difference : undefined;
  }

  #isByItsOwnSystem({ isManagedElsewhere, createdBy, changedBy }: LiveObject): boolean {
    if (!isManagedElsewhere) return false;
    const editor = changedBy?.user;
    return !editor || editor === createdBy || this.#creators.some((glob) => matchesGlob(glob, editor));
  }

  #wasMade(type: ObjectType, object: LiveObject): boolean {
    const { comparison, hasAllStates } = this.#context;
    // It was slipped into a resource's own list. Any other may belong to a state that could not be read.
    if (comparison.hasDrifted(object)) return true;
    return hasAllStates && !object.builtIn && !comesAndGoes(type);
  }

  #wasDeleted(type: ObjectType, object: LiveObject): boolean {
    if (object.isManagedElsewhere || comesAndGoes(type)) return false;
    // If Terraform had destroyed it, no state would hold it any more.
    return !this.#wasManaged(object) || this.#context.comparison.ownersOf(object).length > 0;
  }

  #wasEdited({ type, changes }: Difference, before: LiveObject, after: LiveObject): boolean {
    // It has left state. Destroying a VM's tags, or a built-in rule's resource, changes the object and leaves it there.
    if (this.#wasManaged(before) && (!this.#context.hasAllStates || type.inventory || after.builtIn)) return false;
    return before.name !== after.name || changes.some((change) => this.#isConfigured(type, change));
  }

  /** Terraform and a person may both change one object in a day. What state now asks for is Terraform's part. */
  #beyondState(difference: Difference, before: LiveObject, after: LiveObject): Difference | undefined {
    const { type, changes, undo } = difference;
    const { comparison } = this.#context;
    const wasApplied = this.#since.wasApplied(after);
    const claim = comparison.claimOn(after);
    if (!claim && wasApplied) return undefined;
    // An apply that left the number in state as it was has changed something else.
    const number = claim?.isMain ? this.#recorded.writerOf(after)?.attributes.sequence_number : undefined;
    const wasPlaced = wasApplied && (number === undefined || Number(number) !== before.form.sequence_number);

    const isApplied = ({ field }: Change): boolean => {
      if (!field || field === 'sequence_number') return wasPlaced;
      return !!claim && isDeepStrictEqual(claim.form[field], after.form[field]);
    };
    const own = changes.filter((change) => !isApplied(change));
    // A VM's name can put it in a group, and the resource that tags the VM does not name it.
    const isRenamed = type.inventory && before.name !== after.name;
    if (!isRenamed && !own.some((change) => this.#isConfigured(type, change))) return undefined;

    const applied = changes.filter(isApplied).flatMap(({ field }) => (field ? [[field, after.form[field]]] : []));
    const object = {
      ...before,
      position: wasPlaced ? after.position : undo[0]?.object?.position,
      form: { ...before.form, ...Object.fromEntries(applied) },
    };
    return { type, before: object, after, changes: own, undo: [{ ref: after, object }] };
  }

  /** A move, or a change to something that people set: not a fact that the platform keeps, or another system's tag. */
  #isConfigured(type: ObjectType, { field, attribute, expected, actual }: Change): boolean {
    if (!field) return true;
    if (isDerived(type, field, attribute)) return false;
    const scopeOf = type.fields[field]?.tagScope;
    const ownTags = (value: Value): Value =>
      scopeOf && Array.isArray(value)
        ? value.filter((tag) => !this.#isForeignScope(scopeOf(tag, this.#context.estate)))
        : value;
    return !isDeepStrictEqual(ownTags(expected), ownTags(actual));
  }

  #wasManaged(object: LiveObject): boolean {
    return !!this.#since.entries.get(refId(object))?.owner;
  }
}

/** As VMs do, which is nobody's edit of the firewall. */
function comesAndGoes({ inventory, isMadeByPeople }: ObjectType): boolean {
  return !!inventory && !isMadeByPeople;
}
