import { stringsIn } from '../json.ts';
import type { Estate } from './estate.ts';
import type { LiveObject } from './form.ts';
import type { ObjectType } from './object-type.ts';

/** The live objects that an object's fields name. */
export function referencesOf(object: LiveObject, type: Pick<ObjectType, 'fields'>, estate: Estate): LiveObject[] {
  return Object.entries(type.fields).flatMap(([name, { refersTo }]) =>
    (refersTo ?? []).flatMap((target) =>
      stringsIn(object.form[name]).flatMap((key) => estate.at({ type: target, key }) ?? []),
    ),
  );
}
