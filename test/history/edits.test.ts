import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tagOf } from '../../lib/demo/nsx-shapes.ts';
import { by, DOMAIN, HTTPS, letIn, nightly, open, SSH, twoTiers } from './nightly-nsx.ts';
import { resolvedIds } from './runs.ts';

/** A managed rule lets in a group that was made by hand, as one that a data source looks up is. */
async function partners(options) {
  const { estate, db } = twoTiers();
  const group = estate.handMadeGroup('partners', ['10.9.0.5']);
  letIn(estate, group, db);
  const world = await nightly(estate, options);
  expect(await world.check()).toMatchObject({ status: 'clean' });
  return { estate, world, group };
}

describe('a group that no state owns is widened', () => {
  test('it is critical, with the flow, the value before and who did it, until it is put back', async () => {
    const { estate, world, group } = await partners();
    estate.setAddresses(group, ['0.0.0.0/0']);
    const expected = {
      severity: 'critical',
      object: { name: 'partners' },
      changes: [{ expected: ['10.9.0.5'], actual: ['0.0.0.0/0'] }],
      changedBy: { user: 'mallory' },
    };
    const [finding] = open(await world.check());
    expect(finding).toMatchObject({ ...expected, history: 'new' });
    expect(finding.flows[0]).toMatchObject({
      effect: 'opened',
      between: { from: 'outside' },
      to: { name: 'db-01' },
      service: 'tcp/22',
    });
    expect(open(await world.check())).toMatchObject([{ ...expected, history: 'ongoing' }]);

    estate.setAddresses(group, ['10.9.0.0/24']);
    expect(open(await world.check())).toMatchObject([{ id: finding.id, severity: 'high', history: 'altered' }]);
    estate.setAddresses(group, ['10.9.0.5']);
    expect(await world.check()).toMatchObject({ status: 'clean', resolved: [{ id: finding.id }] });
  });

  test('importing it resolves nothing, and a waiver accepts it for good', async () => {
    const { estate, world, group } = await partners();
    estate.setAddresses(group, ['0.0.0.0/0']);
    const [{ id }] = open(await world.check());
    estate.addressGroup('partners', '0.0.0.0/0');
    world.states = estate.states();
    expect(open(await world.check())).toMatchObject([{ id }]);
    await world.waive({ finding: id });
    expect((await world.check()).status).toBe('clean');
    await world.waive();
    expect(await world.check()).toMatchObject({ status: 'clean', resolved: [] });
  });

  test('a waiver accepts for good only what its author saw, and is then spent', async () => {
    const { estate, world, group } = await partners();
    estate.setAddresses(group, ['198.51.100.0/24']);
    const [{ id }] = open(await world.check());
    await world.waive({ finding: id });
    estate.setAddresses(group, ['198.51.0.0/16']);
    await world.check();
    await world.waive();
    expect(open(await world.check())).toMatchObject([{ id }]);

    await world.waive({ finding: id });
    for (const _ of [1, 2]) expect((await world.check()).status).toBe('clean');
    estate.setAddresses(group, ['0.0.0.0/0']);
    expect(open(await world.check())).toMatchObject([{ id, history: 'new' }]);
  });

  test.each([
    ['the manager is down', (world) => (world.fault = () => ({ status: 500 }))],
    ['the state is damaged', (world) => (world.states = ['no state'])],
    [
      'the VMs cannot be listed',
      (world) => (world.fault = ({ url }) => (/virtual-machines/.test(url.pathname) ? { status: 500 } : undefined)),
    ],
  ])('it is found after a night on which %s', async (_, breakIt) => {
    const { estate, world, group } = await partners();
    const { states } = world;
    estate.setAddresses(group, ['0.0.0.0/0']);
    breakIt(world);
    expect((await world.check()).status).toBe('incomplete');
    Object.assign(world, { states, fault: undefined });
    expect(open(await world.check())).toMatchObject([{ severity: 'critical', object: { name: 'partners' } }]);
  });

  test('a gate that sees it first does not swallow it', async () => {
    const { estate, world, group } = await partners();
    estate.setAddresses(group, ['0.0.0.0/0']);
    expect(open(await world.check({ states: ['0.tfstate'] }))).toHaveLength(1);
    expect(open(await world.check())).toHaveLength(1);
  });

  test('by the system that manages it, that is no news, and by anyone else it is', async () => {
    const { estate, world, group } = await partners({ target: { managedElsewhere: { creators: ['ali*'] } } });
    estate.setAddresses(group, ['10.9.0.0/24'], 'alice');
    expect(await world.check()).toMatchObject({ status: 'clean', findings: [] });
    estate.setAddresses(group, ['10.9.0.0/16']);
    expect(open(await world.check())).toMatchObject([{ changedBy: { user: 'mallory' } }]);
  });

  test.each([
    ['gone', (path) => rm(path), 'is no longer stored', 'clean'],
    ['damaged', (path) => writeFile(path, 'no zip'), 'is damaged', 'incomplete'],
  ])("a run cannot be clean when the last one's estate is %s", async (_, spoil, message, next) => {
    const { world } = await partners();
    await spoil(join(world.folder, 'reports/firewalls/night-1/nsx-t.estate.jsonl.gz'));
    expect((await world.check()).problems).toMatchObject([{ message: expect.stringContaining(message) }]);
    expect((await world.check()).status).toBe(next);
  });
});

describe('what was baselined', () => {
  async function baselined(build) {
    const { estate, web, db } = twoTiers();
    const made = build(estate, db, web);
    const world = await nightly(estate);
    await world.check();
    await world.baseline();
    expect((await world.check()).status).toBe('clean');
    return { estate, world, made };
  }

  test("a hand-made rule's group gains a public range: the group's editor is named, and the range", async () => {
    const { estate, world, made } = await baselined((estate, db) => {
      const group = estate.handMadeGroup('vendors', ['10.9.0.5']);
      estate.handMadePolicy('legacy', 50, [{ name: 'vendors-in', from: [group], to: db, services: SSH }]);
      return group;
    });
    estate.setAddresses(made, ['10.9.0.5', '198.51.100.0/24']);
    const [edit, ...others] = open(await world.check());
    expect(edit).toMatchObject({ severity: 'critical', object: { name: 'vendors' }, changedBy: { user: 'mallory' } });
    expect(edit.changes).toMatchObject([{ expected: ['10.9.0.5'], actual: ['10.9.0.5', '198.51.100.0/24'] }]);
    expect(others).toMatchObject([{ object: { name: 'vendors-in' }, cause: edit.id, changedBy: { user: 'mallory' } }]);
  });

  test("the address in a hand-made deny's group is swapped for another", async () => {
    const { estate, world, made } = await baselined((estate, _, web) => {
      const group = estate.handMadeGroup('attackers', ['198.51.100.7']);
      estate.handMadePolicy('incident', 1, [{ name: 'block', action: 'DROP', from: [group] }], {
        category: 'Emergency',
      });
      estate.policy({
        name: 'shop',
        category: 'Application',
        sequence: 100,
        rules: [{ name: 'in', to: web, services: HTTPS }],
      });
      return group;
    });
    estate.setAddresses(made, ['198.51.100.8']);
    const [edit] = open(await world.check());
    expect(edit).toMatchObject({ severity: 'critical', object: { name: 'attackers' } });
    expect(edit.flows[0]).toMatchObject({ effect: 'opened', from: { ip: '198.51.100.7' }, service: 'tcp/443' });
  });

  test("a policy is moved above an application's deny", async () => {
    const { estate, world, made } = await baselined((estate, db) => {
      estate.policy({
        name: 'shop',
        category: 'Application',
        sequence: 100,
        rules: [{ name: 'rest', action: 'DROP', to: db }],
      });
      return estate.handMadePolicy('admins', 900, [{ name: 'ssh', from: ['10.0.0.0/8'], services: SSH }]);
    });
    estate.edit(made, { sequence_number: 5 });
    for (const history of ['new', 'ongoing']) {
      expect(open(await world.check())).toMatchObject([
        {
          history,
          title: 'Policy admins has moved',
          object: { name: 'admins' },
          changedBy: { user: 'mallory' },
          flows: [{ effect: 'opened', to: { name: 'db-01' } }],
        },
      ]);
    }
  });

  test('an address that moves from one group of a rule to another opens nothing', async () => {
    const { estate, world, made } = await baselined((estate, db) => {
      const groups = [estate.handMadeGroup('a', ['10.9.0.5', '10.9.0.6']), estate.handMadeGroup('b', ['10.9.0.7'])];
      estate.policy({
        name: 'shop',
        category: 'Application',
        sequence: 100,
        rules: [{ name: 'in', from: groups, to: db, services: SSH }],
      });
      return groups;
    });
    estate.setAddresses(made[0], ['10.9.0.5']);
    estate.setAddresses(made[1], ['10.9.0.6', '10.9.0.7']);
    expect(open(await world.check())).toEqual([]);
  });

  test('two edits that open the same flow do not hide each other', async () => {
    const { estate, world, made } = await baselined((estate, db) => {
      const groups = ['a', 'b'].map((name) => estate.handMadeGroup(name, ['10.9.0.5']));
      estate.policy({
        name: 'shop',
        category: 'Application',
        sequence: 100,
        rules: [{ name: 'in', from: groups, to: db, services: SSH }],
      });
      return groups;
    });
    for (const group of made) estate.setAddresses(group, ['0.0.0.0/0']);
    expect(open(await world.check()).map(({ severity, object }) => `${severity} ${object.name}`)).toEqual([
      'critical a',
      'critical b',
    ]);
  });

  test('a VM that no state tags loses the tag that quarantined it, unless another system sets that tag', async () => {
    for (const [tagScopes, names] of [
      [[], ['lab-01']],
      [['state'], []],
    ]) {
      const { estate, db } = twoTiers();
      const vm = Object.assign(estate.vm('lab-01', '10.0.9.9'), { tags: [tagOf('state|infected')] });
      const rules = [
        { name: 'hold', action: 'DROP', from: [estate.tagGroup('held', 'state|infected')] },
        { name: 'in', to: db, services: SSH, from: ['10.0.9.0/24'] },
      ];
      estate.policy({ name: 'shop', category: 'Application', sequence: 100, rules });
      const world = await nightly(estate, { target: { managedElsewhere: { tagScopes } } });
      await world.check();
      vm.tags = [];
      expect(open(await world.check()).map(({ object }) => object.name)).toEqual(names);
    }
  });

  test('building, tagging or removing VMs is no news', async () => {
    const { estate, world } = await baselined((estate, db) => {
      estate.vm('old-01', '10.0.7.7');
      estate.handMadePolicy('legacy', 50, [
        { name: 'old', from: ['10.9.0.0/24'], to: ['10.0.7.7'], services: SSH },
        { name: 'db', to: db, services: SSH },
      ]);
    });
    estate.vm('db-02', '10.0.3.12', 'tier|db');
    for (const list of [estate.manager.vms, estate.manager.vifs]) list.splice(2, 1);
    world.states = estate.states();
    expect(open(await world.check())).toEqual([]);
  });
});

test('what Terraform applies is no finding, even where it opens traffic or reorders hand-made policies', async () => {
  const shopOf = (estate, sequence, rules) => estate.policy({ name: 'shop', category: 'Application', sequence, rules });
  const [before, after] = [twoTiers(), twoTiers()];
  const deny = { name: 'rest', action: 'DROP', to: before.db };
  for (const { estate } of [before, after])
    estate.handMadePolicy('admins', 500, [{ name: 'ssh', from: ['10.0.0.0/8'], services: SSH }]);
  before.estate.policy({ name: 'gone', category: 'Application', sequence: 1, rules: [{ ...deny, to: before.web }] });
  before.estate.addressGroup('office', '10.80.0.0/24');
  shopOf(before.estate, 100, [deny, { name: 'in', from: [`${DOMAIN}/groups/office`], to: before.db, services: HTTPS }]);
  shopOf(after.estate, 900, [
    { name: 'in', from: [after.estate.addressGroup('office', '0.0.0.0/0')], to: before.db, services: HTTPS },
    deny,
  ]);

  const world = await nightly(before.estate);
  await world.baseline();
  await world.check();
  Object.assign(before.estate.manager, after.estate.manager);
  world.states = after.estate.states();
  expect(open(await world.check())).toEqual([]);
});

test('a hand-made rule that names a sensitive value is followed, and the value is never stored', async () => {
  const { estate, db } = twoTiers();
  estate.addressGroup('partner', '198.51.100.77/32');
  const group = estate.handMadeGroup('payments-in', ['198.51.100.77', '10.9.0.5']);
  estate.put('Service', '/infra/services/x', { description: 'payments', ...by('system') });
  letIn(estate, group, db);
  const world = await nightly(estate);
  const partner = world.instance('partner');
  partner.attributes.project = 'payments';
  partner.sensitive_attributes = ['criteria', 'project'].map((value) => [{ type: 'get_attr', value }]);
  for (const _ of [1, 2]) expect((await world.check()).status).toBe('clean');

  estate.setAddresses(group, ['198.51.100.77', '10.9.0.0/24']);
  const [finding] = open(await world.check());
  expect(finding).toMatchObject({ severity: 'high', flows: [{ from: { ip: '10.9.0.1' } }] });
  expect(open(await world.check())).toMatchObject([{ id: finding.id, history: 'ongoing' }]);
  estate.setAddresses(group, ['198.51.100.77', '10.9.0.5']);
  expect(resolvedIds(await world.check())).toEqual([finding.id]);
  expect((await world.stored()).match(/.{0,60}(?:198\.51\.100\.77|payments)/i)?.[0]).toBeUndefined();
});
