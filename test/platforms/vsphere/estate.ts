import { ref } from './simulator.ts';

export const SWITCH_UUID = '50 0a 11 22 33 44 55 66-77 88 99 aa bb cc dd ee';
export const CATEGORY = 'urn:vmomi:InventoryServiceCategory:11111111-0000-4000-8000-000000000001:GLOBAL';
export const TAG = 'urn:vmomi:InventoryServiceTag:22222222-0000-4000-8000-000000000002:GLOBAL';
export const uuidOf = (number) => `420a0000-0000-4000-8000-${String(number).padStart(12, '0')}`;

const VLAN = 'VmwareDistributedVirtualSwitch';
export const vlan = (vlanId) => ({ $type: `${VLAN}VlanIdSpec`, inherited: false, vlanId });
export const trunk = (...ranges) => ({
  $type: `${VLAN}TrunkVlanSpec`,
  inherited: false,
  vlanId: ranges.map(([start, end]) => ({ start, end })),
});
export const privateVlan = (pvlanId) => ({ $type: `${VLAN}PvlanSpec`, inherited: false, pvlanId });
export const option = (key, value) => ({ $type: 'OptionValue', key, value: { $type: 'xsd:string', $text: value } });

const inFolder = (id) => ref('Folder', id);
const allocation = (limit = -1) => ({
  reservation: 0,
  expandableReservation: true,
  limit,
  shares: { shares: 4000, level: 'normal' },
});

export function folder($id, name, parent = inFolder('group-v3')) {
  return { $type: 'Folder', $id, name, parent };
}

/** A datacenter and its four hidden folders, whose ids follow its own. */
export function datacenter(number, name, parent = 'group-d1') {
  const $id = `datacenter-${number}`;
  const ids = {
    vm: `group-v${number + 1}`,
    host: `group-h${number + 2}`,
    datastore: `group-s${number + 3}`,
    network: `group-n${number + 4}`,
  };
  const links = Object.entries(ids).map(([section, id]) => [`${section}Folder`, inFolder(id)]);
  return [
    { $type: 'Datacenter', $id, name, parent: inFolder(parent), ...Object.fromEntries(links) },
    ...Object.entries(ids).map(([section, id]) => folder(id, section, ref('Datacenter', $id))),
  ];
}

export function pool($id, name, parent = ref('ResourcePool', 'resgroup-11')) {
  return {
    $type: 'ResourcePool',
    $id,
    name,
    parent,
    config: { cpuAllocation: allocation(), memoryAllocation: allocation(8192) },
  };
}

function portConfig(inherited, vlanSpec) {
  const policy = (value) => ({ inherited, value });
  return {
    $type: 'VMwareDVSPortSetting',
    blocked: policy(false),
    vlan: vlanSpec,
    uplinkTeamingPolicy: {
      inherited,
      policy: policy('loadbalance_srcid'),
      rollingOrder: policy(false),
      uplinkPortOrder: { inherited, activeUplinkPort: ['up1', 'up2'] },
    },
    securityPolicy: {
      inherited,
      allowPromiscuous: policy(false),
      macChanges: policy(false),
      forgedTransmits: policy(false),
    },
    macManagementPolicy: { inherited, allowPromiscuous: false, macChanges: false, forgedTransmits: false },
  };
}

export function portGroup($id, name, vlanSpec) {
  const config = {
    key: $id,
    numPorts: 8,
    distributedVirtualSwitch: ref('VmwareDistributedVirtualSwitch', 'dvs-20'),
    defaultPortConfig: portConfig(true, vlanSpec),
    type: 'earlyBinding',
    policy: { portConfigResetAtDisconnect: true, securityPolicyOverrideAllowed: false },
    autoExpand: true,
  };
  return { $type: 'DistributedVirtualPortgroup', $id, name, parent: inFolder('group-n6'), config };
}

const hostPolicy = () => ({
  security: { allowPromiscuous: false, macChanges: true, forgedTransmits: true },
  nicTeaming: { policy: 'loadbalance_srcid', rollingOrder: false, nicOrder: { activeNic: ['vmnic1'] } },
});

export function hostSwitch(name) {
  return {
    name,
    numPorts: 2560,
    mtu: 1500,
    spec: { numPorts: 128, bridge: { nicDevice: ['vmnic1'] }, policy: hostPolicy() },
  };
}

export function hostPortGroup(name, vswitchName, vlanId = 0) {
  return { computedPolicy: hostPolicy(), spec: { name, vlanId, vswitchName, policy: { security: {} } } };
}

export function vmk(device, portgroup) {
  const ip = { dhcp: false, ipAddress: '10.30.0.11', subnetMask: '255.255.255.0' };
  return {
    device,
    portgroup,
    spec: { ip, mac: '00:50:56:6a:00:01', mtu: 1500, netStackInstanceKey: 'defaultTcpipStack' },
  };
}

export function selection(nicType, ...devices) {
  return { nicType, selectedVnic: devices.map((device) => `${nicType}.key-vim.host.VirtualNic-${device}`) };
}

function host($id, name, network) {
  return {
    $type: 'HostSystem',
    $id,
    name,
    parent: ref('ClusterComputeResource', 'domain-c10'),
    runtime: { connectionState: 'connected', powerState: 'poweredOn', inMaintenanceMode: false },
    config: {
      lockdownMode: 'lockdownNormal',
      service: {
        service: [
          { key: 'TSM-SSH', running: false, policy: 'off' },
          { key: 'ntpd', running: true, policy: 'on' },
        ],
      },
      dateTimeInfo: { ntpConfig: { server: ['ntp2.example.com', 'ntp1.example.com'] } },
      virtualNicManagerInfo: { netConfig: [selection('management', 'vmk0'), selection('vmotion', 'vmk1')] },
      network: {
        vnic: [vmk('vmk0', 'Management Network'), ...(network?.vnic ?? [])],
        vswitch: [hostSwitch('vSwitch0'), ...(network?.vswitch ?? [])],
        portgroup: [
          hostPortGroup('VM Network', 'vSwitch0'),
          hostPortGroup('Management Network', 'vSwitch0'),
          ...(network?.portgroup ?? []),
        ],
      },
      firewall: { defaultPolicy: { incomingBlocked: true, outgoingBlocked: false } },
    },
  };
}

export function nic(key, portgroupKey) {
  return {
    $type: 'VirtualVmxnet3',
    key,
    backing: { port: { switchUuid: SWITCH_UUID, portgroupKey } },
    addressType: 'assigned',
    macAddress: `00:50:56:00:00:0${key % 10}`,
  };
}

export function disk(key, uuid, gibibytes = 40) {
  const backing = {
    fileName: '[san] disk.vmdk',
    datastore: ref('Datastore', 'datastore-31'),
    diskMode: 'persistent',
    thinProvisioned: true,
    uuid,
  };
  return {
    $type: 'VirtualDisk',
    key,
    backing,
    capacityInKB: gibibytes * 2 ** 20,
    capacityInBytes: gibibytes * 2 ** 30,
  };
}

export function vm(number, name) {
  return {
    $type: 'VirtualMachine',
    $id: `vm-${number}`,
    name,
    parent: inFolder('group-v41'),
    resourcePool: ref('ResourcePool', 'resgroup-12'),
    runtime: { host: ref('HostSystem', 'host-13'), connectionState: 'connected', powerState: 'poweredOn' },
    config: {
      uuid: uuidOf(number),
      version: 'vmx-19',
      guestId: 'ubuntu64Guest',
      annotation: '007 & <co>\n',
      files: { vmPathName: `[san] ${name}/${name}.vmx` },
      hardware: {
        numCPU: 2,
        memoryMB: 4096,
        device: [
          { $type: 'VirtualIDEController', key: 200 },
          disk(2000, `6000C29-${number}`),
          nic(4000, 'dvportgroup-22'),
        ],
      },
      cpuAllocation: allocation(),
      extraConfig: [
        option('nvram', `${name}.nvram`),
        option('isolation.tools.copy.disable', 'TRUE'),
        option('guestinfo.userdata', 'cGFzc3dvcmQ'),
      ],
      bootOptions: { efiSecureBootEnabled: true },
      firmware: 'efi',
    },
  };
}

function datastore($id, name, parent, info) {
  return { $type: 'Datastore', $id, name, parent, info: { freeSpace: 1, ...info } };
}

export function role(roleId, name, privilege, extra) {
  return {
    $type: 'AuthorizationRole',
    roleId,
    system: roleId < 0,
    name,
    info: { label: name },
    privilege: ['System.Anonymous', 'System.Read', 'System.View', ...privilege],
    ...extra,
  };
}

export function grant(entity, principal, roleId) {
  return { $type: 'Permission', entity: inFolder(entity), principal, group: true, roleId, propagate: true };
}

function cluster() {
  const rule = ($type, key, name) => ({
    $type,
    key,
    enabled: true,
    name,
    mandatory: false,
    userCreated: true,
    vm: [ref('VirtualMachine', 'vm-51'), ref('VirtualMachine', 'vm-52')],
  });
  const admissionControlPolicy = {
    $type: 'ClusterFailoverResourcesAdmissionControlPolicy',
    cpuFailoverResourcesPercent: 50,
    failoverLevel: 1,
    resourceReductionToToleratePercent: 100,
    autoComputePercentages: true,
  };
  return {
    $type: 'ClusterComputeResource',
    $id: 'domain-c10',
    name: 'compute',
    parent: inFolder('group-h4'),
    resourcePool: ref('ResourcePool', 'resgroup-11'),
    host: [ref('HostSystem', 'host-14'), ref('HostSystem', 'host-13')],
    configurationEx: {
      $type: 'ClusterConfigInfoEx',
      dasConfig: { enabled: true, admissionControlEnabled: true, admissionControlPolicy },
      drsConfig: { enabled: true, defaultVmBehavior: 'fullyAutomated', option: [option('TryBalanceVmsPerHost', '1')] },
      rule: [
        rule('ClusterAffinityRuleSpec', 1, 'together'),
        rule('ClusterAntiAffinityRuleSpec', 2, 'apart'),
        {
          $type: 'ClusterVmHostRuleInfo',
          key: 3,
          enabled: true,
          name: 'pinned',
          mandatory: true,
          vmGroupName: 'licensed',
          affineHostGroupName: 'rack-a',
        },
      ],
      group: [
        { $type: 'ClusterVmGroup', name: 'licensed', vm: [ref('VirtualMachine', 'vm-52')] },
        { $type: 'ClusterHostGroup', name: 'rack-a', host: [ref('HostSystem', 'host-13')] },
      ],
    },
  };
}

function distributedSwitch() {
  const config = {
    $type: 'VMwareDVSConfigInfo',
    uplinkPortPolicy: { uplinkPortName: ['up1', 'up2'] },
    uplinkPortgroup: ref('DistributedVirtualPortgroup', 'dvportgroup-21'),
    defaultPortConfig: portConfig(false, vlan(0)),
    host: [
      {
        config: {
          host: ref('HostSystem', 'host-13'),
          backing: { pnicSpec: [{ pnicDevice: 'vmnic3' }, { pnicDevice: 'vmnic2' }] },
        },
      },
    ],
    maxMtu: 9000,
  };
  return {
    $type: 'VmwareDistributedVirtualSwitch',
    $id: 'dvs-20',
    name: 'fabric',
    parent: inFolder('group-n6'),
    uuid: SWITCH_UUID,
    config,
  };
}

/** The live side of `state.ts`, with what vCenter installs by itself. */
export function cleanEstate() {
  const pod = ref('StoragePod', 'group-p30');
  const agent = vm(60, 'vCLS-5f1c');
  const template = vm(61, 'ubuntu-template');
  const objects = [
    {
      $type: 'Folder',
      $id: 'group-d1',
      name: 'Datacenters',
      permission: [grant('group-d1', 'VSPHERE.LOCAL\\Administrators', -1)],
    },
    ...datacenter(2, 'east'),
    ...datacenter(70, 'lab'),
    cluster(),
    pool('resgroup-11', 'Resources', ref('ClusterComputeResource', 'domain-c10')),
    pool('resgroup-12', 'apps'),
    host('host-13', 'esx-a', {
      vswitch: [hostSwitch('vSwitch1')],
      vnic: [vmk('vmk1', 'storage')],
      portgroup: [hostPortGroup('storage', 'vSwitch1', 30)],
    }),
    host('host-14', 'esx-b'),
    distributedSwitch(),
    portGroup('dvportgroup-21', 'fabric-DVUplinks-20', trunk([0, 4094])),
    portGroup('dvportgroup-22', 'front 10.1.0.0%2f24', vlan(10)),
    portGroup('dvportgroup-23', 'back', vlan(20)),
    { $type: 'Network', $id: 'network-24', name: 'VM Network', parent: inFolder('group-n6') },
    {
      $type: 'StoragePod',
      $id: pod.id,
      name: 'gold',
      parent: inFolder('group-s5'),
      podStorageDrsEntry: { storageDrsConfig: { podConfig: { enabled: true, defaultVmBehavior: 'automated' } } },
    },
    datastore('datastore-31', 'san', pod, { vmfs: { extent: [{ diskName: 'naa.1' }] } }),
    datastore('datastore-32', 'san2', pod, { vmfs: { extent: [{ diskName: 'naa.2' }] } }),
    datastore('datastore-33', 'iso', inFolder('group-s5'), {
      nas: { remoteHost: 'nas', remotePath: '/iso', remoteHostNames: ['nas'] },
    }),
    { ...folder('group-v40', 'shop'), permission: [grant('group-v40', 'CORP\\Shop-Ops', 501)] },
    { ...folder('group-v41', 'web', inFolder('group-v40')), permission: [grant('group-v40', 'CORP\\Shop-Ops', 501)] },
    { ...folder('group-v42', 'vCLS'), permission: [grant('group-v42', 'VSPHERE.LOCAL\\vCLSAdmin', 9)] },
    folder('group-v43', 'Discovered virtual machine'),
    vm(51, 'web-1'),
    vm(52, 'web-2'),
    { ...agent, parent: inFolder('group-v42') },
    { ...template, resourcePool: undefined, config: { ...template.config, template: true } },
    {
      $type: 'AuthorizationManager',
      $id: 'AuthorizationManager',
      roleList: [
        role(-1, 'Admin', ['Global.Settings']),
        role(4, 'VirtualMachinePowerUser', [], { info: { label: 'Virtual machine power user (sample)' } }),
        role(9, 'vCLSAdmin', []),
        role(501, 'operator', ['VirtualMachine.Interact.PowerOn']),
      ],
    },
  ];
  return {
    objects,
    categories: [
      {
        id: CATEGORY,
        name: 'tier',
        description: '',
        cardinality: 'SINGLE',
        associable_types: ['urn:vim25:VirtualMachine'],
      },
    ],
    tags: [{ id: TAG, name: 'web', description: '', category_id: CATEGORY, $on: ['vm-51', 'vm-52'] }],
    events: [],
    at(id) {
      return this.objects.find(({ $id }) => $id === id);
    },
    /** Deletes objects, with all that they hold. */
    remove(...ids) {
      const held = this.objects.filter(({ parent }) => ids.includes(parent?.id)).map(({ $id }) => $id);
      this.objects = this.objects.filter(({ $id }) => !ids.includes($id));
      if (held.length > 0) this.remove(...held);
    },
  };
}
