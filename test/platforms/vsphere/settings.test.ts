import { describe, expect, it } from 'vitest';
import { disk, option } from './estate.ts';
import { ref } from './simulator.ts';
import { checkAfter, lines } from './support.ts';

const set = Object.assign;
const devices = (estate) => estate.at('vm-51').config.hardware.device;
const web = (resources) => resources['virtual_machine.web1'];

function put(object, path, value) {
  const steps = path.split('.');
  const last = steps.pop();
  let holder = object;
  for (const step of steps) {
    holder[step] ??= {};
    holder = holder[step];
  }
  holder[last] = value;
}

const VM = ['vm-51', 'virtual_machine.web1'];
const POD = ['group-p30', 'datastore_cluster.gold'];
const SWITCH = ['dvs-20', 'distributed_virtual_switch.fabric'];
const SDRS = 'podStorageDrsEntry.storageDrsConfig.podConfig';
const DISK = 'config.hardware.device.1';
const scsi = ($type, sharedBus, busNumber = 0) => ({ $type, key: 1000 + busNumber, busNumber, sharedBus });
const iso = (fileName) => ({
  $type: 'VirtualCdrom',
  key: 3000,
  backing: { $type: 'VirtualCdromIsoBackingInfo', fileName },
});
const mount = (host, accessMode) => ({
  $type: 'DatastoreHostMount',
  key: ref('HostSystem', host),
  mountInfo: { accessMode },
});
const vapp = (value) => [
  { id: 'password', userConfigurable: true, value },
  { id: 'other', userConfigurable: true, value },
];
const shares = (limit) => [{ key: 'virtualMachine', allocationInfo: { limit } }];

/** The object, the attribute and its value in state, then the property with an equal value and with another. */
const SETTINGS = [
  [VM, 'boot_retry_enabled', false, 'config.bootOptions.bootRetryEnabled', false, true],
  [VM, 'hv_mode', 'hvAuto', 'config.flags.virtualExecUsage', 'hvAuto', 'hvOff'],
  [VM, 'cpu_performance_counters_enabled', false, 'config.vPMCEnabled', false, true],
  [VM, 'memory_reservation_locked_to_max', true, 'config.memoryReservationLockedToMax', true, false],
  [
    VM,
    'num_cores_per_numa_node',
    0,
    'config.numaInfo',
    { autoCoresPerNumaNode: true, coresPerNumaNode: 2 },
    { coresPerNumaNode: 2 },
  ],
  [VM, 'sync_time_with_host_periodically', false, 'config.tools.syncTimeWithHost', false, true],
  [VM, 'tools_upgrade_policy', 'manual', 'config.tools.toolsUpgradePolicy', 'manual', 'upgradeAtPowerCycle'],
  [VM, 'run_tools_scripts_after_resume', true, 'config.tools.afterResume', true, false],
  [
    VM,
    'scsi_type',
    'pvscsi',
    'config.hardware.device.0',
    scsi('ParaVirtualSCSIController', 'noSharing'),
    scsi('VirtualLsiLogicController', 'noSharing'),
  ],
  [
    VM,
    'scsi_bus_sharing',
    'noSharing',
    'config.hardware.device.0',
    scsi('ParaVirtualSCSIController', 'noSharing'),
    scsi('ParaVirtualSCSIController', 'physicalSharing'),
  ],
  [VM, 'cdrom', [], 'config.hardware.device.0', iso('[] /usr/lib/vmware/isoimages/linux.iso'), iso('[iso] rescue.iso')],
  [VM, 'cdrom', [{ path: '/os/a.iso' }], 'config.hardware.device.0', iso('[iso] os/a.iso'), iso('[iso] os/b.iso')],
  [VM, 'vtpm', [{ version: '2.0' }], 'config.hardware.device.0', { $type: 'VirtualTPM', key: 11_000 }, iso('')],
  [
    VM,
    'vapp',
    [{ properties: { password: 'first-s3cret' } }],
    'config.vAppConfig.property',
    vapp('first-s3cret'),
    vapp('other-s3cret'),
  ],
  [VM, 'disk.0.io_reservation', 0, `${DISK}.storageIOAllocation.reservation`, 0, 50],
  [VM, 'disk.0.io_share_level', 'normal', `${DISK}.storageIOAllocation.shares.level`, 'normal', 'high'],
  [VM, 'disk.0.eagerly_scrub', false, `${DISK}.backing.eagerlyScrub`, undefined, true],
  [VM, 'disk.0.write_through', false, `${DISK}.backing.writeThrough`, false, true],
  [
    VM,
    'network_interface.0.bandwidth_share_level',
    'low',
    'config.hardware.device.2.resourceAllocation.share.level',
    'low',
    'high',
  ],
  [
    ['domain-c10', 'compute_cluster.main'],
    'evc_mode',
    '',
    'summary',
    { numHosts: 2 },
    { currentEVCModeKey: 'intel-skylake' },
  ],
  [
    SWITCH,
    'network_resource_control_version',
    'version3',
    'config.networkResourceControlVersion',
    'version3',
    'version2',
  ],
  [SWITCH, 'virtualmachine_maximum_mbit', -1, 'config.infrastructureTrafficResourceConfig', shares(-1), shares(100)],
  [POD, 'sdrs_io_latency_threshold', 15, `${SDRS}.ioLoadBalanceConfig.ioLatencyThreshold`, 15, 30],
  [
    POD,
    'sdrs_vm_evacuation_automation_level',
    '',
    `${SDRS}.automationOverrides.vmEvacuationAutomationMode`,
    undefined,
    'manual',
  ],
  [POD, 'sdrs_advanced_options', null, `${SDRS}.option`, [], [option('IgnoreAffinityRulesForMaintenance', '1')]],
  [
    ['datastore-33', 'nas_datastore.iso'],
    'host_system_ids',
    ['host-13'],
    'host',
    [mount('host-13')],
    [mount('host-13'), mount('host-14')],
  ],
  [
    ['datastore-33', 'nas_datastore.iso'],
    'access_mode',
    'readOnly',
    'host',
    [mount('host-13', 'readOnly')],
    [mount('host-13', 'readOnly'), mount('host-14', 'readWrite')],
  ],
];

it.each(SETTINGS)('compares, on %s, %s', async ([id, address], attribute, recorded, property, same, other) => {
  const withLive = (value) =>
    checkAfter((estate, resources) => {
      // An `evc_mode` in state tells of a provider that records this the other way round.
      delete resources['host_virtual_switch.storage'].failback;
      put(resources[address], attribute, recorded);
      put(estate.at(id), property, value);
    });
  expect(await withLive(same)).toMatchObject({ findings: [], problems: [] });
  const report = await withLive(other);
  expect(lines(report.drift)).toEqual([expect.stringContaining(`${address} ${attribute.replace('.0.', '[0].')}`)]);
  expect(JSON.stringify(report.findings)).not.toContain('s3cret');
});

describe("a VM's disks and cores", () => {
  const file = (fileName) => ({ ...disk(2001, 'volume'), backing: { fileName, uuid: 'volume' } });
  const orphan = { key: 2001, label: 'orphaned_disk_0', uuid: 'moved', size: 40 };
  const cores = (estate, autoCoresPerSocket) =>
    set(estate.at('vm-51').config.hardware, { autoCoresPerSocket, numCoresPerSocket: 2 });

  it.each([
    ['an orphaned disk that went with its pod', (_, r) => web(r).disk.push(orphan)],
    [
      'another volume in its place',
      (e, r) => web(r).disk.push(orphan) && devices(e).push(file('[san] kubevols/pv.vmdk')),
    ],
    [
      'a volume that grew since a refresh recorded it',
      (e, r) =>
        web(r).disk.push({ ...orphan, uuid: 'volume', size: 5 }) && devices(e).push(file('[san] kubevols/pv.vmdk')),
    ],
    ['a volume on vSAN', (e) => devices(e).push(file('[vsan] 5d4d3c5c-a2f1/kubernetes-dynamic-pvc-77a1.vmdk'))],
    [
      'a controller that Kubernetes added',
      (e, r) =>
        set(web(r), { scsi_type: 'lsilogic', scsi_controller_count: 1 }) &&
        devices(e).push(
          scsi('VirtualLsiLogicController', 'noSharing'),
          scsi('ParaVirtualSCSIController', 'noSharing', 1),
        ),
    ],
    ['cores that the host chooses', (e, r) => cores(e, true) && set(web(r), { num_cores_per_socket: 0 })],
    [
      'the same, as an older provider records them',
      (e, r) => cores(e, true) && set(web(r), { num_cores_per_socket: 2 }),
    ],
    ['a setting that this vCenter lacks', (_, r) => set(web(r), { hv_mode: 'hvAuto', boot_retry_delay: 10_000 })],
    [
      'time synchronisation, as vSphere 6 had it',
      (e, r) =>
        set(web(r), { sync_time_with_host: false }) &&
        set(e.at('vm-51').config, { tools: { syncTimeWithHostAllowed: true, syncTimeWithHost: false } }),
    ],
  ])('is no drift: %s', async (_, change) => {
    expect(await checkAfter(change)).toMatchObject({ findings: [], problems: [] });
  });

  it.each([
    ['num_cores_per_socket', (e, r) => cores(e, false) && set(web(r), { num_cores_per_socket: 0 })],
    ['disk[1]', (e) => devices(e).push(file('[san] notkubevols/extra.vmdk'))],
    ['disk[1]', (_, r) => web(r).disk.push({ ...orphan, label: 'data' })],
  ])('is drift: %s', async (attribute, change) => {
    expect(lines((await checkAfter(change)).drift)).toEqual([`changed virtual_machine.web1 ${attribute}`]);
  });
});
