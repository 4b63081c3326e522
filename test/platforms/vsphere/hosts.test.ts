import { describe, expect, it } from 'vitest';
import { SWITCH_UUID, selection, vmk } from './estate.ts';
import { ref } from './simulator.ts';
import { checkAfter, lines } from './support.ts';

const set = Object.assign;
const config = (estate) => estate.at('host-13').config;
const adapter = (estate) => config(estate).network.vnic[1];
const selections = (estate) => config(estate).virtualNicManagerInfo.netConfig;
const cluster = (estate) => estate.at('domain-c10').configurationEx;
const onSwitch = { switchUuid: SWITCH_UUID, portgroupKey: 'dvportgroup-23' };

describe('hosts, VMkernel adapters, and VM-to-host rules with their groups', () => {
  it.each([
    ['high changed host.a lockdown', (e) => set(config(e), { lockdownMode: 'lockdownDisabled' })],
    ['medium changed host.a lockdown', (e) => set(config(e), { lockdownMode: 'lockdownStrict' })],
    ['low changed host.a maintenance', (e) => set(e.at('host-13').runtime, { inMaintenanceMode: true })],
    ['medium changed host.a ntp_servers', (e) => set(config(e).dateTimeInfo, { ntpConfig: {} })],
    [
      'medium changed host.a ntpd_enabled ntpd_policy',
      (e) => set(config(e).service.service[1], { running: false, policy: 'off' }),
    ],
    ['medium changed host.a cluster', (_, r) => set(r['host.a'], { cluster: '' })],
    ['medium changed host.a connected', (_, r) => set(r['host.a'], { connected: false })],
    ['info unmanaged esx-b', (_, r) => delete r['data.host.b']],
    ['medium missing host.gone', (_, r) => set(r, { 'host.gone': { id: 'host-99', hostname: 'esx-c' } })],
    ['high changed vnic.storage services', (e) => selections(e).splice(0, 1, selection('management', 'vmk0', 'vmk1'))],
    ['high changed vnic.storage services', (_, r) => set(r['vnic.storage'], { services: [] })],
    ['medium changed vnic.storage services', (e) => selections(e).pop()],
    ['medium changed vnic.storage ipv4.ip', (e) => set(adapter(e).spec.ip, { ipAddress: '10.30.0.12' })],
    [
      'medium changed vnic.storage ipv6.autoconfig',
      (e) => set(adapter(e).spec.ip, { ipV6Config: { autoConfigurationEnabled: true } }),
    ],
    [
      'high changed vnic.storage portgroup distributed_switch_port distributed_port_group',
      (e) => set(set(adapter(e), { portgroup: '' }).spec, { distributedVirtualPort: onSwitch }),
    ],
    ['medium missing vnic.storage', (e) => config(e).network.vnic.pop()],
    ['info unmanaged vmk2 of esx-a', (e) => config(e).network.vnic.push(vmk('vmk2', 'storage'))],
    [
      'medium changed compute_cluster_vm_host_rule.pinned affinity_host_group_name anti_affinity_host_group_name',
      (e) => set(cluster(e).rule[2], { affineHostGroupName: undefined, antiAffineHostGroupName: 'rack-a' }),
    ],
    ['medium missing compute_cluster_vm_host_rule.pinned', (e) => cluster(e).rule.pop()],
    [
      'medium changed compute_cluster_vm_group.licensed virtual_machine_ids',
      (e) => cluster(e).group[0].vm.push(ref('VirtualMachine', 'vm-51')),
    ],
    [
      'medium changed compute_cluster_host_group.a host_system_ids',
      (_, r) => set(r['compute_cluster_host_group.a'], { host_system_ids: null }),
    ],
    ['medium missing compute_cluster_host_group.a', (e) => cluster(e).group.pop()],
    ['info unmanaged rack-b', (e) => cluster(e).group.push({ $type: 'ClusterHostGroup', name: 'rack-b' })],
  ])('%s', async (line, change) => {
    const { drift, problems } = await checkAfter(change);
    expect([problems, drift.map((finding) => `${finding.severity} ${lines([finding])}`)]).toEqual([[], [line]]);
  });

  it.each([
    [
      'a host whose cluster another resource decides',
      (_, r) => set(r['host.a'], { cluster: '', cluster_managed: true }),
    ],
    [
      'a host that Terraform keeps disconnected',
      (e, r) => {
        set(e.at('host-14'), { config: undefined, runtime: { connectionState: 'disconnected' } });
        r['host.b'] = { id: 'host-14', hostname: 'esx-b', connected: false };
      },
    ],
    [
      'a new lease',
      (e, r) => set(adapter(e).spec.ip, { dhcp: true }) && set(r['vnic.storage'], { ipv4: [{ dhcp: true, ip: '' }] }),
    ],
    [
      'a link-local address',
      (e) =>
        set(adapter(e).spec.ip, {
          ipV6Config: { ipV6Address: [{ ipAddress: 'fe80::1', prefixLength: 64, origin: 'other' }] },
        }),
    ],
    [
      'the port group that an adapter was once on',
      (_, r) => set(r['vnic.storage'], { distributed_port_group: 'dvportgroup-23' }),
    ],
    [
      "vmk10's service, which the provider records for vmk1 too",
      (e, r) => {
        config(e).network.vnic.push(vmk('vmk10', 'storage'));
        selections(e).push(selection('vsan', 'vmk10'));
        r['vnic.vsan'] = { ...r['vnic.storage'], id: 'host-13_vmk10', services: ['vsan'] };
        r['vnic.storage'].services.push('vsan');
      },
    ],
    [
      'any of them, where no state manages such things',
      (_, r) => {
        for (const address of Object.keys(r))
          if (/^(data\.)?(host\.|vnic)|_(vm_host_rule|vm_group|host_group)/.test(address)) delete r[address];
      },
    ],
  ])('is no drift: %s', async (_, change) => {
    expect(await checkAfter(change)).toMatchObject({ status: 'clean', findings: [] });
  });

  it("asks for a host's services only where a state manages a host", async () => {
    const asks = async (change) =>
      (await checkAfter(change)).requests.some(({ body }) => body.includes('config.service'));
    expect([await asks(), await asks((_, r) => delete r['host.a'])]).toEqual([true, false]);
  });
});
