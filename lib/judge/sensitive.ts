import type { Change } from '../difference/types.ts';
import type { Drift } from '../drift/types.ts';
import type { Value } from '../estate/form.ts';
import { isRecord, leavesIn, stringsIn } from '../json.ts';
import type { ResourceInstance, State } from '../state/types.ts';
import { HIDDEN, Secrets } from './secrets.ts';

/**
 * Terraform marks a whole block when one value in a set is sensitive. These attributes of a block hold the platform's own
 * keywords and counters. To mask "IN_OUT" or "2" wherever it occurs would hide nothing, and would garble every rule.
 */
const NO_SECRET =
  /^(?:action|direction|ip_version|ip_protocol|protocol|member_type|operator|policy_types|sequence_number|revision|rule_id)$/;

function valuesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(valuesIn);
  if (isRecord(value))
    return Object.entries(value).flatMap(([name, inner]) => (isKeyword(name, value) ? [] : valuesIn(inner)));
  return (typeof value === 'string' && value !== 'ANY') || typeof value === 'number' ? [`${value}`] : [];
}

function isKeyword(name: string, block: Record<string, unknown>): boolean {
  // In one of NSX's conditions, `key` is such as "Tag". Elsewhere it is a label that the user chose.
  return NO_SECRET.test(name) || (name === 'key' && 'member_type' in block);
}

function markedIn({ attributes, sensitive }: ResourceInstance): unknown[] {
  return sensitive.map((path) =>
    path.reduce<unknown>((inner, step) => (inner as Record<string, unknown> | undefined)?.[step], attributes),
  );
}

export function sensitiveValues(instance: ResourceInstance): string[] {
  return valuesIn(markedIn(instance));
}

/** All that these states mark sensitive, and any `others`. */
export function secretsIn(states: readonly State[], others: readonly string[] = []): Secrets {
  return new Secrets([...states.flatMap(({ instances }) => instances.flatMap(sensitiveValues)), ...others]);
}

/** The drift's changes, without the values of secret fields and of attributes that Terraform marked sensitive. */
export function shownChanges({ type, instance, changes }: Drift): Change[] {
  const marked = new Set(instance?.sensitive.flat());
  const values = new Set(
    instance &&
      leavesIn(markedIn(instance)).flatMap((leaf) =>
        typeof leaf === 'string' || typeof leaf === 'number' ? `${leaf}`.toLowerCase() : [],
      ),
  );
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
