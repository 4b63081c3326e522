import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { configSchema } from '../../lib/config/schema.ts';
import { serve } from '../../lib/demo/serve.ts';
import { compare } from '../../lib/drift/compare.ts';
import { isRecord } from '../../lib/json.ts';
import { readTarget } from '../../lib/run/read-target.ts';
import { realWorld } from '../../lib/run/world.ts';
import { parseState } from '../../lib/state/formats/parse-state.ts';
import { targetFor } from '../support/check.ts';
import { SCENARIOS } from '../support/scenarios.ts';

/** The lists whose order means something. Every other list in state is a set. */
const ORDERED = new Set(['rule', 'dynamic_membership', 'network', 'active_uplinks', 'active_nics', 'uplinks']);

/** Placeholders in the scenarios: Go's zero time, and settings of a load balancer on services that are none. */
const PLACEHOLDERS = new Set(['lease_expire_at', 'allocate_load_balancer_node_ports', 'health_check_node_port']);

const instancesIn = async (state) =>
  (await parseState(Buffer.from(JSON.stringify(state)), 'a.tfstate', { keep: () => true })).instances;

/** Rewrites each value under `attributes`, leaves first. */
function rewrite(value, change, key = '') {
  if (Array.isArray(value))
    return change(
      value.map((item) => rewrite(item, change)),
      key,
    );
  if (!isRecord(value)) return change(value, key);
  return change(
    Object.fromEntries(Object.entries(value).map(([name, item]) => [name, rewrite(item, change, name)])),
    key,
  );
}

/** Attributes as Terraform 0.11 stored them. A block is always a list's item, so any other object is a map. */
function flatten(block, prefix = '') {
  return Object.entries(block).flatMap(([name, value]) => {
    if (value === null) return [];
    if (typeof value !== 'object') return [[prefix + name, `${value}`]];
    const count = [`${prefix}${name}.${Array.isArray(value) ? '#' : '%'}`, `${Object.keys(value).length}`];
    const items = Object.entries(value).flatMap(([key, item]) =>
      isRecord(item) ? flatten(item, `${prefix}${name}.${key}.`) : flatten({ [key]: item }, `${prefix}${name}.`),
    );
    return [count, ...items];
  });
}

function anotherValue(value) {
  // Dropping the only block leaves its settings to the platform.
  if (Array.isArray(value) && isRecord(value[0])) return value.length > 1 ? value.slice(1) : undefined;
  if (Array.isArray(value)) return value.length > 0 ? [anotherValue(value[0]), ...value.slice(1)] : undefined;
  if (isRecord(value)) return { ...value, another: 'value' };
  if (`${value}` === 'true' || `${value}` === 'false') return `${value}` !== 'true';
  if (/\d/.test(value)) return `${value}`.replace(/\d/, (digit) => (Number(digit) + 1) % 10);
  return value ? `${value}x` : undefined;
}

describe.each(SCENARIOS)('the normal forms of $kind', async ({ kind, credentials, state, target, start }) => {
  const served = await serve(start(false).simulator);
  afterAll(served.close);
  const config = configSchema.parse({ targets: [targetFor(kind, served.url, credentials, target)] });
  const instances = await instancesIn(state);
  const live = await readTarget({ config, ...realWorld(credentials) }, config.targets[0], instances);

  const differences = (changed) => {
    const { drifts, problems } = compare({ ...live, instances: changed, hasAllStates: true });
    return [
      ...drifts.map(({ kind, instance, live, changes }) => ({ kind, at: instance?.address ?? live.key, changes })),
      ...problems,
    ];
  };
  const neverDrifts = (changeWith) => {
    const property = fc.property(fc.infiniteStream(fc.noBias(fc.nat())), (numbers) => {
      const change = changeWith(() => numbers.next().value);
      expect(differences(instances.map((each) => ({ ...each, attributes: rewrite(each.attributes, change) })))).toEqual(
        [],
      );
    });
    fc.assert(property, { seed: 7, numRuns: 25, endOnFailure: true });
  };

  it('do not depend on the order of sets', () => {
    const shuffle = (items, next) =>
      items
        .map((item) => [next(), item])
        .sort(([a], [b]) => a - b)
        .map(([, item]) => item);
    neverDrifts((next) => (value, key) => (Array.isArray(value) && !ORDERED.has(key) ? shuffle(value, next) : value));
  });

  it('do not depend on whether an unset value is null or spelled out', () => {
    const isEmpty = (value) => value === '' || (Array.isArray(value) && value.length === 0);
    neverDrifts((next) => (value, key) => (key && isEmpty(value) && next() % 2 ? null : value));
  });

  it('are the same from flat state as from typed', async () => {
    // A manifest is a dynamic value, which flat state cannot hold.
    const asFlat = ({ attributes, ...rest }) =>
      attributes && !attributes.manifest
        ? { ...rest, attributes_flat: Object.fromEntries(flatten(attributes)) }
        : { ...rest, attributes };
    const resources = state.resources.map((resource) => ({ ...resource, instances: resource.instances.map(asFlat) }));
    expect(differences(await instancesIn({ ...state, resources }))).toEqual([]);
  });

  it('differ when any compared field does', () => {
    const ofType = (mode) => (type) => instances.filter((each) => each.type === type && each.mode === mode);
    const context = { estate: live.estate, instancesOf: ofType('managed'), dataSourcesOf: ofType('data') };
    const unnoticed = [];
    let tried = 0;
    for (const instance of instances.filter(({ mode }) => mode === 'managed')) {
      const type = live.platform.resourceTypes.find(({ names }) => names.includes(instance.type));
      const [claim] = type ? [type.claim(instance, context)].flat() : [];
      for (const field of Object.keys(claim?.form ?? {})) {
        const changed = structuredClone(instance);
        const { attributes } = changed;
        const holder = [attributes, attributes.spec?.[0], attributes.metadata?.[0]].find(
          (block) => block && field in block,
        );
        const value = holder && holder[field] !== attributes.id ? anotherValue(holder[field]) : undefined;
        if (value === undefined || PLACEHOLDERS.has(field)) continue;
        holder[field] = value;
        tried++;
        if (differences(instances.map((each) => (each === instance ? changed : each))).length === 0)
          unnoticed.push(`${instance.address}.${field}`);
      }
    }
    expect(unnoticed).toEqual([]);
    expect(tried).toBeGreaterThan(0);
  });
});
