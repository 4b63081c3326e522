import { flag, number, text, textSet } from '../../../estate/codecs.ts';
import type { Form } from '../../../estate/form.ts';
import type { Attributes, FieldTable } from '../../../estate/object-type.ts';
import { isRecord, isUnset, pick, recordsAt } from '../../../json.ts';
import { textOf, typeOf } from '../api/soap.ts';
import { highWhenOff, ifReported, isOn, textMap, trimPath } from '../fields.ts';

const TOOLS = 'config.tools';
const DEVICES = 'config.hardware.device';

const SCSI_TYPES = new Map([
  ['ParaVirtualSCSIController', 'pvscsi'],
  ['VirtualBusLogicController', 'buslogic'],
  ['VirtualLsiLogicController', 'lsilogic'],
  ['VirtualLsiLogicSASController', 'lsilogic-sas'],
]);

/** A setting of the SCSI controllers, by bus number. State has one value for the first `scsi_controller_count`. */
function ofEachBus(attribute: string, read: (controller: Attributes) => unknown): FieldTable {
  const api = (raw: Attributes): unknown => {
    const controllers = recordsAt(raw, DEVICES).filter((device) => 'sharedBus' in device);
    return controllers[0] && Object.fromEntries(controllers.map((each) => [textOf(each.busNumber), read(each)]));
  };
  const state = ({ [attribute]: value, scsi_controller_count = 1 }: Attributes): unknown =>
    isUnset(value) || value === 'mixed' || value === 'unknown'
      ? undefined
      : { ...Array<unknown>(Math.min(Number(scsi_controller_count) || 0, 4)).fill(value) };
  return { [attribute]: { ...ifReported(textMap, api), state } };
}

/** vSphere itself mounts the Tools installer, which is on no datastore, and an appliance's OVF environment. */
function mountedImages(raw: Attributes): string[] {
  return recordsAt(raw, DEVICES)
    .filter(({ backing }) => typeOf(backing) === 'VirtualCdromIsoBackingInfo')
    .flatMap(({ backing }) => /^\[.+?\] (.*)/s.exec(textOf(pick(backing, 'fileName')))?.[1] ?? [])
    .flatMap(imagePath);
}

function recordedImages(state: Attributes): unknown {
  // The provider leaves the old path beside `client_device`.
  const drives = recordsAt(state, 'cdrom').filter(({ client_device }) => !isOn(client_device));
  return state.cdrom && drives.flatMap(({ path }) => imagePath(path));
}

function imagePath(path: unknown): string[] {
  return !path || /_ovfenv-[^/]*$/.test(textOf(path)) ? [] : [trimPath(path)];
}

function vappProperties(raw: Attributes): unknown {
  const properties = recordsAt(raw, 'config.vAppConfig.property').filter((each) => isOn(each.userConfigurable));
  const entries = properties.map(({ id, value, defaultValue }) => [textOf(id), textOf(value) || textOf(defaultValue)]);
  return entries[0] && Object.fromEntries(entries);
}

function coresPerNumaNode({ config }: Attributes): unknown {
  return isOn(pick(config, 'numaInfo.autoCoresPerNumaNode')) ? 0 : pick(config, 'numaInfo.coresPerNumaNode');
}

/** A VM's finer settings: booting, Tools, controllers and the like. */
export const vmSettingFields = {
  alternate_guest_name: { ...ifReported(text, 'config.alternateGuestName'), severity: 'low' },
  boot_retry_enabled: ifReported(flag, 'config.bootOptions.bootRetryEnabled'),
  boot_retry_delay: ifReported(number, 'config.bootOptions.bootRetryDelay'),
  hv_mode: ifReported(text, 'config.flags.virtualExecUsage'),
  ept_rvi_mode: ifReported(text, 'config.flags.virtualMmuUsage'),
  cpu_performance_counters_enabled: ifReported(flag, 'config.vPMCEnabled'),
  memory_reservation_locked_to_max: ifReported(flag, 'config.memoryReservationLockedToMax'),
  num_cores_per_numa_node: ifReported(number, coresPerNumaNode),
  auto_cores_per_socket: { as: flag, api: 'config.hardware.autoCoresPerSocket', compare: 'never' },
  // Before vSphere 7.0.1 there is one setting, the periodic one, and state holds it as `sync_time_with_host`.
  sync_time_with_host: {
    ...ifReported(flag, `${TOOLS}.syncTimeWithHostAllowed`),
    state: (state) => (isUnset(state.sync_time_with_host_periodically) ? undefined : state.sync_time_with_host),
  },
  sync_time_with_host_periodically: {
    ...ifReported(flag, `${TOOLS}.syncTimeWithHost`),
    state: (state) => state.sync_time_with_host_periodically ?? state.sync_time_with_host,
  },
  tools_upgrade_policy: ifReported(text, `${TOOLS}.toolsUpgradePolicy`),
  run_tools_scripts_after_power_on: ifReported(flag, `${TOOLS}.afterPowerOn`),
  run_tools_scripts_after_resume: ifReported(flag, `${TOOLS}.afterResume`),
  run_tools_scripts_before_guest_reboot: ifReported(flag, `${TOOLS}.beforeGuestReboot`),
  run_tools_scripts_before_guest_shutdown: ifReported(flag, `${TOOLS}.beforeGuestShutdown`),
  run_tools_scripts_before_guest_standby: ifReported(flag, `${TOOLS}.beforeGuestStandby`),
  ...ofEachBus('scsi_type', (controller) => SCSI_TYPES.get(typeOf(controller))),
  ...ofEachBus('scsi_bus_sharing', ({ sharedBus }) => sharedBus),
  cdrom: { ...ifReported(textSet, mountedImages), state: recordedImages },
  // A clone brings its template's, which the provider never records.
  vtpm: {
    ...ifReported(flag, (raw) => recordsAt(raw, DEVICES).some((device) => typeOf(device) === 'VirtualTPM')),
    state: (state) => (pick(state, 'vtpm.0') ? true : undefined),
    severity: highWhenOff,
  },
  vapp: { ...ifReported(textMap, vappProperties), state: 'vapp.0.properties', secret: true },
} as const satisfies FieldTable;

/** Takes from the live VM what its state leaves to others. */
export function withOpenSettings(recorded: Partial<Form>, live: Form): Partial<Form> {
  const form = { ...recorded };
  // Kubernetes adds controllers beyond those that Terraform counts.
  for (const name of ['scsi_type', 'scsi_bus_sharing']) {
    const [wanted, actual] = [recorded[name], live[name]];
    if (isRecord(wanted) && isRecord(actual)) form[name] = { ...(actual as Form), ...(wanted as Form) };
  }
  // An appliance has many more properties than state names, and does not give its passwords back.
  if (isRecord(recorded.vapp) && isRecord(live.vapp)) {
    const wanted = recorded.vapp as Form;
    form.vapp = Object.fromEntries(Object.entries(live.vapp as Form).map(([id, value]) => [id, wanted[id] ?? value]));
  }
  // 0 leaves the count to the host.
  if (recorded.num_cores_per_socket === 0 && live.auto_cores_per_socket) form.num_cores_per_socket = undefined;
  return form;
}
