import { describe, expect, test } from 'vitest';
import { Blueprint } from '../../../lib/demo/nsx-blueprint.ts';
import { simulateNsx } from '../../../lib/demo/nsx-simulator.ts';
import { check, driftIn } from '../../support/check.ts';
import { briefDrift, flowsOf, reportAfter, SHARED_POLICY } from './shop.ts';

const SSH = ['/infra/services/SSH'];
/** Only the order of b and c matters to traffic. */
const RULES = [
  { name: 'a', services: ['/infra/services/HTTPS'] },
  { name: 'b', action: 'DROP', from: ['198.51.100.0/24'], services: SSH },
  { name: 'c', services: SSH },
  { name: 'd', services: ['/infra/services/RDP'] },
];
const POLICY = { name: 'p', category: 'Application', sequence: 1, rules: RULES };

const BUILDERS = {
  'inline rules': (estate) => estate.policy(POLICY),
  'standalone rules': (estate) => estate.parentPolicy(POLICY),
  policies: (estate) =>
    RULES.map((rule, index) =>
      estate.policy({ ...POLICY, name: rule.name, sequence: (index + 1) * 10, rules: [{ ...rule, name: 'only' }] }),
    ),
};

/** Gives each named object its number, or deletes it. */
async function renumbered(build, numbers) {
  const estate = new Blueprint();
  estate.vm('host', '10.0.0.5');
  estate.denyByDefault();
  build(estate);
  const { objects, credentials } = estate.manager;
  for (const [path, body] of objects) {
    if (numbers[body.id]) body.sequence_number = numbers[body.id];
    if (path.split('/').some((step) => numbers[step] === null)) objects.delete(path);
  }
  const { simulator } = simulateNsx(estate.manager);
  return driftIn(await check({ kind: 'nsx-t', credentials, simulator, state: estate.states()[0] }));
}

describe.each(Object.entries(BUILDERS))('%s', (_, build) => {
  test('renumbering that keeps the order is no drift', async () => {
    expect(await renumbered(build, { a: 100, b: 200, c: 300, d: 400 })).toEqual([]);
  });

  test('one that moves among renumbered others is the one finding', async () => {
    const findings = await renumbered(build, { d: 100, a: 200, b: 300, c: 400 });
    expect(findings).toMatchObject([{ kind: 'changed', object: { name: 'd' } }]);
    expect(findings[0].flows).toBeUndefined();
  });

  test('a deny that falls below an allow opens traffic, however the rest is numbered', async () => {
    const findings = await renumbered(build, { a: 100, c: 200, d: 300, b: 400 });
    expect(findings).toMatchObject([{ object: { name: 'b' }, severity: 'critical' }]);
    expect(flowsOf(findings[0])[0]).toMatch(/^opened 198.51.100.\d+ > host tcp\/22/);
  });

  test('a deleted deny is put back in its old place, however the rest is numbered', async () => {
    const findings = await renumbered(build, { a: 1, b: null, c: 2, d: 3 });
    expect(findings.map(flowsOf)).toEqual([[expect.stringMatching(/^opened 198.51.100.\d+ > host tcp\/22/)]]);
  });
});

describe.each(['standalone rules', 'policies'])('%s', (kind) => {
  test('of two that swap, the one whose number changed is blamed', async () => {
    for (const [name, number] of [
      ['b', 35],
      ['c', 15],
    ]) {
      expect(await renumbered(BUILDERS[kind], { [name]: number })).toMatchObject([
        { object: { name }, changes: [{ attribute: 'sequence_number', actual: number }] },
      ]);
    }
  });

  test('a number that alone was edited is low while it passes nothing', async () => {
    expect(await renumbered(BUILDERS[kind], { b: 25 })).toMatchObject([{ object: { name: 'b' }, severity: 'low' }]);
  });

  test('two that now share a number have lost their order', async () => {
    expect(await renumbered(BUILDERS[kind], { b: 30 })).toMatchObject([{ object: { name: 'b' } }]);
  });
});

test.each([
  ['makes room for', 20, []],
  ['falls below', 25, ['changed nsxt_policy_security_policy_rule.admin sequence_number']],
])('a standalone rule that %s a hand-made one', async (_, number, changed) => {
  const report = await reportAfter((shop) => {
    shop.putRule(SHARED_POLICY, 'new', number, { action: 'DROP' });
    shop.live('Rule', 'admin').sequence_number = 30;
  });
  expect(briefDrift(report)).toEqual([...changed, 'unmanaged new']);
});

test('policies that state leaves unnumbered may be in any order', async () => {
  const build = (estate) => RULES.map(({ name }) => estate.policy({ ...POLICY, name, sequence: 0, rules: [] }));
  expect(await renumbered(build, { a: 40, b: 30, c: 20, d: 10 })).toEqual([]);
});
