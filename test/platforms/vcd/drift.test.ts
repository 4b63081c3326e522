import { describe, expect, it } from 'vitest';
import { driftIn } from '../../support/check.ts';
import { linesOf } from '../../support/resources.ts';
import { checkVcd, nic, nsxtNetwork, urn, vapp, vm } from './estate.ts';

const set = Object.assign;
const scopeOf = (network) => network.Configuration.IpScopes.IpScope;
const nicsOf = (machine) => machine.NetworkConnectionSection.NetworkConnection;
const wikiVm = (live) => live.vapps[1].Children.Vm[0];

describe('networks, vApps and VMs', () => {
  it.each([
    ['nothing changed', () => {}],
    ['powering off', ({ live }) => set(live.vapps[0], { '@status': 8 })],
    ['a new DHCP lease', ({ web }) => set(nicsOf(web)[0], { IpAddress: '10.20.0.77' })],
    ['sizes that were never configured', ({ resources }) => set(resources['vcd_vapp.wiki'], { cpus: 0, memory: null })],
    [
      'a VM whose id is its name',
      ({ resources }) => set(resources['vcd_vapp_vm.db'], { id: 'db-01', network: [], ip: '10.20.0.11' }),
    ],
    [
      'a name that ends in a UUID',
      ({ live, resources }) => {
        const name = 'ci-0f8fad5b-d9cb-469f-a165-70867728950e';
        live.vapps.push(vapp(name, []));
        resources['vcd_vapp.ci'] = { id: name, name };
      },
    ],
    [
      'a network of a type that is not compared',
      ({ live, resources }) => {
        live.networks.push(nsxtNetwork('dmz', '10.30.0.1'));
        resources['vcd_network_isolated_v2.dmz'] = { id: urn('network', 'dmz') };
      },
    ],
    [
      'a standalone VM and the vApp around it',
      ({ live, resources }) => {
        live.vapps.push(vapp('solo-wrapper', [vm('solo', [])]));
        resources['vcd_vm.solo'] = { id: urn('vm', 'solo') };
      },
    ],
  ])('show no drift after %s', async (_, edit) => {
    expect(await checkVcd(edit)).toMatchObject({ findings: [], problems: [], warnings: [], status: 'clean' });
  });

  it.each([
    ['missing vcd_vapp.wiki', ({ live }) => live.vapps.pop()],
    ['missing vcd_vapp_vm.db', ({ live }) => live.vapps[0].Children.Vm.pop()],
    ['missing vcd_network_routed.lab', ({ live }) => live.legacyNetworks.pop()],
    ['missing vcd_network_routed_v2.data', ({ live }) => live.networks.pop()],
    ['unmanaged dmz', ({ live }) => live.networks.push(nsxtNetwork('dmz', '10.30.0.1'))],
    ['unmanaged extra', ({ live }) => live.vapps[0].Children.Vm.push(vm('extra', []))],
    ['changed vcd_vapp.shop name', ({ live }) => set(live.vapps[0], { '@name': 'store' })],
    [
      'changed vcd_vapp.shop lease.storage_lease_in_sec',
      ({ live }) => set(live.vapps[0].LeaseSettingsSection, { StorageLeaseInSeconds: 60 }),
    ],
    ['changed vcd_vapp.wiki cpus', ({ live }) => set(wikiVm(live).VmSpecSection, { NumCpus: 8 })],
    ['changed vcd_vapp.wiki network_name', ({ live }) => set(nicsOf(wikiVm(live))[0], { '@network': 'lab' })],
    ['changed vcd_vapp_vm.db memory', ({ db }) => set(db.VmSpecSection.MemoryResourceMb, { Configured: 512 })],
    ['changed vcd_vapp_vm.web network[0].connected', ({ web }) => set(nicsOf(web)[1], { IsConnected: false })],
    ['changed vcd_vapp_vm.db network[1]', ({ db }) => nicsOf(db).push(nic(1, 'front', '10.10.0.66'))],
    ['changed vcd_network.office dns1', ({ live }) => set(scopeOf(live.legacyNetworks[0]), { Dns1: '203.0.113.53' })],
    ['changed vcd_network.office dhcp_pool', ({ live }) => live.dhcpPools.pop()],
    [
      'changed vcd_network_routed.lab netmask',
      ({ live }) => set(scopeOf(live.legacyNetworks[1]), { Netmask: '255.255.0.0' }),
    ],
    [
      'changed vcd_network_routed_v2.front dns1',
      ({ live }) => set(live.networks[0].subnets.values[0], { dnsServer1: null }),
    ],
  ])('report "%s"', async (line, edit) => {
    const report = await checkVcd(edit);
    expect([linesOf(driftIn(report)), report.problems]).toEqual([[line], []]);
    expect(JSON.stringify(report)).not.toContain('marker-');
  });

  it('point the VMs of a deleted vApp at it', async () => {
    const findings = driftIn(await checkVcd(({ live }) => live.vapps.shift()));
    const { id } = findings.find(({ address }) => address === 'vcd_vapp.shop');
    expect(linesOf(findings.filter(({ cause }) => cause === id))).toEqual([
      'missing vcd_vapp_vm.db',
      'missing vcd_vapp_vm.web',
    ]);
  });

  it.each([
    ['vcd_vapp.extra', 'acme.prod.extra', ({ live }) => live.vapps.push(vapp('extra', []))],
    ['vcd_vapp_vm.extra', 'acme.prod.shop.extra', ({ live }) => live.vapps[0].Children.Vm.push(vm('extra', []))],
    ['vcd_network_routed_v2.dmz', 'acme.site.dmz', ({ live }) => live.networks.push(nsxtNetwork('dmz', '10.30.0.1'))],
    ['vcd_network_routed.lab', 'acme.prod.lab', ({ resources }) => delete resources['vcd_network_routed.lab']],
    [
      'vcd_nsxt_distributed_firewall_rule.web_to_db',
      'acme.site.web-to-db',
      ({ resources }) => delete resources['vcd_nsxt_distributed_firewall.site'],
    ],
  ])('offer to import %s as %s', async (address, id, edit) => {
    const { findings } = await checkVcd(edit);
    expect(findings.map(({ fix }) => fix).join()).toContain(`to = ${address}\n      id = "${id}"`);
  });
});

describe('an id that is a name', () => {
  const namesake = ({ live }) => live.vapps.unshift(vapp('wiki', [], { seed: 'other', vdc: 'test' }));

  it("means the object in the target's VDC", async () => {
    expect((await checkVcd(namesake)).findings).toMatchObject([
      { kind: 'unmanaged', object: { id: urn('vapp', 'other') } },
    ]);
  });

  it.each([
    [undefined, 'Set vdc on the target'],
    ['prdo', "Check the target's vdc"],
  ])('is a problem, not a guess, when the vdc is %s', async (vdc, cure) => {
    const report = await checkVcd(namesake, { target: { vdc } });
    expect(report.problems.map(({ message }) => message).join()).toContain(cure);
    expect(report.findings.filter(({ kind }) => kind === 'missing')).toEqual([]);
  });

  it('is not taken for missing when its resource is of another organization', async () => {
    const report = await checkVcd(({ resources }) =>
      set(resources, { 'vcd_vapp.far': { id: 'far', name: 'far', org: 'globex' } }),
    );
    expect(report).toMatchObject({ findings: [], unchecked: [{ type: 'vcd_vapp', count: 1 }] });
  });
});

describe('a crashed apply', () => {
  const task = (status) => ({
    Task: { '@status': status, '@operationName': 'vdcComposeVapp', Error: { '@message': 'No storage' } },
  });

  it('names what was never made, and what was never recorded', async () => {
    const plan = [
      { address: 'vcd_network_routed.lab', type: 'vcd_network_routed', name: 'lab' },
      { address: 'vcd_vapp.new', type: 'vcd_vapp', name: 'new' },
    ];
    const { findings } = await checkVcd(({ resources }) => delete resources['vcd_network_routed.lab'], {
      request: { plan },
    });
    const titleAt = (address) => findings.find((finding) => finding.address === address).title;
    expect(titleAt('vcd_network_routed.lab')).toContain('never recorded');
    expect(titleAt('vcd_vapp.new')).toContain('never made');
  });

  it.each([
    ['vcd_vapp_vm', 'db-01', { vapp_name: 'shop' }, 'never recorded'],
    ['vcd_vapp_vm', 'db-01', { vapp_name: 'wiki' }, 'never made'],
    ['vcd_vapp_vm', 'db-01', { vapp_name: 'shop', vdc: 'test' }, 'never made'],
    ['vcd_vapp', 'left', { vdc: 'test' }, 'never recorded'],
    ['vcd_vapp', 'left', {}, 'never made'],
    ['vcd_network_routed_v2', 'data', {}, 'never recorded'],
    ['vcd_nsxt_distributed_firewall_rule', 'https-in', {}, 'never made'],
  ])('looks for %s %s only where the plan puts it (%j): %s', async (type, name, place, verdict) => {
    const edit = ({ live, resources }) => {
      live.vapps.push(vapp('left', [], { vdc: 'test' }));
      for (const address of ['vcd_vapp_vm.db', 'vcd_network_routed_v2.data', 'vcd_nsxt_firewall.edge'])
        delete resources[address];
    };
    const { findings } = await checkVcd(edit, { request: { plan: [{ address: `${type}.x`, type, name, place }] } });
    expect(findings.find(({ address }) => address === `${type}.x`).title).toContain(verdict);
  });

  it('does not advise deleting a vApp that is still being made', async () => {
    const leftover = vapp('new', [], { '@status': 0, Tasks: task('running') });
    const { findings } = await checkVcd(({ live }) => live.vapps.push(leftover));
    expect(findings).toMatchObject([{ fix: expect.stringMatching(/^Wait/) }]);
  });

  it('keeps the spelling of vApp at the start of a title', async () => {
    const { findings } = await checkVcd(({ live }) => live.vapps.pop());
    expect(findings).toMatchObject([{ title: 'vApp wiki is missing' }]);
  });

  it.each([
    ['failed creation', vapp('new', [], { '@status': -1 }), /half made.*FAILED_CREATION/, true],
    ['no progress', vapp('new', [], { '@status': 0 }), /half made.*UNRESOLVED; it has no VMs/, true],
    ['a failed task', vapp('new', [], { '@status': 8, Tasks: task('error') }), /half made.*No storage/, true],
    [
      'a VM that was never connected',
      vapp('new', [vm('centos', [nic(0, 'none')])]),
      /half made.*centos is on no network/,
      false,
    ],
    ['a running task', vapp('new', [], { '@status': 0, Tasks: task('running') }), /still being made/, false],
    ['nothing in it', vapp('new', [], { '@status': 8 }), /is not in Terraform $/, false],
  ])('describes a leftover vApp with %s', async (_, leftover, text, failsCheck) => {
    const { findings } = await checkVcd(({ live }) => live.vapps.push(leftover));
    const { title, detail = '' } = findings.find(({ kind, object }) => kind === 'unmanaged' && object.name === 'new');
    expect(`${title} ${detail}`).toMatch(text);
    expect(findings.some(({ check }) => check === 'half-made')).toBe(failsCheck);
  });

  it('reports a vApp that was recorded as tainted', async () => {
    const { findings } = await checkVcd(({ resources }) => set(resources['vcd_vapp.wiki'], { tainted: true }));
    expect(linesOf(findings)).toEqual(['half-made vcd_vapp.wiki']);
  });
});
