import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { addFirewall, addNatRule, addSegment, addTier0 } from '../../lib/demo/nsx-routing.ts';
import { render } from '../../lib/report/formats/index.ts';
import { nightly, open, SSH, twoTiers } from '../history/nightly-nsx.ts';
import { builtCommandLine } from '../support/command-line.ts';

const driftwall = await builtCommandLine();
const SECRETS =
  /.{0,80}(?:198\.51\.100\.7[6-8]|192\.0\.2\.44|240\.0\.0\.1 |(?<![\w.])4871[2-4]\b|(?<!nsxt_policy_\w+\.)moonshot).{0,30}/i;

/** A sensitive address, public address, port and name. Terraform marks a whole block if that is a set. */
async function secretive() {
  const { estate, db, web } = twoTiers();
  const partner = estate.addressGroup('partner', '198.51.100.77/32');
  const admin = [estate.service('admin', 'TCP/48713')];
  const rules = [
    { name: 'moonshot', from: [partner], to: db, services: admin },
    { name: 'ssh', from: web, to: db, services: SSH },
  ];
  const policy = estate.policy({ name: 'shop', category: 'Application', sequence: 100, rules });
  const core = addTier0(estate, 'core');
  addSegment(estate, 'data', core, '10.0.3.1/24');
  addFirewall(estate, core, [{ name: 'in', to: db }]);
  addNatRule(estate, core, { name: 'publish', action: 'DNAT', external: '192.0.2.44', internal: '10.0.3.11' });
  const world = await nightly(estate);
  const mark = (name, ...steps) =>
    (world.instance(name).sensitive_attributes = [
      steps.map((value) =>
        value === 0 ? { type: 'index', value: { value, type: 'number' } } : { type: 'get_attr', value },
      ),
    ]);
  mark('partner', 'criteria');
  mark('admin', 'l4_port_set_entry');
  mark('shop', 'rule', 0, 'display_name');
  mark('publish', 'destination_networks', 0);
  return { estate, world, policy, partner, admin };
}

it('no format, stored file or answer holds a sensitive value', async () => {
  const { estate, world, policy, partner, admin } = await secretive();
  const outputs = [];
  const check = async () => {
    const { rules, ...report } = await world.check();
    for (const format of ['text', 'markdown', 'sarif', 'csv', 'rules', 'imports'])
      outputs.push(await render(format, { report, rules }, { all: true }));
    return report;
  };
  await check();
  estate.setAddresses(partner, ['198.51.100.77', '203.0.113.0/24']);
  estate.at(admin[0]).service_entries[0].destination_ports.push('23');
  estate.handMadePolicy('legacy', 1, [{ name: 'block', action: 'DROP', from: ['198.51.100.77'], services: admin }]);
  estate.edit(`${policy}/rules/ssh`, { source_groups: ['ANY'], services: ['ANY'] });
  expect(open(await check()).length).toBeGreaterThan(2);

  // The drift is refreshed into state, and then grows.
  estate.edit(`${policy}/rules/ssh`, { source_groups: [partner], services: SSH });
  world.instance('admin').attributes.l4_port_set_entry[0].destination_ports = ['23', '48713'];
  estate.at(admin[0]).service_entries[0].destination_ports = ['23', '48713', '25'];
  await check();

  const ask = ['reach', '--from', 'outside', '--to', 'vm:db-01', '--service', 'any', '-f', 'json'];
  for (const args of [
    ['diff', '--since', 'night-1', '--all'],
    ['reach', '--list'],
    ['reach', '--list', '--run', 'latest'],
    ask,
    [...ask, '--run', 'night-1'],
  ]) {
    const { code, stdout, stderr } = await driftwall(args, { cwd: world.folder, env: world.credentials });
    expect([args, code, stderr]).toEqual([args, 0, '']);
    outputs.push(stdout);
  }
  const toPublic = ['reach', '--from', 'outside', '--to', '192.0.2.44', '--service', 'udp/67', '--run', 'latest'];
  expect((await driftwall([...toPublic, '-f', 'json'], { cwd: world.folder })).stdout).toContain('"verdict": "may"');
  expect([...outputs, await world.stored()].join('\n').match(SECRETS)?.[0]).toBeUndefined();
});

it('marking a whole block is no change, and a later change to it is still judged', async () => {
  const { estate, world, policy } = await secretive();
  const diff = async (since) =>
    JSON.parse((await driftwall(['diff', '--since', since, '-f', 'json'], { cwd: world.folder })).stdout).changes;
  await world.check();
  world.instance('shop').sensitive_attributes = [[{ type: 'get_attr', value: 'rule' }]];
  await world.check();
  expect(await diff('night-1')).toEqual([]);
  estate.edit(`${policy}/rules/ssh`, { source_groups: ['ANY'] });
  await world.check();
  expect(await diff('night-2')).toMatchObject([{ severity: 'critical', object: { name: 'ssh' } }]);
});

it.each([
  ['locked, on the first night', 0, ({ folder }) => writeFile(join(folder, '.0.tfstate.lock.info'), '{}')],
  ['damaged', 1, (world) => (world.states = ['no state'])],
])('nor does a run whose state is %s', async (_, nights, spoil) => {
  const { world } = await secretive();
  if (nights > 0) await world.check();
  await spoil(world);
  const report = await world.check();
  expect(report.status).toBe('incomplete');
  expect(`${JSON.stringify(report)}\n${await world.stored()}`.match(SECRETS)?.[0]).toBeUndefined();
});
