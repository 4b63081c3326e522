import { unique } from '../collections.ts';
import type { Change } from '../difference/types.ts';
import type { Drift } from '../drift/types.ts';
import type { Value } from '../estate/form.ts';
import { isRecord, stringsIn } from '../json.ts';
import type { ResourceInstance } from '../state/types.ts';

export const HIDDEN = '(sensitive)';

/** Shorter values, such as "443" or "true", occur everywhere by chance. They are hidden in their attribute, and as ports. */
const SHORTEST_SCRUBBED = 6;

export function sensitiveValues({ attributes, sensitive }: ResourceInstance): string[] {
  return sensitive.flatMap((path) => {
    const value = path.reduce<unknown>(
      (inner, step) => (inner as Record<string, unknown> | undefined)?.[step],
      attributes,
    );
    return typeof value === 'number' ? `${value}` : stringsIn(value);
  });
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

/** The numbers in those secrets that could be a list of ports. */
export function portsAmong(secrets: readonly string[]): number[] {
  return unique(secrets.flatMap((secret) => (/^[\d\s,-]+$/.test(secret) && secret.match(/\d+/g)) || []).map(Number));
}

/** Returns a function that copies plain data with each secret taken out of its text, except under the keys `kept`. */
export function scrubber(secrets: readonly string[]): <T>(data: T, kept?: readonly string[]) => T {
  const literals = unique(secrets)
    .filter((secret) => secret.length >= SHORTEST_SCRUBBED)
    .sort((a, b) => b.length - a.length)
    .map((secret) => secret.replace(/[^\w\s]/g, '\\$&'));
  const patterns = [...literals, ...portsAmong(secrets).map((port) => `(?<=(?:tcp|udp)/[\\d,-]*)\\b${port}\\b`)];
  if (patterns.length === 0) return (data) => data;
  const pattern = new RegExp(patterns.join('|'), 'g');
  return (data, kept = []) =>
    JSON.parse(JSON.stringify(data), (key, value) =>
      typeof value === 'string' && !kept.includes(key) ? value.replace(pattern, HIDDEN) : value,
    );
}
