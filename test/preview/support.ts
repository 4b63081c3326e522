import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'yaml';
import { loadConfig } from '../../lib/config/load.ts';
import { runPreview } from '../../lib/run/preview.ts';
import { loadPlan, planForStack } from '../../lib/run/preview-plan.ts';
import { realWorld } from '../../lib/run/world.ts';
import { nestAttributes } from '../../lib/state/formats/flat.ts';
import { folderWith, serving, targetFor } from '../support/check.ts';

export async function previewFolder(folder, environment, plan, request = {}) {
  const config = await loadConfig(join(folder, 'driftwall.yaml'));
  const whole = { id: crypto.randomUUID(), startedAt: new Date().toISOString(), ...request };
  return (await runPreview({ config, ...realWorld(environment), request: whole }, plan)).report;
}

/**
 * Previews a plan's JSON on one target over real HTTP. `refine` alters the plan once it is read. With `isSent`, only
 * what `--invoke` would send is judged.
 */
export async function preview({ kind, simulator, credentials, state, plan, ...options }) {
  const { files, target, config, request, refine = (same) => same, isSent } = options;
  const { url } = await serving(simulator);
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets: [targetFor(kind, url, credentials, target)], ...config }),
    'main.tfstate': state,
    'plan.json': plan,
    ...files,
  });
  const read = await refine(await loadPlan(join(folder, 'plan.json')));
  return previewFolder(folder, credentials, isSent ? await planForStack(read) : read, request);
}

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

/** Each flow of the plan on one line. One that is not certain ends in a question mark. */
export function flowsOf({ planned }) {
  const end = ({ name, ip }) => name ?? ip;
  return planned.flatMap(({ flows }) =>
    flows.map(
      ({ effect, from, to, service, certain }) =>
        `${effect} ${end(from)} > ${end(to)} ${service}${certain === false ? '?' : ''}`,
    ),
  );
}

export function changesOf({ planned }) {
  return planned.map(({ action, object }) => `${action} ${object.name}`).sort();
}

export function checksOf({ findings }) {
  return findings.map(({ check }) => check).sort();
}

export function notesOf({ problems, warnings }) {
  return [...problems, ...warnings].map(({ message }) => message).join('\n');
}
