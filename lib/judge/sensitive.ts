import type { Change } from '../difference/types.ts';
import type { Drift } from '../drift/types.ts';
import type { Value } from '../estate/form.ts';
import { isRecord, leavesIn, stringsIn } from '../json.ts';
import type { ResourceInstance, State } from '../state/types.ts';
import { HIDDEN, Secrets } from './secrets.ts';

export function sensitiveValues({ attributes, sensitive }: ResourceInstance): string[] {
  return sensitive.flatMap((path) => {
    const value = path.reduce<unknown>(
      (inner, step) => (inner as Record<string, unknown> | undefined)?.[step],
      attributes,
    );
    return leavesIn(value).flatMap((leaf) => (typeof leaf === 'string' || typeof leaf === 'number' ? `${leaf}` : []));
  });
}

/** All that these states mark sensitive, and any `others`. */
export function secretsIn(states: readonly State[], others: readonly string[] = []): Secrets {
  return new Secrets([...states.flatMap(({ instances }) => instances.flatMap(sensitiveValues)), ...others]);
}

/** The drift's changes, without the values of secret fields and of attributes that Terraform marked sensitive. */
export function shownChanges({ type, instance, changes }: Drift): Change[] {
  const marked = new Set(instance?.sensitive.flat());
  const values = new Set(instance && sensitiveValues(instance).map((value) => value.toLowerCase()));
  const isHidden = (name: string, expected: Value): boolean => {
    const { secret, state } = type.fields[name] ?? {};
    const stateName = typeof state === 'string' ? state.replace(/.*\./, '') : name;
    return (
      secret || marked.has(stateName) || stringsIn(expected).some((text) => text && values.has(text.toLowerCase()))
    );
  };
  const hide = (value: Value): Value => (value === null ? null : HIDDEN);
  const hideFields = (form: Value): Value =>
    isRecord(form)
      ? Object.fromEntries(Object.entries(form).map(([name, value]) => [name, isHidden(name, value) ? HIDDEN : value]))
      : form;

  return changes.map((change) => {
    const { field, expected, actual } = change;
    if (!field) return { ...change, expected: hideFields(expected), actual: hideFields(actual) };
    return isHidden(field, expected) ? { ...change, expected: hide(expected), actual: hide(actual) } : change;
  });
}
