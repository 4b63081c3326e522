import fc from 'fast-check';
import { expect, it } from 'vitest';
import { liveForm } from '../../../lib/estate/object-type.ts';
import { KINDS } from '../../../lib/platforms/kubernetes/kinds.ts';
import { recorded } from './simulator.ts';

const objects = [...recorded('live'), ...recorded('drift')].filter(({ kind }) => kind !== 'Namespace');

function formOf(object) {
  return liveForm(KINDS.find(({ name }) => name === object.kind).type, object);
}

it('gives one form whatever the order of any list', () => {
  const property = fc.property(fc.constantFrom(...objects), fc.infiniteStream(fc.boolean()), (object, coins) => {
    const shuffle = (_, value) => (Array.isArray(value) ? value.toSorted(() => (coins.next().value ? 1 : -1)) : value);
    expect(formOf(JSON.parse(JSON.stringify(object), shuffle))).toEqual(formOf(object));
  });
  fc.assert(property, { seed: 7 });
});

const OTHER = { Ingress: 'Egress', Egress: 'Ingress', In: 'NotIn', Exists: 'DoesNotExist' };

/** A copy of `value` for each of its leaves, with that leaf changed. */
function* alterations(value) {
  if (typeof value === 'string') yield OTHER[value] ?? `${value}x`;
  else if (typeof value !== 'object') yield typeof value === 'number' ? value + 1 : !value;
  else {
    // `clusterIPs` only repeats `clusterIP`, once for each of `ipFamilies`.
    for (const key of Object.keys(value).filter((name) => name !== 'clusterIPs')) {
      for (const altered of alterations(value[key])) yield Object.assign(structuredClone(value), { [key]: altered });
    }
  }
}

it('gives another form when any value of a spec changes', () => {
  const altered = objects.flatMap((object) =>
    [...alterations(object.spec)].map((spec) => [object, { ...object, spec }]),
  );
  expect(altered.length).toBeGreaterThan(200);
  for (const [before, after] of altered) expect(formOf(after)).not.toEqual(formOf(before));
});
