import type { Estate } from '../estate/estate.ts';
import type { Form, LiveObject } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import type { Part } from '../firewall/model.ts';

/** Turns the objects of one type into parts of the firewall model. */
export interface Translator<F extends Form = Form> {
  type: ObjectType<F>;
  /**
   * Must be pure, and learn of other objects only through `estate`. Its reads are recorded, so that undoing a drift
   * translates again only the objects that looked at what changed. Prefer `get` and `find` to `all`.
   */
  toParts(object: LiveObject<F>, estate: Estate): Part | readonly Part[];
}

export function translator<F extends Form>(type: ObjectType<F>, toParts: Translator<F>['toParts']): Translator {
  return { type, toParts };
}
