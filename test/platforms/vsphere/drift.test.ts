import { describe, expect, it } from 'vitest';
import {
  datacenter,
  disk,
  folder,
  grant,
  hostPortGroup,
  hostSwitch,
  nic,
  option,
  pool,
  portGroup,
  privateVlan,
  role,
  SWITCH_UUID,
  trunk,
  uuidOf,
  vlan,
  vm,
} from './estate.ts';
import { ref } from './simulator.ts';
import { checkAfter, lines } from './support.ts';

const ports = (estate, id) => estate.at(id).config.defaultPortConfig;
const devices = (estate) => estate.at('vm-51').config.hardware.device;
const ha = (estate) => estate.at('domain-c10').configurationEx.dasConfig;
const hostNetwork = (estate) => estate.at('host-13').config.network;
const set = Object.assign;

function moveFiles(estate, name, id) {
  estate.at('vm-51').config.files.vmPathName = `[${name}] web-1/web-1.vmx`;
  set(devices(estate)[1].backing, { fileName: `[${name}] web-1/web-1_1.vmdk`, datastore: ref('Datastore', id) });
}

describe('what is not drift', () => {
  it.each([
    ['an untouched estate, with all that vCenter installs', () => {}],
    ['DRS moving a VM', (e) => set(e.at('vm-51').runtime, { host: ref('HostSystem', 'host-14') })],
    ['a VM that is powered off', (e) => set(e.at('vm-51').runtime, { powerState: 'poweredOff' })],
    [
      'Storage DRS moving a VM within its datastore cluster',
      (e, r) => {
        r['virtual_machine.web1'].datastore_cluster_id = 'group-p30';
        moveFiles(e, 'san2', 'datastore-32');
      },
    ],
    [
      'an extra setting that state does not name',
      (e) => e.at('vm-51').config.extraConfig.push(option('migrate.hostLog', 'x')),
    ],
    [
      'a boolean extra setting in another letter case',
      (e) => e.at('vm-51').config.extraConfig.splice(1, 1, option('isolation.tools.copy.disable', 'true')),
    ],
    [
      'a snapshot',
      (e) => set(devices(e)[1].backing, { thinProvisioned: undefined, parent: { thinProvisioned: true } }),
    ],
    ['a Kubernetes volume', (e) => devices(e).push({ ...disk(2001, 'volume'), vDiskId: { id: 'f1' } })],
    ['a disk of part of a gibibyte', (e) => devices(e).splice(1, 1, disk(2000, '6000C29-51', 39.5))],
    ['a disk with a new device key', (e) => set(devices(e)[1], { key: 2003 })],
    [
      'an attached disk, whose size state lacks',
      (_, r) => set(r['virtual_machine.web1'].disk[0], { attach: true, size: 0, thin_provisioned: false }),
    ],
    ['a port group that grew', (e) => set(e.at('dvportgroup-22').config, { numPorts: 64 })],
    [
      'a port group whose key is not its id',
      (e) => {
        e.at('dvportgroup-22').config.key = 'dvportgroup-9';
        for (const id of ['vm-51', 'vm-52'])
          e.at(id).config.hardware.device[2].backing.port.portgroupKey = 'dvportgroup-9';
      },
    ],
    [
      'a NIC on a standard network',
      (e, r) => {
        devices(e)[2].backing = { deviceName: 'VM Network', network: ref('Network', 'network-24') };
        r['virtual_machine.web1'].network_interface[0].network_id = 'network-24';
      },
    ],
    [
      'a NIC on an NSX network',
      (e, r) => {
        e.objects.push({
          $type: 'OpaqueNetwork',
          $id: 'network-o9',
          name: 'seg',
          parent: ref('Folder', 'group-n6'),
          summary: { opaqueNetworkId: 'a1' },
        });
        devices(e)[2].backing = { opaqueNetworkId: 'a1' };
        r['virtual_machine.web1'].network_interface[0].network_id = 'network-o9';
      },
    ],
    [
      'a datastore of the same name in another datacenter',
      (e) => e.objects.unshift({ ...e.at('datastore-31'), $id: 'datastore-99', parent: ref('Folder', 'group-s73') }),
    ],
    [
      'an inherited value that vCenter leaves out',
      (e) => set(ports(e, 'dvportgroup-22').uplinkTeamingPolicy, { policy: { inherited: true } }),
    ],
    [
      'a stale VLAN id beside a trunk, whose ranges are split',
      (e, r) => {
        ports(e, 'dvportgroup-23').vlan = trunk([100, 199]);
        r['distributed_port_group.back'].vlan_range = [
          { min_vlan: 150, max_vlan: 199 },
          { min_vlan: 100, max_vlan: 149 },
        ];
      },
    ],
    [
      'private VLANs that the switch leaves to others',
      (e, r) => {
        e.at('dvs-20').config.pvlanConfig = [{ primaryVlanId: 5, secondaryVlanId: 5, pvlanType: 'promiscuous' }];
        r['distributed_virtual_switch.fabric'].ignore_other_pvlan_mappings = true;
      },
    ],
    [
      'hosts that their own resources place',
      (_, r) => set(r['compute_cluster.main'], { host_managed: true, host_system_ids: null }),
    ],
    [
      'a host in standby',
      (e) => set(e.at('host-14').runtime, { connectionState: 'notResponding', powerState: 'standBy' }),
    ],
    [
      'a VM in a vApp',
      (e, r) => {
        e.objects.push({
          $type: 'VirtualApp',
          $id: 'resgroup-v9',
          name: 'app',
          parent: ref('ResourcePool', 'resgroup-11'),
        });
        set(e.at('vm-51'), { parent: undefined, resourcePool: ref('VirtualApp', 'resgroup-v9') });
        r['virtual_machine.web1'].resource_pool_id = 'resgroup-v9';
      },
    ],
    [
      'an uplink port group that only its name marks',
      (e) => e.objects.push(portGroup('dvportgroup-90', 'other-DVUplinks-89', trunk([0, 4094]))),
    ],
    [
      'a port group that NSX made',
      (e) => {
        e.objects.push(portGroup('dvportgroup-90', 'segment', vlan(0)));
        e.at('dvportgroup-90').config.backingType = 'nsx';
      },
    ],
    [
      'what data sources look up',
      (e, r) => {
        e.objects.push(vm(90, 'golden'), portGroup('dvportgroup-91', 'shared', vlan(5)), folder('group-v92', 'theirs'));
        hostNetwork(e).portgroup.push(hostPortGroup('legacy', 'vSwitch0'));
        e.objects.push({ ...e.at('network-24'), $id: 'network-93', name: 'legacy' });
        set(r, {
          'data.virtual_machine.golden': { id: uuidOf(90) },
          'data.network.shared': { id: 'dvportgroup-91' },
          'data.network.legacy': { id: 'network-93' },
          'data.folder.theirs': { id: 'group-v92' },
        });
      },
    ],
    [
      'VMs and standard switches, where no state manages any',
      (_, r) => {
        for (const address of Object.keys(r)) if (/^(virtual_machine|host_)/.test(address)) delete r[address];
      },
    ],
    [
      'a folder from before provider 0.4.0',
      (_, r) => set(r, { 'folder.web': { id: 'east/shop/web', datacenter: 'east', path: 'shop/web' } }),
    ],
    [
      'such a folder in the default datacenter',
      (_, r) => set(r, { 'folder.web': { id: '/shop/web', path: 'shop/web' } }),
    ],
    [
      'a VM from before provider 1.0.0',
      (_, r) => {
        r['virtual_machine.web1'] = {
          id: 'shop/web/web-1',
          name: 'web-1',
          folder: 'shop/web',
          datacenter: 'east',
          vcpu: '2',
          memory: '4096',
          network_interface: [{ label: 'front' }],
        };
      },
    ],
    [
      'a VM with no moid, as in provider 1.0.0',
      (_, r) => delete r['virtual_machine.web1'].moid && delete r['virtual_machine.web1'].disk[0].uuid,
    ],
    [
      'a datacenter with no moid, in a folder',
      (e, r) => {
        e.objects.push(folder('group-d90', 'europe', ref('Folder', 'group-d1')));
        e.at('datacenter-70').parent = ref('Folder', 'group-d90');
        set(r, {
          'datacenter.lab': { id: 'lab', name: 'lab', folder: '/europe/' },
          'folder.europe': { id: 'group-d90', path: 'europe', type: 'datacenter', datacenter_id: null },
        });
      },
    ],
  ])('%s', async (_, change) => {
    expect(await checkAfter(change)).toMatchObject({ findings: [], problems: [], warnings: [], unchecked: [] });
  });
});

describe('changes', () => {
  it.each([
    [
      'DRS and HA settings',
      'medium',
      'compute_cluster.main drs_advanced_options.TryBalanceVmsPerHost ha_enabled',
      (e) => {
        e.at('domain-c10').configurationEx.drsConfig.option = [];
        ha(e).enabled = false;
      },
    ],
    [
      'admission control turned off',
      'medium',
      'compute_cluster.main ha_admission_control_policy',
      (e) => set(ha(e), { admissionControlEnabled: false, admissionControlPolicy: undefined }),
    ],
    [
      'a percentage that state sets',
      'medium',
      'compute_cluster.main ha_admission_control_resource_percentage_cpu',
      (e, r) => {
        ha(e).admissionControlPolicy.autoComputePercentages = false;
        r['compute_cluster.main'].ha_admission_control_resource_percentage_auto_compute = false;
      },
    ],
    [
      'a host taken out of the cluster',
      'medium',
      'compute_cluster.main host_system_ids',
      (e) => e.at('domain-c10').host.pop(),
    ],
    [
      'a rule that lost a VM',
      'medium',
      'compute_cluster_vm_anti_affinity_rule.apart virtual_machine_ids',
      (e) => e.at('domain-c10').configurationEx.rule[1].vm.pop(),
    ],
    [
      'a rule of the opposite kind',
      'medium',
      'compute_cluster_vm_anti_affinity_rule.apart kind',
      (e) => set(e.at('domain-c10').configurationEx.rule[1], { $type: 'ClusterAffinityRuleSpec' }),
    ],
    [
      'a limit on a pool',
      'medium',
      'resource_pool.apps cpu_limit',
      (e) => set(e.at('resgroup-12').config.cpuAllocation, { limit: 100 }),
    ],
    [
      'a renamed folder, and nothing inside it',
      'low',
      'folder.shop path',
      (e) => set(e.at('group-v40'), { name: 'store' }),
    ],
    [
      'a VM moved to another folder',
      'medium',
      'virtual_machine.web1 folder',
      (e) => set(e.at('vm-51'), { parent: ref('Folder', 'group-v40') }),
    ],
    [
      'a VM moved to another datastore with its disks',
      'medium',
      'virtual_machine.web1 datastore_id',
      (e) => moveFiles(e, 'san2', 'datastore-32'),
    ],
    [
      'a disk moved to another datastore on its own',
      'medium',
      'virtual_machine.web1 disk[0].datastore_id',
      (e) => set(devices(e)[1].backing, { datastore: ref('Datastore', 'datastore-32') }),
    ],
    [
      'an extra setting that state names',
      'medium',
      'virtual_machine.web1 extra_config.nvram',
      (_, r) => set(r['virtual_machine.web1'].extra_config, { nvram: 'WEB-1.nvram' }),
    ],
    [
      'ports that are no longer blocked',
      'high',
      'distributed_port_group.back block_all_ports',
      (_, r) => set(r['distributed_port_group.back'], { block_all_ports: true }),
    ],
    [
      'MAC learning on a port group, which the provider never reads',
      'high',
      'distributed_port_group.back mac_learning_enabled',
      (e) =>
        set(ports(e, 'dvportgroup-23').macManagementPolicy, { macLearningPolicy: { inherited: false, enabled: true } }),
    ],
    [
      'MAC learning on a switch, and not on what inherits it',
      'high',
      'distributed_virtual_switch.fabric mac_learning_enabled',
      (e) => set(ports(e, 'dvs-20').macManagementPolicy, { macLearningPolicy: { inherited: false, enabled: true } }),
    ],
    ['a renamed VM', 'low', 'virtual_machine.web1 name', (e) => set(e.at('vm-51'), { name: 'www' })],
    [
      'a custom attribute',
      'low',
      'virtual_machine.web1 custom_attributes["101"]',
      (e) => set(e.at('vm-51'), { customValue: [{ $type: 'CustomFieldStringValue', key: 101, value: 'x' }] }),
    ],
    [
      'secure boot turned off',
      'high',
      'virtual_machine.web1 efi_secure_boot_enabled',
      (e) => set(e.at('vm-51').config, { bootOptions: {} }),
    ],
    [
      'an isolation setting taken away',
      'high',
      'virtual_machine.web1 extra_config["isolation.tools.copy.disable"]',
      (e) => e.at('vm-51').config.extraConfig.splice(1, 1),
    ],
    [
      'a VM with a new UUID',
      'medium',
      'virtual_machine.web1 uuid',
      (e) => set(e.at('vm-51').config, { uuid: uuidOf(99) }),
    ],
    [
      'a VM that was registered again',
      'medium',
      'virtual_machine.web1 moid',
      (e) => {
        e.at('vm-51').$id = 'vm-99';
        e.tags[0].$on.push('vm-99');
        for (const rule of e.at('domain-c10').configurationEx.rule.slice(0, 2))
          rule.vm[0] = ref('VirtualMachine', 'vm-99');
      },
    ],
    [
      'a VM made a template',
      'medium',
      'virtual_machine.web1 template',
      (e) => set(set(e.at('vm-51'), { resourcePool: undefined }).config, { template: true }),
    ],
    [
      'an extra NIC',
      'high',
      'virtual_machine.web1 network_interface[1]',
      (e) => devices(e).push(nic(4001, 'dvportgroup-23')),
    ],
    ['a removed NIC', 'medium', 'virtual_machine.web1 network_interface[0]', (e) => devices(e).pop()],
    [
      'a NIC on another network',
      'high',
      'virtual_machine.web1 network_interface[0].network_id',
      (e) => devices(e).splice(2, 1, nic(4000, 'dvportgroup-23')),
    ],
    [
      'a grown disk',
      'medium',
      'virtual_machine.web1 disk[0].size',
      (e) => devices(e).splice(1, 1, disk(2000, '6000C29-51', 41)),
    ],
    [
      'a swapped disk',
      'medium',
      'virtual_machine.web1 disk[0].uuid',
      (e) => devices(e).splice(1, 1, disk(2000, 'other')),
    ],
    ['an extra disk', 'medium', 'virtual_machine.web1 disk[1]', (e) => devices(e).push(disk(2001, 'other'))],
    ['a removed disk', 'medium', 'virtual_machine.web1 disk[0]', (e) => devices(e).splice(1, 1)],
    ['a detached tag', 'medium', 'virtual_machine.web2 tags', (e) => e.tags[0].$on.pop()],
    [
      'a tag where state has none',
      'medium',
      'distributed_virtual_switch.fabric tags',
      (e) => e.tags[0].$on.push('dvs-20'),
    ],
    [
      'a category that takes many tags',
      'medium',
      'tag_category.tier cardinality',
      (e) => set(e.categories[0], { cardinality: 'MULTIPLE' }),
    ],
    [
      'a NetFlow collector',
      'high',
      'distributed_virtual_switch.fabric netflow_collector_ip_address',
      (e) => set(e.at('dvs-20').config, { ipfixConfig: { collectorIpAddress: '203.0.113.9' } }),
    ],
    [
      'an uplink taken off a host',
      'medium',
      'distributed_virtual_switch.fabric host',
      (e) => e.at('dvs-20').config.host[0].config.backing.pnicSpec.pop(),
    ],
    [
      'a VLAN made a trunk',
      'high',
      'distributed_port_group.back vlan_id vlan_range',
      (e) => set(ports(e, 'dvportgroup-23'), { vlan: trunk([0, 4094]) }),
    ],
    [
      'a VLAN made private',
      'high',
      'distributed_port_group.back vlan_id port_private_secondary_vlan_id',
      (e) => set(ports(e, 'dvportgroup-23'), { vlan: privateVlan(20) }),
    ],
    [
      'uplinks in another order',
      'medium',
      'distributed_port_group.back active_uplinks',
      (e) => ports(e, 'dvportgroup-23').uplinkTeamingPolicy.uplinkPortOrder.activeUplinkPort.reverse(),
    ],
    [
      'forged transmits allowed by the newer policy alone',
      'high',
      'distributed_port_group.back allow_forged_transmits',
      (e) => set(ports(e, 'dvportgroup-23').macManagementPolicy, { inherited: false, forgedTransmits: true }),
    ],
    [
      'ports allowed to override security',
      'high',
      'distributed_port_group.back security_policy_override_allowed',
      (e) => set(e.at('dvportgroup-23').config.policy, { securityPolicyOverrideAllowed: true }),
    ],
    [
      "a standard switch's MTU and failback",
      'medium',
      'host_virtual_switch.storage mtu failback',
      (e) => set(set(hostNetwork(e).vswitch[1], { mtu: 9000 }).spec.policy.nicTeaming, { rollingOrder: true }),
    ],
    [
      'a "reject" put back to a switch that allows',
      'high',
      'host_port_group.storage allow_mac_changes',
      (_, r) => set(r['host_port_group.storage'], { allow_mac_changes: false }),
    ],
    [
      'another export behind a datastore',
      'medium',
      'nas_datastore.iso remote_path',
      (e) => set(e.at('datastore-33').info.nas, { remotePath: '/tmp' }),
    ],
    [
      'another extent',
      'medium',
      'vmfs_datastore.san disks',
      (e) => e.at('datastore-31').info.vmfs.extent.push({ diskName: 'naa.9' }),
    ],
    [
      'Storage DRS turned off',
      'medium',
      'datastore_cluster.gold sdrs_enabled',
      (e) => set(e.at('group-p30').podStorageDrsEntry.storageDrsConfig.podConfig, { enabled: false }),
    ],
    [
      'a role that gained a privilege',
      'high',
      'role.operator role_privileges',
      (e) => e.at('AuthorizationManager').roleList[3].privilege.push('Global.Settings'),
    ],
    [
      'an extra grant',
      'high',
      'entity_permissions.shop permissions',
      (e) => e.at('group-v40').permission.push(grant('group-v40', 'CORP\\everyone', -1)),
    ],
    [
      'a permission that now reaches all below it',
      'high',
      'entity_permissions.shop permissions',
      (_, r) => set(r['entity_permissions.shop'].permissions[0], { propagate: false }),
    ],
  ])('finds %s', async (_, severity, line, change) => {
    const { drift, problems } = await checkAfter(change);
    expect([lines(drift), drift[0]?.severity, problems]).toEqual([[`changed ${line}`], severity, []]);
  });

  it('finds files moved out of the datastore cluster, and names the datastores', async () => {
    const { drift } = await checkAfter((e, r) => {
      r['virtual_machine.web1'].datastore_cluster_id = 'group-p30';
      moveFiles(e, 'iso', 'datastore-33');
    });
    expect(lines(drift)).toEqual(['changed virtual_machine.web1 datastore_id']);
    expect(drift[0].detail).toContain('iso in place of san');
  });

  it('names a change of guest information, and shows neither value', async () => {
    const { drift } = await checkAfter((e) =>
      e.at('vm-51').config.extraConfig.splice(2, 1, option('guestinfo.userdata', 'bmV3c2VjcmV0')),
    );
    expect(lines(drift)).toEqual(['changed virtual_machine.web1 extra_config_private["guestinfo.userdata"]']);
    expect(JSON.stringify(drift)).not.toMatch(/cGFzc3dvcmQ|bmV3c2VjcmV0/);
  });
});

describe('deletions', () => {
  it.each([
    ['virtual_machine.web1', (e) => e.remove('vm-51')],
    ['distributed_port_group.back', (e) => e.remove('dvportgroup-23')],
    ['nas_datastore.iso', (e) => e.remove('datastore-33')],
    ['host_port_group.storage', (e) => hostNetwork(e).portgroup.pop()],
    ['compute_cluster_vm_affinity_rule.together', (e) => e.at('domain-c10').configurationEx.rule.shift()],
    ['role.operator', (e) => e.at('AuthorizationManager').roleList.pop()],
    ['entity_permissions.shop', (e) => set(e.at('group-v40'), { permission: [] })],
  ])('finds %s missing, and nothing else', async (address, change) => {
    const { drift, problems } = await checkAfter(change);
    expect([lines(drift), problems]).toEqual([[`missing ${address}`], []]);
  });

  it('does not take a VM that shares its UUID for a deleted one', async () => {
    const { drift } = await checkAfter((e, r) => {
      e.remove('vm-51');
      e.at('vm-52').config.uuid = r['virtual_machine.web2'].id = uuidOf(51);
    });
    expect(lines(drift).filter((line) => line.includes(' virtual_machine.'))).toEqual(['missing virtual_machine.web1']);
  });

  it.each([
    // State does not say which datacenter a datastore is in, so two resources cannot point to it.
    ['datacenter.east', 20, (e) => e.remove('datacenter-2')],
    ['tag.web', 2, (e) => e.tags.pop()],
    ['host_virtual_switch.storage', 1, (e) => hostNetwork(e).vswitch.pop() && hostNetwork(e).portgroup.pop()],
  ])('points what went with %s at it', async (address, followers, change) => {
    const { drift } = await checkAfter(change);
    const root = drift.find((finding) => finding.address === `vsphere_${address}`);
    expect(drift.filter(({ cause }) => cause === root.id)).toHaveLength(followers);
  });

  it('says how to get past a deleted port group, which stops every plan', async () => {
    const { drift } = await checkAfter((e) => e.remove('dvportgroup-23'));
    expect(drift[0].fix).toContain("terraform state rm 'vsphere_distributed_port_group.back'");
  });
});

describe('a datacenter, whose id is its name', () => {
  const rename = (estate, id = 'datacenter-2') => set(estate.at(id), { name: `old-${id}` });
  const forgetMoids = (resources) =>
    delete resources['datacenter.east'].moid && delete resources['datacenter.lab'].moid;

  it.each([
    ['deleted', 'missing datacenter.lab', 'deleted, not renamed', (e) => e.remove('datacenter-70')],
    ['renamed', 'changed datacenter.east name', 'renamed, not deleted', (e) => rename(e)],
    [
      'renamed, when only its cluster has its moid',
      'changed datacenter.east name',
      'renamed, not deleted',
      (e, r) => forgetMoids(r) && rename(e),
    ],
    [
      'deleted, when state has no moid',
      'missing datacenter.lab',
      'no moid',
      (e, r) => forgetMoids(r) && e.remove('datacenter-70'),
    ],
    [
      'deleted, beside one that is only looked up',
      'missing datacenter.lab',
      'no moid',
      (e, r) => {
        forgetMoids(r);
        delete r['datacenter.east'];
        r['data.datacenter.east'] = { id: 'datacenter-2', name: 'east' };
        e.remove('datacenter-70');
      },
    ],
    [
      'deleted and made again',
      'changed datacenter.lab moid',
      'another was made',
      (e) => {
        e.remove('datacenter-70');
        e.objects.push(...datacenter(80, 'lab'));
      },
    ],
    [
      'given by name where its moid belongs',
      'changed compute_cluster.main datacenter_id',
      'the name east in datacenter_id, where a managed object id (datacenter-2) belongs',
      (_, r) => {
        r['compute_cluster.main'].datacenter_id = 'east';
      },
    ],
  ])('is told to be %s', async (_, line, detail, change) => {
    const { drift, problems } = await checkAfter(change);
    expect([lines(drift), drift[0].detail, problems]).toEqual([[line], expect.stringContaining(detail), []]);
  });

  it('is a problem, not a guess, when either of two could have been renamed', async () => {
    const { drift, problems } = await checkAfter((e, r) => forgetMoids(r) && rename(e) && e.remove('datacenter-70'));
    expect(drift).toEqual([]);
    expect(problems).toMatchObject(
      Array(2).fill({ message: expect.stringContaining('deleted or is now old-datacenter-2') }),
    );
  });

  it('is named as the likely reason why a planned cluster was never made', async () => {
    const plan = [{ address: 'vsphere_compute_cluster.new', type: 'vsphere_compute_cluster', name: 'new' }];
    const { drift } = await checkAfter(undefined, { request: { plan } });
    expect(drift).toMatchObject([{ kind: 'missing', detail: expect.stringContaining('vsphere_datacenter.NAME.moid') }]);
  });

  it('says so when permissions name it by name', async () => {
    const { drift } = await checkAfter((_, r) => {
      r['entity_permissions.east'] = {
        ...r['entity_permissions.shop'],
        id: 'east',
        entity_id: 'east',
        entity_type: 'Datacenter',
      };
    });
    expect(drift).toMatchObject([{ kind: 'missing', detail: expect.stringContaining('managed object id') }]);
  });
});

describe('what was made by hand', () => {
  const rule = { $type: 'ClusterAntiAffinityRuleSpec', key: 9, name: 'extra' };

  it.each([
    ['vsphere_datacenter', '/extra', (e) => e.objects.push(...datacenter(80, 'extra'))],
    ['vsphere_folder', '/east/vm/extra', (e) => e.objects.push(folder('group-v90', 'extra'))],
    [
      'vsphere_resource_pool',
      '/east/host/compute/Resources/extra',
      (e) => e.objects.push(pool('resgroup-90', 'extra')),
    ],
    ['vsphere_virtual_machine', '/east/vm/shop/web/extra', (e) => e.objects.push(vm(90, 'extra'))],
    [
      'vsphere_distributed_port_group',
      '/east/network/extra',
      (e) => e.objects.push(portGroup('dvportgroup-90', 'extra', vlan(5))),
    ],
    [
      'vsphere_distributed_virtual_switch',
      '/east/network/extra',
      (e) => e.objects.push({ ...e.at('dvs-20'), $id: 'dvs-90', name: 'extra', uuid: SWITCH_UUID.replace('ee', 'ff') }),
    ],
    [
      'vsphere_host_virtual_switch',
      'tf-HostVirtualSwitch:host-13:extra',
      (e) => hostNetwork(e).vswitch.push(hostSwitch('extra')),
    ],
    [
      'vsphere_host_port_group',
      'tf-HostPortGroup:host-13:extra',
      (e) => hostNetwork(e).portgroup.push(hostPortGroup('extra', 'vSwitch0')),
    ],
    [
      'vsphere_compute_cluster_vm_anti_affinity_rule',
      '{"compute_cluster_path":"/east/host/compute","name":"extra"}',
      (e) => e.at('domain-c10').configurationEx.rule.push(rule),
    ],
  ])('is offered for import as %s', async (type, id, change) => {
    const { drift } = await checkAfter(change);
    expect(drift).toMatchObject([{ kind: 'unmanaged', severity: 'info', object: { name: 'extra' } }]);
    expect(drift[0].fix).toContain(`to = ${type}.extra`);
    expect(drift[0].fix).toContain(`id = ${JSON.stringify(id)}`);
  });

  it('includes a role that nobody holds, only where Terraform manages roles', async () => {
    const addRole = (e) => e.at('AuthorizationManager').roleList.push(role(777, 'spare', ['Global.Settings']));
    const [managing, other] = await Promise.all([
      checkAfter(addRole),
      checkAfter((e, r) => addRole(e) && delete r['role.operator']),
    ]);
    expect([lines(managing.drift), lines(other.drift)]).toEqual([['unmanaged spare'], ['unmanaged operator']]);
  });

  it('includes a grant, and the role that it gives', async () => {
    const { drift } = await checkAfter((e) => {
      e.at('AuthorizationManager').roleList.push(role(777, 'backdoor', ['Global.Settings']));
      e.at('group-v41').permission.push(grant('group-v41', 'CORP\\temps', 777));
    });
    expect(lines(drift)).toEqual(['unmanaged backdoor', 'unmanaged web']);
    expect(drift.find(({ object }) => object.type === 'permissions').detail).toBe('They give access to corp\\temps.');
  });

  it.each([
    [true, 'high'],
    [false, 'info'],
  ])('includes a port mirror (enabled: %s) as %s', async (enabled, severity) => {
    const session = { key: '1', name: 'span', enabled, destinationPort: { ipAddress: '203.0.113.9' } };
    const { drift } = await checkAfter((e) => set(e.at('dvs-20').config, { vspanSession: [session] }));
    expect(drift).toMatchObject([
      { kind: 'unmanaged', severity, object: { type: 'port-mirror' }, place: { name: 'fabric' } },
    ]);
  });
});

it.each([
  ['Folder shop was renamed to store', (e) => set(e.at('group-v40'), { name: 'store' })],
  ['Folder shop/web was moved to web', (e) => set(e.at('group-v41'), { parent: ref('Folder', 'group-v3') })],
  ['Datacenter lab was replaced', (_, r) => set(r['datacenter.lab'], { moid: 'datacenter-999' })],
  [
    'Cluster compute: datacenter_id holds a name, not a managed object id',
    (_, r) => set(r['compute_cluster.main'], { datacenter_id: 'east' }),
  ],
])('says "%s"', async (title, change) => {
  expect((await checkAfter(change)).drift).toMatchObject([{ title }]);
});

describe('failback on a standard switch, which provider 2.14.0 began to record the wrong way round', () => {
  const PROVIDERS = {
    'an earlier': {},
    'a later': { evc_mode: '' },
    'an unknown': { nvme_controller_count: 0, vsan_esa_enabled: false },
  };

  it.each([
    ['an earlier', false, true, []],
    ['an earlier', false, false, [{ expected: false, actual: true }]],
    ['a later', false, false, []],
    ['a later', true, true, []],
    ['a later', false, true, [{ expected: true, actual: false }]],
    ['an unknown', false, false, []],
    ['an unknown', false, true, []],
    ['an unknown', true, true, [{ expected: true, actual: false }]],
  ])(
    'from %s provider, %s against a rollingOrder of %s gives %j',
    async (provider, failback, rollingOrder, changes) => {
      const { drift } = await checkAfter((e, r) => {
        for (const each of Object.values(r)) set(each, PROVIDERS[provider]);
        set(r['host_virtual_switch.storage'], { failback });
        set(r['host_port_group.storage'], { failback, allow_promiscuous: false });
        set(hostNetwork(e).vswitch[1].spec.policy.nicTeaming, { rollingOrder });
        hostNetwork(e).portgroup[2].spec.policy = {
          security: { allowPromiscuous: false },
          nicTeaming: { rollingOrder },
        };
      });
      expect(drift.flatMap((finding) => finding.changes)).toMatchObject([...changes, ...changes]);
    },
  );
});

it('names a tag that no state manages, in findings and for checks', async () => {
  const where = 'vm.tags.exists(id, lookUp("tag", id).name == "exempt")';
  const checks = [
    { id: 'no-exemptions', on: 'virtual-machine', where, require: 'false', severity: 'low', message: 'No' },
  ];
  const { findings, problems } = await checkAfter(
    (e) => e.tags.push({ ...e.tags[0], id: 'urn:vmomi:InventoryServiceTag:9:GLOBAL', name: 'exempt', $on: ['vm-51'] }),
    { files: { 'policy.yaml': JSON.stringify({ checks }) }, config: { policies: ['./policy.yaml'] } },
  );
  expect(problems).toEqual([]);
  expect(findings).toMatchObject([{ title: 'VM web-1: tags gained exempt' }, { check: 'no-exemptions' }]);
});
