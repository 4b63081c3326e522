// Some fields are never compared, and only serve checks and the firewall model. No claim speaks of these facts.
import { isDeepStrictEqual } from 'node:util';
import type { Form } from '../estate/form.ts';
import type { Attributes, ObjectType } from '../estate/object-type.ts';
import { isUnset } from '../json.ts';
import { isHole, pathsTo } from '../state/plan-values.ts';
import type { PlannedObject } from './planned-object.ts';

function factsOf({ fields }: ObjectType): string[] {
  return Object.keys(fields).filter((name) => fields[name]?.compare === 'never');
}

/** The facts that are attributes too, such as a sequence number, where the plan sets or changes them. */
export function factsSetBy(type: ObjectType, after: Attributes, before: Attributes | undefined): Form {
  const entries = factsOf(type).flatMap((name) => {
    const value = after[name];
    const isSet = !isUnset(value) && pathsTo(value, isHole).length === 0 && !isDeepStrictEqual(value, before?.[name]);
    const read = isSet ? type.fields[name]?.as.safeParse(value) : undefined;
    return read?.success ? [[name, read.data]] : [];
  });
  return Object.fromEntries(entries);
}

/** What only the platform can say of an object, such as a VM's power state, is not known of a new one. */
export function withFactsUnknown(object: PlannedObject, type: ObjectType, attributes: Attributes): PlannedObject {
  const { blank } = type;
  const open = factsOf(type).filter(
    (name) => object.form[name] === blank[name] && typeof blank[name] !== 'boolean' && !(name in attributes),
  );
  return open.length > 0 ? { ...object, unknown: [...(object.unknown ?? []), ...open] } : object;
}
