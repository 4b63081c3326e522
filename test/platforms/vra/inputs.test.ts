import { expect, it } from 'vitest';
import { expectedInputs, liveInputs } from '../../../lib/platforms/vra/inputs.ts';

function isSame(recorded, value) {
  const live = liveInputs({ inputs: { key: value } });
  return expectedInputs({ inputs: { key: recorded } }, live).key === live.key;
}

it.each([
  ['2', 2],
  ['1e+06', 1_000_000],
  ['true', true],
  ['007', '007'],
  ['[{"label":"data", "size":20}]', [{ size: 20, label: 'data' }]],
  ['[map[label:data size:2e+06]]', [{ size: 2_000_000, label: 'data' }]],
  ['<nil>', undefined],
  ['null', null],
  ['hunter2', '((secret:v1:AAAA))'],
])('reads the recorded %s as %j', (recorded, value) => {
  expect(isSame(recorded, value)).toBe(true);
});

it.each([
  ['2', 3],
  ['1.0', '1'],
  ['true', false],
  ['["a","b"]', ['b', 'a']],
  ['[a b]', ['a', 'c']],
  ['<nil>', 'now set'],
  ['small', undefined],
  ['((secret:v1:AAAA))', '((secret:v1:BBBB))'],
])('tells the recorded %s from %j', (recorded, value) => {
  expect(isSame(recorded, value)).toBe(false);
});
