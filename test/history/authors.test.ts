import { describe, expect, test } from 'vitest';
import { addFirewall, addNatRule, addSegment, addTier0, addTier1 } from '../../lib/demo/nsx-routing.ts';
import { SSH as SSH_V } from '../platforms/nsx-v/shop.ts';
import { by, DEFAULT_RULE, DOMAIN, HTTPS, nightly, open, SSH, twoTiers } from './nightly-nsx.ts';
import { nightlyShop } from './shop.ts';

const application = (name, sequence, rules) => ({ name, category: 'Application', sequence, rules });
const culprits = (report) =>
  open(report).flatMap(({ cause, severity, object }) => (cause ? [] : `${severity} ${object.name}`));

async function baselined(estate) {
  const world = await nightly(estate);
  await world.baseline();
  expect(await world.check()).toMatchObject({ status: 'clean' });
  return world;
}

describe('Terraform and a person change one object', () => {
  test('an apply is no edit because the object has also drifted', async () => {
    const { estate, db } = twoTiers();
    const group = estate.addressGroup('office', '10.80.0.0/24');
    estate.policy(application('shop', 100, [{ name: 'in', from: [group], to: db, services: SSH }]));
    const world = await baselined(estate);
    estate.setAddresses(group, ['0.0.0.0/0'], 'terraform');
    world.instance('office').attributes.criteria = [{ ipaddress_expression: [{ ip_addresses: ['0.0.0.0/0'] }] }];
    estate.edit(group, { description: 'Set by the CMDB' });
    expect(culprits(await world.check())).toEqual(['low office']);
  });

  test('a VM whose tags are managed is renamed into a group', async () => {
    const { estate, db } = twoTiers();
    const condition = { member_type: 'VirtualMachine', key: 'Name', operator: 'STARTSWITH', value: 'jump' };
    const expression = [{ resource_type: 'Condition', ...condition }];
    const { path } = estate.put('Group', `${DOMAIN}/groups/jump`, { expression, ...by('alice') });
    estate.policy(application('shop', 100, [{ name: 'in', from: [path], to: db, services: SSH }]));
    const world = await baselined(estate);
    estate.manager.vms[0].display_name = 'jump-01';
    expect(culprits(await world.check())).toEqual(['high jump-01']);
  });
});

describe('two neighbours swap places', () => {
  async function swapped(byWhom) {
    const { estate, db } = twoTiers();
    const deny = estate.policy(application('shop', 1, [{ name: 'rest', action: 'DROP', to: db }]));
    const allow = estate.handMadePolicy('admins', 2, [{ name: 'ssh', from: ['10.0.0.0/8'], services: SSH }]);
    const world = await baselined(estate);
    estate.at(deny).sequence_number = 2;
    estate.at(allow).sequence_number = 1;
    byWhom({ estate, world, deny, allow });
    return culprits(await world.check());
  }

  test('the one that someone saved is the one that moved', async () => {
    expect(await swapped(({ estate, allow }) => estate.edit(allow, {}))).toEqual(['high admins']);
    expect(await swapped(({ estate, deny }) => estate.edit(deny, {}))).toEqual(['high shop']);
  });

  test('it is no finding when Terraform moved its own', async () => {
    expect(await swapped(({ world }) => (world.instance('shop').attributes.sequence_number = 2))).toEqual([]);
  });

  test("an NSX-V section is moved above Service Composer's", async () => {
    const shop = await nightlyShop();
    const rule = { id: 1050, name: 'ssh', action: 'allow', sources: ['10.9.0.0/24'], services: [SSH_V] };
    shop.estate.lowSections.push({ id: 1010, name: 'Admins', rules: [rule] });
    const { findings } = await shop.check();
    await shop.waive(...findings.map(({ id, digest }) => ({ finding: id, digest, expires: '2027-12-31' })));
    expect((await shop.check()).status).toBe('clean');
    shop.estate.sections.push(shop.estate.lowSections.pop());
    for (const _ of [1, 2]) expect(culprits(await shop.check())).toEqual(['high Admins']);
  });
});

describe('an edit beside a hand-made twin', () => {
  test.each([
    ['came first', ['twin', 'edit']],
    ['came later', ['edit', 'twin']],
  ])('that %s is still a finding once the twin is deleted', async (_, steps) => {
    const { estate, db } = twoTiers();
    const group = estate.handMadeGroup('partners', ['10.9.0.5']);
    estate.policy(application('shop', 100, [{ name: 'in', from: [group], to: db, services: SSH }]));
    const world = await baselined(estate);
    for (const step of steps) {
      if (step === 'edit') estate.setAddresses(group, ['0.0.0.0/0']);
      else estate.handMadePolicy('twin', 1, [{ name: 'ssh', to: db, services: SSH }]);
      expect((await world.check()).resolved).toEqual([]);
    }
    estate.remove(`${DOMAIN}/security-policies/twin`);
    expect(culprits(await world.check())).toEqual(['critical partners']);
  });
});

test('an edit returns with the VM that it exposed', async () => {
  const { estate, db } = twoTiers();
  const group = estate.handMadeGroup('partners', ['10.9.0.5']);
  estate.policy(application('shop', 100, [{ name: 'in', from: [group], to: db, services: SSH }]));
  const states = estate
    .states()
    .map((state) => ({ ...state, resources: state.resources.filter(({ name }) => name !== 'db_01') }));
  estate.states = () => states;
  const world = await baselined(estate);
  estate.setAddresses(group, ['0.0.0.0/0']);
  await world.check();
  const [vm, vif] = [estate.manager.vms.pop(), estate.manager.vifs.pop()];
  await world.check();
  estate.manager.vms.push(vm);
  estate.manager.vifs.push(vif);
  expect(culprits(await world.check())).toContain('critical partners');
});

test('under a default that allows, an edit is rated by what it would open', async () => {
  const { estate, db } = twoTiers();
  const group = estate.handMadeGroup('partners', ['10.9.0.5']);
  estate.policy(application('shop', 100, [{ name: 'in', from: [group], to: db, services: SSH }]));
  estate.edit(DEFAULT_RULE, { action: 'ALLOW' });
  const world = await baselined(estate);
  estate.setAddresses(group, ['0.0.0.0/0']);
  expect(open(await world.check())).toMatchObject([{ severity: 'high', flows: [{ effect: 'allowed' }, {}] }]);
});

describe('gateways', () => {
  const [CORE, APPS] = ['/infra/tier-0s/core', '/infra/tier-1s/apps'];
  const NAT = `${CORE}/nat/USER/nat-rules/shop`;
  const DROP = `${DOMAIN}/gateway-policies/Policy_Default_Infra-core/rules/default_rule`;

  function addEdge(estate) {
    addTier0(estate, 'core');
    addTier1(estate, 'apps', CORE);
    for (const [name, third] of Object.entries({ web: 1, db: 3 }))
      addSegment(estate, `${name}-net`, APPS, `10.0.${third}.1/24`);
    addFirewall(estate, CORE, [{ name: 'https', to: ['10.0.1.11'], services: HTTPS }]);
    const [external, internal] = ['198.51.100.10', '10.0.1.11'];
    addNatRule(estate, CORE, {
      name: 'shop',
      action: 'DNAT',
      external,
      internal,
      firewallMatch: 'MATCH_INTERNAL_ADDRESS',
    });
  }

  function inside() {
    const { estate, web, db } = twoTiers();
    estate.policy(application('app', 100, [{ name: 'in', to: [...web, ...db], services: [...SSH, ...HTTPS] }]));
    return estate;
  }

  test.each([
    ['a NAT rule bypasses the firewall', {}, NAT, { firewall_match: 'BYPASS' }],
    ['a NAT rule leads elsewhere', { [NAT]: { firewall_match: 'BYPASS' } }, NAT, { translated_network: '10.0.3.11' }],
    ['a NAT rule is enabled', { [NAT]: { enabled: false } }, NAT, { enabled: true }],
    ['a firewall is switched off', {}, CORE, { disable_firewall: true }],
    ['a default rule allows', {}, DROP, { action: 'ALLOW' }],
    [
      'a tier-1 advertises its segments',
      { [APPS]: { route_advertisement_types: [] } },
      APPS,
      { route_advertisement_types: ['TIER1_CONNECTED'] },
    ],
    [
      'a segment is connected',
      { '/infra/segments/web-net': { connectivity_path: undefined } },
      '/infra/segments/web-net',
      { connectivity_path: APPS },
    ],
  ])('that no state owns: %s', async (_, before, path, edit) => {
    const estate = inside();
    const states = estate.states();
    addEdge(estate);
    estate.states = () => states;
    for (const [at, fields] of Object.entries(before)) Object.assign(estate.at(at), fields);
    const world = await baselined(estate);
    const was = { ...estate.at(path) };
    estate.edit(path, edit);
    for (const _ of [1, 2]) {
      const edits = open(await world.check()).filter(({ kind }) => kind === 'changed' || kind === 'missing');
      expect(edits).toMatchObject([{ severity: 'critical', object: { id: path }, changedBy: { user: 'mallory' } }]);
    }
    estate.manager.objects.set(path, was);
    expect(open(await world.check())).toEqual([]);
  });

  test('that Terraform makes and destroys, with their built-in children, are no edit', async () => {
    const estate = inside();
    const world = await baselined(estate);
    const [{ states }, objects] = [world, new Map(estate.manager.objects)];
    const edits = async () => open(await world.check()).filter(({ kind }) => kind !== 'policy');
    addEdge(estate);
    world.states = estate.states();
    expect(await edits()).toEqual([]);
    Object.assign(world, { states });
    estate.manager.objects = objects;
    expect(await edits()).toEqual([]);
  });
});
