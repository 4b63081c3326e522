import type { Change, Difference, SearchedEffect } from '../difference/types.ts';
import type { Edit, Estate } from '../estate/estate.ts';
import type { ChangedBy, Form, LiveObject, ObjectRef } from '../estate/form.ts';
import { defineObjectType, type FieldTable, type FormOfTable, type ObjectType } from '../estate/object-type.ts';
import type { Flow } from '../findings/schema.ts';
import type { Severity } from '../findings/severity.ts';
import type { ResourceInstance } from '../state/types.ts';

/** What state says one live object should be. */
export interface Claim {
  type: AssessedType;
  /** The live object's key. When none has it, the object is missing. */
  key: string;
  /** Shown when it is missing. */
  name: string;
  /** The platform's id, shown when it is missing. Default: the key. */
  id?: string;
  /** The fields to compare, from `expectedForm`. */
  form: Partial<Form>;
  parent?: ObjectRef;
  /** Its place among its parent's children if it had to be put back. Default: where it is, or last. */
  position?: number;
  children?: readonly ChildClaims[];
  /** Differences that the platform found while it read, in values that no form may keep. */
  changes?: readonly Change[];
}

/** Children that a resource holds inline, such as the rules of a policy. Their drift is drift of the resource. */
export interface ChildClaims {
  /** Terraform's name for the list: changes read `rule[2].action`. */
  attribute: string;
  type: AssessedType;
  /** Paired with live children by key, then by name, and namesakes by content and order. */
  claims: readonly Claim[];
  /** Whether the order of `claims` is compared with the order of the live children's `position`. */
  ordered: boolean;
  /** Which other live children the resource would remove. Those are changes; the rest may be unmanaged. */
  owns(child: LiveObject): boolean;
}

export interface ClaimContext {
  estate: Estate;
  /** The target's current managed instances of one Terraform type, across all its states. */
  instancesOf(type: string): readonly ResourceInstance[];
  dataSourcesOf(type: string): readonly ResourceInstance[];
}

/** How one Terraform resource type maps to live objects. */
export interface ResourceType {
  /** Terraform's name for it, then any other names with the same attributes. */
  names: readonly [string, ...string[]];
  /** The type of the object that it manages. */
  object: ObjectType;
  /** No claims: this instance is of a kind that driftwall does not compare. A throw makes it a problem. */
  claim(instance: ResourceInstance, context: ClaimContext): Claim | readonly Claim[];
  /** Where to look for one that a plan creates, if its name is not enough. `undefined`: it cannot be looked for. */
  whereToFind?(place: Readonly<Record<string, string>>, estate: Estate): Whereabouts | undefined;
  /** The usual reason why an apply fails to make one, for a planned resource that no state holds. */
  creationTrap?: string;
  /** The id with which the provider imports this object as this type, if it can. */
  importId?(object: LiveObject, estate: Estate): string | undefined;
}

/** Tells only whether a resource is gone or was edited, for Terraform types that no `ResourceType` names. */
export type LightCheck = Pick<ResourceType, 'object' | 'claim'>;

/** What comparing needs of a platform. */
export interface Comparable {
  objectTypes: readonly AssessedType[];
  resourceTypes: readonly ResourceType[];
  lightCheck?: LightCheck;
  /** Objects that a data source, or a resource of an unchecked type, keeps from counting as unmanaged. */
  mentionedBy?(instance: ResourceInstance, estate: Estate): readonly ObjectRef[];
}

export interface Whereabouts {
  type: ObjectType;
  /** Whether an object of the planned name lies where the plan puts it. */
  includes(namesake: LiveObject): boolean;
}

/** One difference between state and the platform, before it is judged. */
export interface Drift {
  kind: 'missing' | 'changed' | 'unmanaged';
  type: AssessedType;
  /** Absent when the object is gone. */
  live?: LiveObject;
  /** The object as state would have it. Absent when state would not have it at all. */
  expected?: LiveObject;
  /** The resource that has drifted. Absent when the object is unmanaged. */
  instance?: ResourceInstance;
  /** Tells apart several drifts of one resource. It lasts when ids are reissued. */
  child?: string;
  changes: Change[];
  /** What would put the estate back. */
  undo: Edit[];
  /** The missing object whose loss explains this drift. */
  cause?: Drift;
}

export interface AssessmentContext {
  estate: Estate;
  /** The address ranges that are not "outside". */
  internal: readonly string[];
  /** All of the target's drift, since two changes can hide each other's effect. */
  comparison: { drifts: readonly Drift[] };
  /** What the drift does to traffic, if it can bear on any. */
  effect?: SearchedEffect;
}

/** A platform's own judgement of a drift. What it leaves out is worked out from the field table and the firewall. */
export interface Assessment {
  /** Reports the drift as a policy finding of this check: it has an undo, yet no resource has drifted. */
  check?: string;
  /** Replaces the severity from the field table. Opened traffic can still raise it. */
  severity?: Severity;
  title?: string;
  detail?: string;
  /** Replaces the usual advice, for when applying again will not cure the drift. */
  fix?: string;
  /** The objects that the drift's own merely stands for. They are what `fix` goes on to offer for import. */
  standsFor?: readonly LiveObject[];
  /** The objects that version 0.1 reported in its place. A baseline of all of them holds for this one. */
  formerly?(): LiveObject[];
  /** Only replacing the resource will mend it, so the fix offers `-replace`. */
  replace?: boolean;
  /** Replaces the object's last writer. `null` when the platform keeps no record of such a change. */
  changedBy?: ChangedBy | null;
  /** Shown when undoing the drift itself opens and closes nothing. */
  flows?: Flow[];
  /** The effects of the flows that the first release showed, which never said that they came from outside. */
  formerEffects?: Flow['effect'][];
}

/** An object type with its platform's own judgement of a drift. */
export interface AssessedType<F extends Form = Form> extends ObjectType<F> {
  assess?(drift: Drift, context: AssessmentContext): Assessment | undefined;
}

export function defineAssessedType<T extends FieldTable>(
  definition: Omit<AssessedType, 'fields' | 'blank'> & { fields: T },
): AssessedType<FormOfTable<T>> {
  return defineObjectType(definition);
}

/** A drift is the difference between the platform as state would have it, and as it is. */
export function differenceOf({ type, expected, live, changes, undo }: Drift): Difference {
  return { type, before: expected, after: live, changes, undo };
}

/** The live object, or the one that state expects where it is missing. */
export function subjectOf({ live, expected }: Drift): LiveObject {
  return (live ?? expected) as LiveObject;
}
