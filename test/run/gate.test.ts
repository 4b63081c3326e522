import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { DB, named, SHOP_STATE, SSH, shop } from '../platforms/nsx-v/shop.ts';
import { CREDENTIALS, simulateNsxv } from '../platforms/nsx-v/simulator.ts';
import { check, checkFolder, folderWith, serving, targetFor } from '../support/check.ts';

const isNetwork = ({ type }) => /switch|interface|relay/.test(type);
const stateOf = (resources) => ({ ...SHOP_STATE, resources });
const TEAMS = {
  'network.tfstate': stateOf(SHOP_STATE.resources.filter(isNetwork)),
  'security.tfstate': stateOf(SHOP_STATE.resources.filter((resource) => !isNetwork(resource))),
};
const LOCK = { ID: '1', Operation: 'OperationTypeApply', Who: 'ci@runner', Created: '2026-12-31T01:00:00Z' };

function run({ change = () => {}, files, target, wrap = (simulator) => simulator, ...request }) {
  const estate = shop();
  change(estate);
  return check({
    kind: 'nsx-v',
    simulator: wrap(simulateNsxv(estate)),
    credentials: CREDENTIALS,
    files: { ...TEAMS, ...files },
    target,
    request,
  });
}

const titles = ({ findings }) => findings.map(({ title }) => title);
const failing = (pattern) => (simulator) => (request) =>
  pattern.test(request.url.pathname) ? { status: 500 } : simulator(request);

describe('--state', () => {
  const change = (estate) => {
    named(estate.switches, 'shop-db').name = 'renamed';
    estate.sections.push({
      id: 1,
      name: 'By hand',
      rules: [{ id: 2, name: 'ssh', action: 'allow', destinations: [DB], services: [SSH] }],
    });
  };

  it("reports one team's drift, and the hand-made rules that name its objects", async () => {
    const [network, security] = await Promise.all(Object.keys(TEAMS).map((state) => run({ change, states: [state] })));
    expect(titles(network)).toEqual([expect.stringContaining('was renamed to renamed')]);
    expect(titles(security)).toEqual([expect.stringContaining('rule ssh')]);
    expect([network.targets[0].checked, security.targets[0].checked]).toEqual([7, 30]);
  });

  it.each([
    ['opens traffic to them', (policy) => (named(policy.rules, 'deny-inbound').action = 'allow'), ['deny-inbound']],
    ['only closes some', (policy) => (policy.precedence = 9000), []],
  ])("fails the team whose groups another team's rule names only if that %s", async (_, drift, failing) => {
    const isGroup = ({ type }) => type === 'nsx_security_group';
    const { resources } = TEAMS['security.tfstate'];
    const files = {
      'groups.tfstate': stateOf(resources.filter(isGroup)),
      'security.tfstate': stateOf(resources.filter((resource) => !isGroup(resource))),
    };
    const change = (estate) => drift(named(estate.policies, 'shop-deny'));
    const { findings } = await run({ change, files, states: ['groups.tfstate'] });
    expect(findings.map(({ object }) => object.name)).toEqual(failing);
    expect((await run({ change, files, states: ['security.tfstate'] })).findings.length).toBeGreaterThan(1);
  });

  it.each([
    ['locked', { '.security.tfstate.lock.info': LOCK }],
    ['corrupt', { 'security.tfstate': '{"version": 4, "resou' }],
  ])('fails only the team whose state is %s', async (_, files) => {
    expect(await run({ files, states: ['network.tfstate'] })).toMatchObject({
      status: 'clean',
      warnings: [{ message: expect.stringContaining("Another team's state") }],
    });
    expect(await run({ files, states: ['security.tfstate'] })).toMatchObject({
      status: 'incomplete',
      findings: [],
      problems: [{}],
    });
  });

  it('fails only the team whose objects could not be read', async () => {
    const wrap = failing(/virtualwires/);
    expect((await run({ wrap, states: ['network.tfstate'] })).status).toBe('incomplete');
    expect((await run({ wrap, states: ['security.tfstate'] })).status).toBe('clean');
  });

  it.each(['netwrok.tfstate', 's3://elsewhere/network.tfstate'])(
    'never passes for %s, which no target reads',
    async (state) => {
      expect(await run({ states: [state] })).toMatchObject({ status: 'incomplete', problems: [{ state }] });
    },
  );
});

describe('--plan', () => {
  const create = (name) => ({ address: `nsx_logical_switch.${name}`, type: 'nsx_logical_switch', name });

  it('tells what was never made from what was never recorded, and passes what state holds', async () => {
    const report = await run({
      change: (estate) => estate.switches.push({ id: 'virtualwire-9', name: 'lost' }),
      states: ['network.tfstate'],
      plan: [create('never'), create('lost'), { address: 'nsx_dhcp_relay.router', type: 'nsx_dhcp_relay' }],
    });
    expect(report.findings).toMatchObject([
      {
        kind: 'missing',
        title: 'nsx_logical_switch.lost was made, and never recorded',
        object: { id: 'virtualwire-9' },
      },
      {
        kind: 'missing',
        title: 'nsx_logical_switch.never was planned, and never made',
        state: expect.stringContaining('network'),
      },
    ]);
  });

  it("is not satisfied by the same address in another team's state", async () => {
    const plan = [{ address: 'nsx_service.api', type: 'nsx_service' }];
    expect((await run({ plan, states: ['network.tfstate'] })).findings).toHaveLength(1);
    expect((await run({ plan })).findings).toEqual([]);
  });

  it('calls nothing missing that an unreadable state might hold', async () => {
    expect(await run({ plan: [create('never')], files: { 'cut.tfstate': '{' } })).toMatchObject({
      status: 'incomplete',
      findings: [],
    });
  });
});

describe('provider aliases', () => {
  const [first] = TEAMS['network.tfstate'].resources;
  const instances = [{ attributes: { id: 'virtualwire-77', name: 'far' } }];
  const files = {
    'dr.tfstate': stateOf([
      { ...first, module: undefined, type: 'nsx_logical_switch', provider: 'provider.nsx.dr', instances },
    ]),
  };

  it('ask for "provider" when one leads to another manager, and call nothing missing', async () => {
    expect(await run({ files })).toMatchObject({
      findings: [],
      problems: [{ message: expect.stringContaining('nsx.dr') }],
    });
  });

  it('are told apart by "provider"', async () => {
    expect(await run({ files, target: { provider: 'nsx' } })).toMatchObject({
      status: 'clean',
      targets: [{ checked: 37 }],
    });
  });

  it('make a "provider" that nothing uses a problem', async () => {
    expect((await run({ target: { provider: 'nsx.prod' } })).problems).toMatchObject([
      { message: expect.stringContaining('Set "provider" to nsx') },
    ]);
  });
});

describe('an apply during the run', () => {
  async function applyWhileReading(times) {
    const estate = shop();
    const simulator = simulateNsxv(estate);
    const state = structuredClone(SHOP_STATE);
    let applies = 0;
    const { url } = await serving((request) => {
      if (request.url.pathname.endsWith('0/status') && applies++ < times) {
        const ports = `${5432 + applies}`;
        named(estate.services, 'shop-postgres').ports = ports;
        state.resources.find(({ name }) => name === 'postgres').instances[0].attributes_flat.ports = ports;
        writeFileSync(
          join(folder, 'main.tfstate'),
          JSON.stringify({ ...state, serial: 100 + applies }) + ' '.repeat(applies),
        );
      }
      return simulator(request);
    });
    const folder = await folderWith({
      'driftwall.yaml': stringify({ targets: [targetFor('nsx-v', url, CREDENTIALS)] }),
      'main.tfstate': state,
    });
    return (await checkFolder(folder, CREDENTIALS)).report;
  }

  it('is read again', async () => {
    expect(await applyWhileReading(1)).toMatchObject({ status: 'clean', targets: [{ checked: 37 }] });
  });

  it('is a problem, and no drift, when the state never settles', async () => {
    expect(await applyWhileReading(9)).toMatchObject({ status: 'incomplete', findings: [] });
  });
});
