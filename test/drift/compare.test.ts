import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { byPosition } from '../../lib/difference/order.ts';
import { compare } from '../../lib/drift/compare.ts';
import { mapOf, text } from '../../lib/estate/codecs.ts';
import { LiveEstate } from '../../lib/estate/estate.ts';
import { defineObjectType, expectedForm } from '../../lib/estate/object-type.ts';
import { UnreadObjects } from '../../lib/estate/unread-objects.ts';

const rule = defineObjectType({ name: 'rule', fields: { action: { as: text } } });
const policy = defineObjectType({ name: 'policy', fields: { labels: { as: mapOf(text) } } });
const P = { type: 'policy', key: 'p' };

const ruleClaim = (name, key = name) => ({ type: rule, key, name, form: { action: 'allow' } });
const platform = {
  objectTypes: [policy, rule],
  resourceTypes: [
    {
      names: ['x_policy'],
      object: policy,
      claim: ({ attributes }) => ({
        type: policy,
        key: attributes.id,
        name: attributes.id,
        form: expectedForm(policy, attributes),
        children: [
          {
            attribute: 'rule',
            type: rule,
            ordered: true,
            owns: () => true,
            claims: attributes.rules.map((name) => ruleClaim(name)),
          },
        ],
      }),
    },
    { names: ['x_rule'], object: rule, claim: ({ attributes }) => ({ ...ruleClaim(attributes.id), parent: P }) },
  ],
};

const instance = (type, attributes, extra) => ({
  state: 's',
  address: `${type}.${attributes.id}`,
  mode: 'managed',
  type,
  attributes,
  ...extra,
});
const livePolicy = (labels = {}) => ({ ...P, id: 'p', name: 'p', form: { labels } });
const liveRules = (names, keyOf = String) =>
  names.map((name, index) => ({
    type: 'rule',
    key: keyOf(name),
    id: name,
    name,
    form: { action: 'allow' },
    parent: P,
    position: (index + 1) * 10,
  }));

function compared(instances, objects, unread = []) {
  const estate = new LiveEstate(objects);
  return { estate, ...compare({ platform, estate, unread: new UnreadObjects(unread), instances, hasAllStates: true }) };
}

const inline = (expected, live, keyOf) =>
  compared([instance('x_policy', { id: 'p', rules: expected })], [livePolicy(), ...liveRules(live, keyOf)]);
const attributesOf = ({ drifts }) => drifts.flatMap(({ changes }) => changes.map(({ attribute }) => attribute));

describe('inline children', () => {
  it.each([
    ['renumbering', 'abcd', []],
    ['an inserted rule', 'axbcd', ['rule[1]']],
    ['a deleted rule', 'acd', ['rule[1]']],
    ['a rule moved to the top', 'dabc', ['rule[3].order']],
    ['a rule moved to the end', 'bcda', ['rule[0].order']],
  ])('make %s at most one finding', (_, live, attributes) => {
    expect(attributesOf(inline([...'abcd'], [...live]))).toEqual(attributes);
  });

  it('are paired by name when their ids are reissued', () => {
    expect(inline([...'abc'], [...'abc'], (name) => `new-${name}`).drifts).toEqual([]);
  });

  it('are put back in the order of state by undoing every drift', () => {
    const names = fc.shuffledSubarray([...'abcdefgh']);
    const property = fc.property(names, names, (expected, live) => {
      const { estate, drifts } = inline(expected, live);
      const undone = estate.edited(drifts.flatMap(({ undo }) => undo)).children(rule, P);
      expect(undone.toSorted(byPosition).map(({ name }) => name)).toEqual(expected);
      expect(drifts.length === 0).toBe(`${expected}` === `${live}`);
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  it('leave alone a rule that another resource manages', () => {
    const instances = [instance('x_policy', { id: 'p', rules: ['a'] }), instance('x_rule', { id: 'b' })];
    expect(compared(instances, [livePolicy(), ...liveRules([...'ab'])]).drifts).toEqual([]);
  });
});

describe('compare', () => {
  const owner = instance('x_policy', { id: 'p', rules: ['a'] });

  it('reports a map key by key', () => {
    const labelled = instance('x_policy', { id: 'p', rules: [], labels: { 'a/b': '1', same: '1' } });
    expect(attributesOf(compared([labelled], [livePolicy({ same: '1', constructor: '2' })]))).toEqual([
      'labels["a/b"]',
      'labels.constructor',
    ]);
  });

  it('points the children of a missing parent at it', () => {
    const [parent, child] = compared([owner, instance('x_rule', { id: 'b' })], []).drifts;
    expect(child.cause).toBe(parent);
    expect(parent.undo.map(({ ref }) => ref.key)).toEqual(['p', 'a', 'b']);
  });

  it.each([
    ['its type', [], { types: [policy] }],
    ['the object', [], { types: [policy], key: 'p' }],
    ["its parent's children", [livePolicy()], { types: [rule], parent: P }],
  ])('reports nothing missing when %s could not be read', (_, objects, scope) => {
    expect(compared([owner, instance('x_rule', { id: 'b' })], objects, [scope]).drifts).toEqual([]);
  });

  it('neither compares a deposed object nor calls it unmanaged', () => {
    const deposed = instance('x_policy', { id: 'p', rules: ['a'], labels: { old: '1' } }, { deposed: true });
    expect(compared([deposed], [livePolicy(), ...liveRules(['a'])])).toMatchObject({
      drifts: [],
      resources: [],
      unchecked: [],
    });
  });

  it('makes an unreadable resource a problem, and calls nothing that it might manage unmanaged', () => {
    const odd = instance('x_policy', { id: 'p', rules: [], labels: 'not a map' });
    expect(compared([odd], [livePolicy(), ...liveRules(['a'])])).toMatchObject({
      drifts: [],
      problems: [{ message: expect.stringContaining('x_policy.p') }],
    });
  });
});
