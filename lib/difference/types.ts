import type { Edit, Estate } from '../estate/estate.ts';
import type { LiveObject, Value } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { Effect } from '../firewall/effect.ts';

export interface Change {
  attribute: string;
  expected: Value;
  actual: Value;
  /** The row of the field table, unless a whole child came, went or moved. */
  field?: string;
}

/** How one object differs between an earlier estate and a later one. Who made it so is in `after.changedBy`. */
export interface Difference {
  type: ObjectType;
  /** Absent when the object is new. */
  before?: LiveObject;
  /** Absent when the object is gone. */
  after?: LiveObject;
  changes: readonly Change[];
  /** The edits that would take this difference out of the later estate. */
  undo: readonly Edit[];
}

export interface TrafficContext {
  /** The later estate. */
  estate: Estate;
  /** The address ranges that are not "outside". */
  internal: readonly string[];
}

export interface SearchedEffect extends Effect {
  /** What it does, in the platform's own words and to follow the object's name: "opens ingress and egress". */
  phrase?: string;
  /** A sentence that names what could make it wrong, such as a kind of rule that is not modelled. */
  caveat?: string;
}

/** A platform's own search for traffic, where its rules are not an ordered list. */
export interface TrafficSearch {
  /**
   * What one difference opened and closed, or nothing if it cannot bear on traffic. Given `together`, of which it is
   * one, it also answers for what it opens jointly with the others.
   */
  effectOf(
    difference: Difference,
    context: TrafficContext,
    together?: readonly Difference[],
  ): SearchedEffect | undefined;
}
