import { CATEGORY, SWITCH_UUID, TAG, uuidOf } from './estate.ts';

const untagged = { tags: null, custom_attributes: {} };
const inEast = { datacenter_id: 'datacenter-2', ...untagged };

const portPolicy = {
  allow_promiscuous: false,
  allow_forged_transmits: false,
  allow_mac_changes: false,
  active_uplinks: ['up1', 'up2'],
  standby_uplinks: [],
  teaming_policy: 'loadbalance_srcid',
  failback: true,
  block_all_ports: false,
  vlan_range: [],
  port_private_secondary_vlan_id: null,
};

function portGroup(id, name, vlan_id) {
  const settings = {
    auto_expand: true,
    number_of_ports: 0,
    type: 'earlyBinding',
    port_config_reset_at_disconnect: true,
    security_policy_override_allowed: false,
  };
  return { id, name, vlan_id, distributed_virtual_switch_uuid: SWITCH_UUID, ...settings, ...portPolicy, ...untagged };
}

export function vmAttributes(number, name) {
  return {
    id: uuidOf(number),
    uuid: uuidOf(number),
    moid: `vm-${number}`,
    name,
    annotation: '007 & <co>\n',
    folder: 'shop/web',
    resource_pool_id: 'resgroup-12',
    host_system_id: 'host-13',
    datastore_id: 'datastore-31',
    datastore_cluster_id: null,
    guest_id: 'ubuntu64Guest',
    hardware_version: 19,
    firmware: 'efi',
    efi_secure_boot_enabled: true,
    num_cpus: 2,
    memory: 4096,
    cpu_share_level: 'normal',
    cpu_share_count: 2000,
    extra_config: { 'isolation.tools.copy.disable': 'TRUE', 'guestinfo.userdata': 'cGFzc3dvcmQ' },
    network_interface: [
      { key: 4000, network_id: 'dvportgroup-22', adapter_type: 'vmxnet3', use_static_mac: false, mac_address: '' },
    ],
    disk: [
      {
        key: 2000,
        label: 'disk0',
        uuid: `6000C29-${number}`,
        size: 40,
        thin_provisioned: true,
        attach: false,
        datastore_id: 'datastore-31',
        path: 'old.vmdk',
      },
    ],
    tags: [TAG],
    custom_attributes: null,
  };
}

function rule(key, name) {
  return {
    id: `domain-c10:${key}`,
    compute_cluster_id: 'domain-c10',
    name,
    enabled: true,
    mandatory: false,
    virtual_machine_ids: [uuidOf(52), uuidOf(51)],
  };
}

/** The attributes of each resource, by its address without `vsphere_`. */
export function cleanResources() {
  return structuredClone({
    'datacenter.east': { id: 'east', name: 'east', moid: 'datacenter-2', folder: null, ...untagged },
    'datacenter.lab': { id: 'lab', name: 'lab', moid: 'datacenter-70', folder: null, ...untagged },
    'compute_cluster.main': {
      id: 'domain-c10',
      name: 'compute',
      folder: '',
      resource_pool_id: 'resgroup-11',
      host_system_ids: ['host-13', 'host-14'],
      drs_enabled: true,
      drs_automation_level: 'fullyAutomated',
      drs_advanced_options: { TryBalanceVmsPerHost: '1' },
      ha_enabled: true,
      ha_admission_control_policy: 'resourcePercentage',
      ha_admission_control_host_failure_tolerance: 1,
      ha_admission_control_performance_tolerance: 100,
      ha_admission_control_resource_percentage_auto_compute: true,
      ha_admission_control_resource_percentage_cpu: 100,
      ha_admission_control_slot_policy_explicit_cpu: 32,
      ...inEast,
    },
    'compute_cluster_vm_affinity_rule.together': rule(1, 'together'),
    'compute_cluster_vm_anti_affinity_rule.apart': rule(2, 'apart'),
    'compute_cluster_vm_host_rule.pinned': {
      id: 'domain-c10:3',
      compute_cluster_id: 'domain-c10',
      name: 'pinned',
      enabled: true,
      mandatory: true,
      vm_group_name: 'licensed',
      affinity_host_group_name: 'rack-a',
      anti_affinity_host_group_name: '',
    },
    'compute_cluster_vm_group.licensed': {
      id: 'domain-c10:licensed',
      name: 'licensed',
      virtual_machine_ids: [uuidOf(52)],
    },
    'compute_cluster_host_group.a': { id: 'domain-c10:rack-a', name: 'rack-a', host_system_ids: ['host-13'] },
    'host.a': {
      id: 'host-13',
      hostname: 'ESX-A',
      datacenter: null,
      cluster: 'domain-c10',
      connected: true,
      maintenance: false,
      lockdown: 'normal',
      services: [{ ntpd: [{ enabled: true, policy: 'on', ntp_servers: ['ntp1.example.com', 'ntp2.example.com'] }] }],
      ...untagged,
    },
    'data.host.b': { id: 'host-14' },
    'vnic.storage': {
      id: 'host-13_vmk1',
      host: 'host-13',
      portgroup: 'storage',
      distributed_switch_port: null,
      distributed_port_group: null,
      ipv4: [{ dhcp: false, ip: '10.30.0.11', netmask: '255.255.255.0', gw: '' }],
      ipv6: [],
      mac: '00:50:56:6a:00:01',
      mtu: 1500,
      netstack: 'defaultTcpipStack',
      services: ['vmotion'],
    },
    'resource_pool.apps': {
      id: 'resgroup-12',
      name: 'apps',
      parent_resource_pool_id: 'resgroup-11',
      cpu_limit: -1,
      memory_limit: 8192,
      cpu_share_level: 'normal',
      cpu_shares: 0,
      cpu_expandable: true,
      ...untagged,
    },
    'folder.shop': { id: 'group-v40', path: 'shop', type: 'vm', ...inEast },
    'folder.web': { id: 'group-v41', path: 'shop/web', type: 'vm', ...inEast },
    'distributed_virtual_switch.fabric': {
      id: SWITCH_UUID,
      name: 'fabric',
      max_mtu: 9000,
      uplinks: ['up1', 'up2'],
      host: [{ host_system_id: 'host-13', devices: ['vmnic2', 'vmnic3'] }],
      netflow_collector_ip_address: '',
      pvlan_mapping: [],
      vlan_id: 0,
      ...portPolicy,
      ...inEast,
    },
    'distributed_port_group.front': portGroup('dvportgroup-22', 'front 10.1.0.0%2f24', 10),
    'distributed_port_group.back': portGroup('dvportgroup-23', 'back', 20),
    'host_virtual_switch.storage': {
      id: 'tf-HostVirtualSwitch:host-13:vSwitch1',
      name: 'vSwitch1',
      host_system_id: 'host-13',
      mtu: 1500,
      number_of_ports: 128,
      network_adapters: ['vmnic1'],
      active_nics: ['vmnic1'],
      failback: true,
      allow_promiscuous: false,
      allow_forged_transmits: true,
      allow_mac_changes: true,
    },
    'host_port_group.storage': {
      id: 'tf-HostPortGroup:host-13:storage',
      name: 'storage',
      host_system_id: 'host-13',
      virtual_switch_name: 'vSwitch1',
      vlan_id: 30,
      allow_promiscuous: null,
      allow_forged_transmits: null,
      allow_mac_changes: null,
      failback: null,
    },
    'virtual_machine.web1': vmAttributes(51, 'web-1'),
    'virtual_machine.web2': vmAttributes(52, 'web-2'),
    'datastore_cluster.gold': {
      id: 'group-p30',
      name: 'gold',
      folder: '',
      sdrs_enabled: true,
      sdrs_automation_level: 'automated',
      ...inEast,
    },
    'vmfs_datastore.san': {
      id: 'datastore-31',
      name: 'san',
      disks: ['naa.1'],
      datastore_cluster_id: 'group-p30',
      folder: '',
      free_space: 900,
      ...untagged,
    },
    'nas_datastore.iso': {
      id: 'datastore-33',
      name: 'iso',
      remote_hosts: ['nas'],
      remote_path: '/iso',
      security_type: '',
      datastore_cluster_id: '',
      folder: '',
      ...untagged,
    },
    'tag_category.tier': {
      id: CATEGORY,
      name: 'tier',
      description: '',
      cardinality: 'SINGLE',
      associable_types: ['VirtualMachine'],
    },
    'tag.web': { id: TAG, name: 'web', description: '', category_id: CATEGORY },
    'role.operator': { id: '501', name: 'operator', role_privileges: ['VirtualMachine.Interact.PowerOn'] },
    'entity_permissions.shop': {
      id: 'group-v40',
      entity_id: 'group-v40',
      entity_type: 'Folder',
      permissions: [{ user_or_group: 'corp\\shop-ops', is_group: true, propagate: true, role_id: '501' }],
    },
  });
}

/** An address that starts with `data.` is a data source. */
export function stateOf(resources) {
  return {
    version: 4,
    terraform_version: '1.11.4',
    serial: 1,
    lineage: 'vsphere-tests',
    outputs: {},
    resources: Object.entries(resources).map(([address, attributes]) => {
      const [name, type, mode = 'managed'] = address.split('.').reverse();
      const provider = 'provider["registry.terraform.io/hashicorp/vsphere"]';
      return { mode, type: `vsphere_${type}`, name, provider, instances: [{ schema_version: 0, attributes }] };
    }),
  };
}
