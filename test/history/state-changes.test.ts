import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { DEFAULT_RULE, letIn, nightly, open, SSH, twoTiers } from './nightly-nsx.ts';
import { resolvedIds } from './runs.ts';

describe.each([
  ['a managed group', 'office', false],
  ['one whose id holds a sensitive value', 'payments', true],
])('%s has drifted open', (_, name, isSensitive) => {
  async function drifted(addresses = ['10.80.0.0/24', '198.51.100.0/24']) {
    const { estate, db } = twoTiers();
    const group = estate.addressGroup(name, '10.80.0.0/24');
    letIn(estate, group, db);
    const world = await nightly(estate);
    if (isSensitive) world.instance(name).sensitive_attributes = [[{ type: 'get_attr', value: 'display_name' }]];
    estate.setAddresses(group, addresses);
    const [{ id }] = open(await world.check());
    const record = (...ip_addresses) =>
      (world.instance(name).attributes.criteria = [{ ipaddress_expression: [{ ip_addresses }] }]);
    const set = (...now) => estate.setAddresses(group, now);
    return { world, id, set, record };
  }

  async function expectHeld(world, id, severity = 'critical') {
    for (const _ of [1, 2]) {
      const report = await world.check();
      expect(open(report)).toContainEqual(expect.objectContaining({ id, severity }));
      expect(resolvedIds(report)).toEqual([]);
    }
  }

  test('terraform state rm does not resolve it, and closing the traffic does', async () => {
    const { world, id, set } = await drifted();
    world.forget(name);
    await expectHeld(world, id);
    set('10.80.0.0/24');
    expect(resolvedIds(await world.check())).toEqual([id]);
  });

  test.each([
    ['emptied', (world) => (world.states[0].resources = [])],
    [
      'split',
      (world) => {
        const own = world.states[0].resources.filter((resource) => resource.name === name);
        world.forget(name);
        world.states.push({ ...world.states[0], lineage: 'other', resources: own });
      },
    ],
  ])('it is not resolved when its state is %s', async (_, change) => {
    const { world } = await drifted();
    change(world);
    const report = await world.check();
    expect(resolvedIds(report)).toEqual([]);
    expect(open(report).filter(({ changes, severity }) => changes && severity === 'critical')).toHaveLength(1);
  });

  test.each([
    ['widened again', ['0.0.0.0/0']],
    ['narrowed, but not all the way', ['10.80.0.0/24', '198.51.100.0/25']],
  ])('it stays when the group is %s and state is refreshed', async (_, addresses) => {
    const { world, id, set, record } = await drifted();
    set(...addresses);
    record(...addresses);
    await expectHeld(world, id);
    if (isSensitive) expect((await world.stored()).match(/.{0,30}(?<!nsxt_policy_group\.)payments/)).toBeNull();
  });

  test('it stays when state is refreshed and the group then drifts further', async () => {
    const { world, set, record } = await drifted();
    record('10.80.0.0/24', '198.51.100.0/24');
    set('10.80.0.0/24', '198.51.100.0/24', '10.81.0.1');
    expect(open(await world.check()).map(({ severity }) => severity)).toEqual(['critical', 'high']);
  });

  test('an apply that closes it, and opens something else on purpose, resolves it', async () => {
    const { world, id, set, record } = await drifted();
    set('10.80.0.0/24', '10.81.0.0/24');
    record('10.80.0.0/24', '10.81.0.0/24');
    expect(await world.check()).toMatchObject({ status: 'clean', resolved: [{ id }] });
  });
});

describe('a waiver of one finding', () => {
  async function defaultAllow() {
    const { estate } = twoTiers();
    const world = await nightly(estate);
    world.forget('default');
    estate.edit(DEFAULT_RULE, { action: 'ALLOW' });
    await world.check();
    await world.baseline();
    expect((await world.check()).status).toBe('clean');
    return { estate, world };
  }

  test('is spent once that is resolved, and a new baseline waives it again', async () => {
    const { estate, world } = await defaultAllow();
    estate.edit(DEFAULT_RULE, { action: 'DROP' });
    expect(resolvedIds(await world.check())).toHaveLength(1);
    estate.edit(DEFAULT_RULE, { action: 'ALLOW' });
    const gap = open(await world.check()).find(({ check }) => check === 'deny-by-default');
    expect(gap).toMatchObject({ history: 'new', detail: expect.stringContaining('was spent') });
    await world.baseline();
    expect((await world.check()).status).toBe('clean');
  });

  test('is spent too when that was put right before any run was stored', async () => {
    const { estate } = twoTiers();
    const world = await nightly(estate);
    world.forget('default');
    estate.edit(DEFAULT_RULE, { action: 'ALLOW' });
    await world.baseline();
    estate.edit(DEFAULT_RULE, { action: 'DROP' });
    await world.check();
    estate.edit(DEFAULT_RULE, { action: 'ALLOW' });
    expect(open(await world.check()).map(({ check }) => check)).toContain('deny-by-default');
  });

  test('outlasts building a VM', async () => {
    const { estate, world } = await defaultAllow();
    estate.vm('new-01', '10.0.5.5');
    expect(await world.check()).toMatchObject({ status: 'clean', findings: [{ history: 'ongoing' }] });
  });

  test('does not cover a rise in its severity, unless it says so', async () => {
    const { estate, web, db } = twoTiers();
    const policy = estate.policy({
      name: 'shop',
      category: 'Application',
      sequence: 100,
      rules: [{ name: 'in', from: web, to: db, services: SSH }],
    });
    const world = await nightly(estate);
    estate.edit(`${policy}/rules/in`, { description: 'See the wiki' });
    const [{ id }] = open(await world.check());
    await world.waive({ finding: id });
    expect((await world.check()).status).toBe('clean');
    estate.edit(`${policy}/rules/in`, { source_groups: ['ANY'] });
    for (const _ of [1, 2]) {
      expect(open(await world.check())).toMatchObject([
        { id, severity: 'critical', detail: expect.stringContaining('accepted this as low') },
      ]);
    }
    await world.waive({ finding: id, severity: 'critical' });
    expect((await world.check()).status).toBe('clean');
  });
});

test('dropping a check from the policies resolves none of its findings', async () => {
  const policy = (id) => stringify({ checks: [{ id, on: 'group', require: 'group.display_name != "db"' }] });
  const world = await nightly(twoTiers().estate, {
    config: { policies: ['p.yaml'] },
    files: { 'p.yaml': policy('old') },
  });
  expect(open(await world.check())).toMatchObject([{ check: 'old' }]);
  await writeFile(join(world.folder, 'p.yaml'), policy('new'));
  expect(await world.check()).toMatchObject({ findings: [{ check: 'new' }], resolved: [] });
});
