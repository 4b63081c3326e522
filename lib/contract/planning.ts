import type { Edit, Estate } from '../estate/estate.ts';
import type { Form, LiveObject } from '../estate/form.ts';
import type { Attributes } from '../estate/object-type.ts';

/** One resource on both sides of a plan. A value that is not known is a word of `HOLES`. */
export interface PlannedResource {
  type: string;
  /** Absent when it is new. */
  before?: Attributes;
  /** Absent when it is destroyed. */
  after?: Attributes;
}

/**
 * What an unknown field leaves open in the firewall model.
 * - `ids`: it lists groups or services, and the model lets an id that it lacks match anything.
 * - `match`: whether the rule matches at all. `action`, `sources` and the rest: that side of the rule.
 * - `nothing`: no packet's fate rests on it.
 */
export type Leeway = 'ids' | 'nothing' | 'match' | 'action' | 'direction' | 'sources' | 'destinations' | 'services';

/** What only a platform knows of an apply. A preview works out the rest from the platform's claims and field tables. */
export interface Planning {
  /**
   * The attributes by which a new resource will be known, such as its path. `id` stands in where the platform will
   * choose one. Default: that `id`.
   */
  identify?(type: string, after: Attributes, id: string): Attributes;
  /**
   * For a type that other resources name: its attributes with a harmless one altered. A second plan starts from these,
   * so that it knows the object's identity, and data sources that wait for the object still wait.
   */
  pending?(type: string, after: Attributes): Attributes | undefined;
  /**
   * The attributes that will hold once the change is applied. Default: `after`. A resource that only adopted its
   * object leaves it there when destroyed, so it gives attributes then too.
   */
  applied?(resource: PlannedResource, estate: Estate): Attributes | undefined;
  /** Corrects a resource's own object in what its claim does not say, such as its position. */
  settle?(object: LiveObject, resource: PlannedResource, estate: Estate): LiveObject;
  /** What else changes with an object. Above all, what the manager said of its old members no longer holds. */
  follows?(before: LiveObject | undefined, after: LiveObject | undefined, estate: Estate): Edit[];
  /** The order of inline rules, lowest first, where it may not be that of their list. Equal ranks have no order. */
  ranks?(blocks: readonly Attributes[]): number[];
  /** By field. One that is left out, and is no label, may make its rule, group or service match anything. */
  leeway?: Readonly<Record<string, Leeway>>;
  /** Where there is no firewall model: the most and the least that an object with unknown fields may let through. */
  extremes?(object: LiveObject): { widest: Form; narrowest: Form } | undefined;
  /** Whether a resource that could not be judged might open or close traffic. Default: no. */
  mayDecideTraffic?(resource: PlannedResource): boolean;
  /** A protection that destroying this type takes away, which no field table shows: "switches the firewall off". */
  lossOnDestroy?(resource: PlannedResource): string | undefined;
  /** Where the platform is read only as far as state leads: the attributes that lead to what a change names. */
  leads?(resource: PlannedResource): Attributes | undefined;
  /** Attributes that these hooks, or a claim, read only once they have the live estate. `--invoke` sends them too. */
  alsoReads?: readonly string[];
}
