import { isDeepStrictEqual } from 'node:util';
import { unique } from '../collections.ts';
import type { Form, Value } from '../estate/form.ts';
import type { ObjectType } from '../estate/object-type.ts';
import { isRecord } from '../json.ts';
import type { Change } from './types.ts';

/** How the live form differs in the fields that state expects. `prefix` is the path to an inline child. */
export function changesBetween(expected: Partial<Form>, actual: Form, prefix: string): Change[] {
  const changes: Change[] = [];
  for (const field in expected) {
    const [wanted, found = null] = [expected[field], actual[field]];
    if (wanted === undefined || wanted === found || isDeepStrictEqual(wanted, found)) continue;
    const attribute = prefix + field;
    if (isRecord(wanted) && isRecord(found))
      changes.push(...keyChanges(wanted as Form, found as Form, attribute, field));
    else changes.push({ attribute, field, expected: wanted, actual: found });
  }
  return changes;
}

function keyChanges(wanted: Form, found: Form, attribute: string, field: string): Change[] {
  const at = (map: Form, key: string): Value => (Object.hasOwn(map, key) ? (map[key] ?? null) : null);
  return unique([...Object.keys(wanted), ...Object.keys(found)])
    .sort()
    .filter((key) => !isDeepStrictEqual(at(wanted, key), at(found, key)))
    .map((key) => ({
      attribute: /^[A-Za-z_][\w-]*$/.test(key) ? `${attribute}.${key}` : `${attribute}[${JSON.stringify(key)}]`,
      field,
      expected: at(wanted, key),
      actual: at(found, key),
    }));
}

/** What a reader needs to see of a whole object: the compared fields that are set, secrets aside. */
export function summaryOf(type: ObjectType, form: Form): Form {
  const shown = Object.entries(type.fields).filter(
    ([name, { secret, compare }]) => !secret && compare !== 'never' && !isDeepStrictEqual(form[name], type.blank[name]),
  );
  return Object.fromEntries(shown.map(([name]) => [name, form[name] ?? null]));
}
