import { isDeepStrictEqual } from 'node:util';
import { nestAttributes } from '../../lib/state/formats/flat.ts';

/** The managed resources of a format-4 state, by address. */
export function resourcesIn({ resources }) {
  const entries = resources.flatMap(({ module, mode, type, name, instances }) =>
    (mode === 'managed' ? instances : []).map(({ index_key, attributes, attributes_flat }) => [
      `${module ? `${module}.` : ''}${type}.${name}${index_key === undefined ? '' : `[${JSON.stringify(index_key)}]`}`,
      attributes ?? nestAttributes(attributes_flat),
    ]),
  );
  return structuredClone(Object.fromEntries(entries));
}

/** Marks a value as one that Terraform cannot know yet. */
export const UNKNOWN = Symbol('unknown');

export class Sensitive {
  constructor(value) {
    this.value = value;
  }
}

/** A value as a plan writes it, with the marks that go beside it. */
function written(value) {
  if (value === UNKNOWN) return { unknown: true, sensitive: false };
  if (value instanceof Sensitive) return { value: value.value, unknown: false, sensitive: true };
  if (typeof value !== 'object' || value === null) return { value, unknown: false, sensitive: false };
  const parts = Object.entries(value).map(([key, inner]) => [key, written(inner)]);
  const gather = (name) =>
    Array.isArray(value)
      ? parts.map(([, part]) => part[name])
      : Object.fromEntries(parts.flatMap(([key, part]) => (name === 'value' || part[name] ? [[key, part[name]]] : [])));
  return { value: gather('value'), unknown: gather('unknown'), sensitive: gather('sensitive') };
}

/** The JSON of the plan that leads from one set of resources to another. `actions` overrides them by address. */
export function planBetween(before, after, actions = {}) {
  const resource_changes = [...new Set([...Object.keys(before), ...Object.keys(after)])].map((address) => {
    const [was, is] = [written(before[address] ?? null), written(after[address] ?? null)];
    const same = isDeepStrictEqual(before[address], after[address]) ? 'no-op' : 'update';
    const [type, name] = address.replace(/\[.*/, '').split('.').slice(-2);
    const change = {
      actions: actions[address] ?? [!was.value ? 'create' : !is.value ? 'delete' : same],
      ...{ before: was.value, after: is.value, after_unknown: is.unknown || {} },
      ...{ before_sensitive: was.sensitive, after_sensitive: is.sensitive },
    };
    return { address, mode: 'managed', type, name, change };
  });
  return { format_version: '1.2', resource_changes, errored: false };
}
