import { execFileSync } from 'node:child_process';
import { cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { vsphereState } from '../../bench/estates/vsphere.ts';
import { check, driftIn, folderWith, hasShared, SHARED, serving } from '../support/check.ts';
import { startVcsim } from './support/vcsim.ts';

const CASES = join(SHARED, 'platforms/vsphere/cases');

async function started(options) {
  const simulator = await startVcsim(options);
  onTestFinished(simulator.close);
  return simulator;
}

function checkOn({ url, credentials }, state) {
  return check({ kind: 'vsphere', url, credentials, state });
}

/** Makes one change as the simulator's only user. */
async function invoke({ url, credentials }, method, vm, children = '') {
  const send = (body, cookie = '') =>
    fetch(`${url}/sdk`, {
      method: 'POST',
      headers: { cookie },
      body: `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body>${body}</Body></Envelope>`,
    });
  const login = await send(
    `<Login xmlns="urn:vim25"><_this type="SessionManager">SessionManager</_this><userName>${credentials.username}</userName><password><![CDATA[${credentials.password}]]></password></Login>`,
  );
  const body = `<${method} xmlns="urn:vim25"><_this type="VirtualMachine">${vm}</_this>${children}</${method}>`;
  expect((await send(body, login.headers.getSetCookie()[0])).status).toBe(200);
}

describe("a stock inventory on VMware's simulator", () => {
  const onManaged = (report) => driftIn(report).filter(({ kind }) => kind !== 'unmanaged');

  it('finds a VM that was resized and one that was destroyed, and who did it', async () => {
    const simulator = await started({ vms: 3 });
    const state = await vsphereState(simulator);
    const [resized, destroyed] = state.resources[0].instances.map(({ attributes }) => attributes.moid);
    expect(onManaged(await checkOn(simulator, state))).toEqual([]);

    await invoke(simulator, 'ReconfigVM_Task', resized, '<spec><memoryMB>2048</memoryMB></spec>');
    await invoke(simulator, 'Destroy_Task', destroyed);
    const report = await checkOn(simulator, state);

    const changedBy = { user: simulator.credentials.username };
    expect(report).toMatchObject({ problems: [], warnings: [] });
    expect(onManaged(report).toSorted((a, b) => a.address.localeCompare(b.address))).toMatchObject([
      { kind: 'changed', changes: [{ attribute: 'memory', expected: 32, actual: 2048 }], changedBy },
      { kind: 'missing', object: { id: destroyed }, changedBy },
    ]);
  });

  it('makes one more request for each page, and none for each VM', async () => {
    const requestsFor = async (vms) => {
      const simulator = await started({ vms });
      const relay = await serving(async ({ method, url, headers, body }) => {
        const { host: _, ...passed } = headers;
        const reply = await fetch(simulator.url + url.pathname + url.search, {
          method,
          headers: passed,
          body: body || undefined,
        });
        return {
          status: reply.status,
          headers: { 'set-cookie': reply.headers.getSetCookie() },
          body: await reply.text(),
        };
      });
      const report = await checkOn({ ...simulator, url: relay.url }, await vsphereState(simulator));
      expect(report).toMatchObject({ problems: [], warnings: [], targets: [{ checked: vms }] });
      expect(onManaged(report)).toEqual([]);
      return relay.requests.length;
    };
    expect(await requestsFor(300)).toBe((await requestsFor(5)) + 1);
  });

  it('says that a wrong password was refused', async () => {
    const { url, credentials } = await started();
    const report = await checkOn(
      { url, credentials: { ...credentials, password: 'mistaken' } },
      { version: 4, resources: [] },
    );
    expect(report.problems).toMatchObject([{ message: expect.stringContaining('InvalidLogin') }]);
  });
});

describe.skipIf(!hasShared)('states that the real provider wrote (skipped without the shared folder)', () => {
  async function checkCase(patch, stateFile = 'terraform.tfstate') {
    const inventory = await folderWith();
    await cp(join(CASES, 'inventory'), inventory, { recursive: true });
    if (patch) execFileSync('patch', ['-p1', '-d', inventory, '-i', join(CASES, 'drift', `${patch}.patch`)]);
    const report = await checkOn(await started({ inventory, paged: false }), await readFile(join(CASES, stateFile)));
    expect(report).toMatchObject({ problems: [], warnings: [], unchecked: [] });
    return report;
  }

  const changed = (address, ...changes) => ({
    kind: 'changed',
    address,
    changes: changes.map(([attribute, expected, actual]) => ({ attribute, expected, actual })),
  });
  const DB_TAG = expect.stringContaining('InventoryServiceTag:2db5a029');

  const EXPECTED = {
    harmless: { drift: [] },
    'datacenter-deleted': {
      drift: [{ kind: 'missing', address: 'vsphere_datacenter.lab', detail: expect.stringContaining('not renamed') }],
    },
    'datacenter-renamed': { drift: [changed('vsphere_datacenter.datacenter', ['name', 'SST', 'SST-old'])] },
    'drs-ha-changed': {
      drift: [
        changed(
          'vsphere_compute_cluster.compute_cluster',
          ['drs_automation_level', 'fullyAutomated', 'manual'],
          ['ha_enabled', true, false],
        ),
      ],
    },
    'switch-promiscuous': {
      drift: [
        {
          ...changed('vsphere_distributed_virtual_switch.main', ['allow_promiscuous', false, true]),
          detail: expect.stringContaining('shop-test and shop-web'),
        },
      ],
      promiscuous: ['shop-test', 'shop-web', 'sst-dvs'],
    },
    'vlan-to-trunk': {
      drift: [changed('vsphere_distributed_port_group.db', ['vlan_id', 120, 0], ['vlan_range', [], ['0-4094']])],
    },
    'portgroup-deleted': { drift: [{ kind: 'missing', address: 'vsphere_distributed_port_group.test' }] },
    'portgroup-added': {
      drift: [{ kind: 'unmanaged', object: { id: 'dvportgroup-2001', name: 'tap 192.0.2.0/24' } }],
      promiscuous: ['tap 192.0.2.0/24'],
    },
    'nic-moved': {
      drift: [
        {
          ...changed('vsphere_virtual_machine.web[1]', [
            'network_interface[0].network_id',
            'dvportgroup-1054',
            'dvportgroup-1051',
          ]),
          title: expect.stringContaining('from shop-web to shop-db'),
        },
      ],
    },
    'host-portgroup-promiscuous': {
      drift: [changed('vsphere_host_port_group.backup', ['allow_promiscuous', null, true])],
      promiscuous: ['backup'],
    },
    'tag-detached': { drift: [changed('vsphere_virtual_machine.db', ['tags', [DB_TAG], []])] },
  };

  it('finds nothing in the untouched estate', async () => {
    expect(await checkCase()).toMatchObject({ status: 'clean', findings: [], targets: [{ checked: 21 }] });
  });

  it('has an expectation for every case', async () => {
    const patches = (await readdir(join(CASES, 'drift'))).map((name) => name.replace('.patch', ''));
    expect(Object.keys(EXPECTED).sort()).toEqual(patches.sort());
  });

  it.each(Object.entries(EXPECTED))('reports %s', async (patch, { drift, promiscuous = [] }) => {
    const report = await checkCase(patch);
    expect(driftIn(report)).toMatchObject(drift);
    const flagged = report.findings.filter(({ check }) => check === 'promiscuous-mode');
    expect(flagged.map(({ object }) => object.name).sort()).toEqual(promiscuous);
  });

  it.each([
    ['nothing', undefined, []],
    ['a rename', 'datacenter-renamed', [changed('vsphere_datacenter.datacenter', ['name', 'SST', 'SST-old'])]],
  ])('finds %s from the state of provider 1.6.0, which has no moid', async (_, patch, drift) => {
    const report = await checkCase(patch, 'provider-1.6.0/terraform.tfstate');
    expect(driftIn(report).filter(({ address }) => address)).toMatchObject(drift);
  });
});
