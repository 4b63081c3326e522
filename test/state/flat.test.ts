import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nestAttributes } from '../../lib/state/formats/flat.ts';
import { parseState } from '../../lib/state/formats/parse-state.ts';
import { resource, stateOf } from './support.ts';

test.each([
  ['a list in the order of its indexes', { 'a.#': '2', 'a.1': 'y', 'a.0': 'x' }, { a: ['x', 'y'] }],
  ['a set', { 'a.#': '2', 'a.1287461678': 'x', 'a.~44': 'y' }, { a: ['x', 'y'] }],
  ['a set with a hash of 0', { 'a.#': '2', 'a.0': '', 'a.99': 'y' }, { a: ['', 'y'] }],
  ['an empty block', { 'egress.#': '1' }, { egress: [{}] }],
  ['an empty block among others', { 'a.#': '2', 'a.1.b': 'x' }, { a: [{}, { b: 'x' }] }],
  ['an empty block in a set', { 'a.#': '2', 'a.771.b': 'x' }, { a: [{ b: 'x' }, {}] }],
  ['an emptied list with a stale member', { 'a.#': '0', 'a.0': 'x' }, { a: [] }],
  [
    'awkward map keys',
    { 'm.%': '3', 'm.a.b/c': '1', 'm.list.#': '2', 'm.0': '3' },
    { m: { 'a.b/c': '1', 'list.#': '2', 0: '3' } },
  ],
  ['a map counted as before 0.7', { 'm.#': '1', 'm.a.b': 'x' }, { m: { 'a.b': 'x' } }],
  ['a block without a count', { 'timeouts.create': '5m' }, { timeouts: { create: '5m' } }],
])('nests %s', (_, flat, nested) => {
  expect(nestAttributes(flat)).toEqual(nested);
});

test('keeps keys named like prototypes as data', () => {
  const nested = nestAttributes({ '__proto__.polluted': 'x', 'm.%': '1', 'm.__proto__': 'y' });
  expect(JSON.stringify(nested)).toBe('{"__proto__":{"polluted":"x"},"m":{"__proto__":"y"}}');
  expect({}.polluted).toBeUndefined();
});

// A name's first word says what it holds, as a provider's schema would.
const text = fc.string({ unit: fc.constantFrom(...'a0.#%/" é') });
const { block } = fc.letrec((tie) => ({
  blocks: fc.oneof({ maxDepth: 3 }, fc.constant([]), fc.array(tie('block'), { maxLength: 3 })),
  block: fc.record(
    {
      text,
      list: fc.array(text, { maxLength: 12, size: 'max' }),
      set: fc.uniqueArray(text),
      map: fc.dictionary(
        text.filter((key) => key !== '%'),
        text,
      ),
      list_blocks: tie('blocks'),
      set_blocks: tie('blocks'),
    },
    { requiredKeys: [] },
  ),
}));

function flatten(attributes, prefix = '') {
  return Object.entries(attributes).flatMap(([name, value]) => {
    const key = prefix + name;
    if (name === 'text') return [[key, value]];
    if (name === 'map') {
      const entries = Object.entries(value);
      return [[`${key}.%`, `${entries.length}`], ...entries.map(([inner, item]) => [`${key}.${inner}`, item])];
    }
    const members = value.flatMap((member, index) => {
      const at = `${key}.${name.startsWith('set') ? ((index + 1) * 2654435761) % 2 ** 32 : index}`;
      return typeof member === 'string' ? [[at, member]] : flatten(member, `${at}.`);
    });
    return [[`${key}.#`, `${value.length}`], ...members];
  });
}

function ordered(value, name = '') {
  if (typeof value !== 'object') return value;
  if (!Array.isArray(value))
    return Object.fromEntries(
      Object.keys(value)
        .sort()
        .map((key) => [key, ordered(value[key], key)]),
    );
  const members = value.map((member) => ordered(member));
  return name.startsWith('set') ? members.map((member) => JSON.stringify(member)).sort() : members;
}

async function instancesIn(document) {
  const { instances } = await parseState(Buffer.from(JSON.stringify(document)), 'a.tfstate', { keep: () => true });
  return instances.map((instance) => ({ ...instance, attributes: ordered(instance.attributes) }));
}

test('typed, flat and format-3 states of one resource give the same instance', async () => {
  const property = fc.asyncProperty(block, fc.nat(20), async (attributes, index) => {
    // Terraform writes flat keys sorted as text, so that "10" comes before "2".
    const flat = Object.fromEntries([['id', '1'], ...flatten(attributes)].sort(([a], [b]) => (a < b ? -1 : 1)));
    const format4 = (instance) =>
      stateOf([
        { ...resource('a_b', { alias: 'dr', instances: [{ index_key: index, ...instance }] }), module: 'module.m' },
      ]);
    const resources = { [`a_b.this.${index}`]: { provider: 'provider.a.dr', primary: { id: '1', attributes: flat } } };

    const typed = await instancesIn(format4({ attributes: { id: '1', ...attributes } }));
    expect(typed).toHaveLength(1);
    expect(await instancesIn(format4({ attributes_flat: flat }))).toEqual(typed);
    expect(await instancesIn({ version: 3, modules: [{ path: ['root', 'm'], resources }] })).toEqual(typed);
  });
  await fc.assert(property, { seed: 20261231, numRuns: 300 });
});
