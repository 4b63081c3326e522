import type { Change, Drift } from '../drift/types.ts';
import { isRecord, stringsIn, type Value } from '../estate/form.ts';
import type { ResourceInstance } from '../state/types.ts';

export const HIDDEN = '(sensitive)';

/** Shorter values, such as "443" or "true", occur everywhere by chance. They are hidden only in their own attribute. */
const SHORTEST_SCRUBBED = 6;

export function sensitiveValues({ attributes, sensitive }: ResourceInstance): string[] {
  return sensitive.flatMap((path) =>
    stringsIn(
      path.reduce<unknown>((value, step) => (value as Record<string, unknown> | undefined)?.[step], attributes),
    ),
  );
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

/** Returns a function that copies plain data with each secret taken out of its text, except under the keys `kept`. */
export function scrubber(secrets: readonly string[]): <T>(data: T, kept?: readonly string[]) => T {
  const patterns = [...new Set(secrets)]
    .filter((secret) => secret.length >= SHORTEST_SCRUBBED)
    .sort((a, b) => b.length - a.length)
    .map((secret) => secret.replace(/[^\w\s]/g, '\\$&'));
  if (patterns.length === 0) return (data) => data;
  const pattern = new RegExp(patterns.join('|'), 'g');
  return (data, kept = []) =>
    JSON.parse(JSON.stringify(data), (key, value) =>
      typeof value === 'string' && !kept.includes(key) ? value.replace(pattern, HIDDEN) : value,
    );
}
