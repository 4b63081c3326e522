import { expect, it } from 'vitest';
import { shadowsIn } from '../../lib/firewall/shadowing.ts';
import { brief, engineFor, lacking, patchBetween, rule, shop } from './parts.ts';

const crowd = (text, rest) => Array.from({ length: 100 }, (_, at) => rule(`twin${at}`, 100 + at, text, rest?.(at)));

function hiddenIn(model) {
  const engine = engineFor(model);
  return engine.filters.flatMap((filter) => [...shadowsIn(engine, filter)]);
}

it('names the first of a hundred twins as hiding the rest', () => {
  const hidden = hiddenIn(shop(...crowd('allow any db tcp/22')));
  expect(hidden.map(({ hiders }) => hiders.map(({ id }) => id))).toEqual(Array(99).fill(['twin0']));
});

it('finds what a hundred twins open together, though none opens anything alone', () => {
  const twins = crowd('allow any db tcp/22');
  const live = shop(...twins);
  const engine = engineFor(live);
  expect(twins.flatMap(({ id }) => engine.effectOf(patchBetween(live, lacking(live, id))).flows)).toEqual([]);
  const flows = [...engine.jointEffectOf(patchBetween(live, shop())).values()].flatMap((effect) => effect.flows);
  expect(flows.map(brief)).toContain('opened 203.0.113.7 > db-01 tcp/22 by twin0');
});

it('does not call a rule hidden when a jump behind a crowd takes only some of its traffic', () => {
  const scheduled = crowd('allow any any tcp/22', (at) => ({ order: [1, 1, at], conditions: [`schedule ${at}`] }));
  const model = shop(
    ...scheduled,
    rule('skip', 30, 'jump !10.0.9.11 any tcp/22'),
    rule('late', 40, 'deny any any tcp/22'),
  );
  expect(hiddenIn(model)).toEqual([]);
});
