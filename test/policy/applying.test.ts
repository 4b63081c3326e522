import { describe, expect, test } from 'vitest';
import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { checkNsx, EXAMPLES, foundBy, messages, shop } from './support.ts';

/** An estate without the shop's groups. */
function lab() {
  const estate = new Blueprint();
  estate.vm('lab-01', '10.90.0.1');
  estate.denyByDefault();
  return estate;
}

const both = () => ({ shop: shop(), lab: lab() });
const flowOf = (keys) => ({
  flows: [{ id: 'mine', from: 'group:office', to: 'group:db', service: 'tcp', expect: 'deny', ...keys }],
});
const refusing = (pattern, name?) => (request, target) =>
  (!name || target === name) && pattern.test(request.url.pathname);

test('a bad policy file is refused before any platform is read', async () => {
  const { error, requests } = await checkNsx({ policy: flowOf({ service: 'ssh' }) });
  expect(error.message).toMatch(/policy.yaml:5: flows\[0\].service/);
  expect(requests).toEqual([]);
});

test('a flow applies where its groups exist, and is no problem elsewhere', async () => {
  const report = await checkNsx({ estates: both(), config: { policies: `${EXAMPLES}/flows.yaml` } });
  expect(report.problems).toEqual([]);
  expect(foundBy('only-api-and-jump-reach-db', report)).toEqual(['api-to-db', 'temp-rdp']);
});

test("a broken flow's digest stays when a new VM gives it another example", async () => {
  const grown = shop();
  grown.vm('a-db', '10.20.3.2', 'tier|db', 'env|prod');
  const [before, after] = await Promise.all(
    [shop(), grown].map(async (nsx) => {
      const { findings } = await checkNsx({ estates: { nsx }, policy: flowOf({ service: 'tcp/3389' }) });
      return findings.find(({ check }) => check === 'mine');
    }),
  );
  expect(after.flows).not.toEqual(before.flows);
  expect(after.digest).toBe(before.digest);
});

describe('an entry that applies nowhere', () => {
  const typo = flowOf({ to: 'group:bd' });

  test.each([
    ['a flow', typo, 'None has both group:office and group:bd'],
    [
      'a flow that no firewall sees',
      flowOf({ from: '8.8.8.8', to: '9.9.9.9' }),
      'No firewall sees traffic from 8.8.8.8',
    ],
    ['a flow with one name', flowOf({ from: 'any', to: 'group:bd' }), 'None has group:bd in its firewall'],
    ['a check', { checks: [{ id: 'mine', on: 'namespace', require: true }] }, 'None has objects of type namespace'],
  ])('is a problem: %s', async (_, policy, message) => {
    const report = await checkNsx({ estates: both(), policy });
    expect(report.problems).toEqual([{ message: expect.stringContaining(message) }]);
    expect(messages(report)).toContain('mine (policy.yaml:2) applies to no target.');
  });

  test('is a problem when --target names every target', async () => {
    const report = await checkNsx({ estates: both(), policy: typo, request: { targets: ['lab', 'shop'] } });
    expect(messages(report)).toContain('applies to no target');
  });

  test.each([[{ targets: ['lab'] }], [{ states: ['lab-0.tfstate'] }]])('is not claimed by %j', async (request) => {
    expect((await checkNsx({ estates: both(), policy: flowOf({}), request })).problems).toEqual([]);
  });

  test.each([
    ['the whole target', /./],
    ['its firewall', /exclude-list/],
  ])('is not claimed when %s is unread', async (_, pattern) => {
    const report = await checkNsx({ estates: both(), policy: flowOf({}), refuse: refusing(pattern, 'shop') });
    expect(report.status).toBe('incomplete');
    expect(messages(report)).not.toContain('applies to no target');
  });
});

describe('an entry that names its targets', () => {
  test('runs on no other', async () => {
    const policy = { checks: [{ id: 'mine', on: 'virtual-machine', require: false, targets: 'lab' }] };
    expect(foundBy('mine', await checkNsx({ estates: both(), policy }))).toEqual(['lab-01']);
  });

  test('is a problem of each one that it does not apply to', async () => {
    const report = await checkNsx({ estates: both(), policy: flowOf({ targets: ['shop', 'lab'] }) });
    expect(report.problems).toEqual([{ target: 'lab', message: expect.stringContaining('does not apply to it') }]);
    expect(foundBy('mine', report)).toContain('temp-rdp');
  });
});

test.each([
  ['firewall-rule', /exclude-list/],
  ['virtual-machine', /virtual-machines/],
])('a check on %s does not pass when those are unread', async (on, pattern) => {
  const report = await checkNsx({ policy: { checks: [{ id: 'mine', on, require: true }] }, refuse: refusing(pattern) });
  expect(messages(report)).toContain('There is no full verdict on mine');
});

describe("a team's gate", () => {
  function twoTeams() {
    const estate = shop();
    estate.state = 1;
    estate.tagGroup('empty', 'tier|none');
    estate.policy({ name: 'other', category: 'Application', sequence: 200, rules: [{ name: 'own', action: 'DROP' }] });
    return { nsx: estate };
  }
  const gate = (state, policy) => checkNsx({ estates: twoTeams(), policy, request: { states: [state] } });

  test('holds only the findings about its own objects', async () => {
    const policy = { checks: [{ id: 'mine', on: 'firewall-rule', require: false }] };
    expect(foundBy('mine', await gate('nsx-1.tfstate', policy))).toEqual(['own']);
  });

  test.each([
    ['a flow', flowOf({ from: 'any', to: 'group:empty' })],
    ['a check', { checks: [{ id: 'mine', on: 'firewall-rule', where: 'rule.name == "own"', require: 'rule.name' }] }],
  ])("is not failed by %s that cannot be decided on another team's objects", async (_, policy) => {
    expect((await gate('nsx-0.tfstate', policy)).problems).toEqual([]);
    expect((await gate('nsx-1.tfstate', policy)).problems).toHaveLength(1);
  });
});
