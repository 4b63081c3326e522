/** Most of a reply is detail that no field reads. Each name here means the same wherever the API has it. */
const ELEMENTS = new Set(
  Object.values({
    device:
      'deviceInfo slotInfo connectable controllerKey unitNumber scsiCtlrUnitNumber useAutoDetect wakeOnLanEnabled',
    disk: 'split digestEnabled contentId diskObjectId nativeUnmanagedLinkedClone',
    vm: 'changeVersion modified guestFullName locationId cpuFeatureMask datastoreUrl vmxConfigChecksum initialOverhead',
    vmFiles: 'snapshotDirectory suspendDirectory logDirectory',
    vmOptions: 'defaultPowerOps lastInstallInfo forkConfigInfo scheduledHardwareUpgradeInfo guestIntegrityInfo',
    host: 'pnic candidateVnic',
    event: 'configSpec configChanges fullFormattedMessage',
  }).flatMap((names) => names.split(' ')),
);

/** The devices that have no setting in Terraform, or none that is compared. */
const DEVICES = new Set([
  'VirtualAHCIController',
  'VirtualIDEController',
  'VirtualKeyboard',
  'VirtualMachineVMCIDevice',
  'VirtualMachineVideoCard',
  'VirtualPCIController',
  'VirtualPointingDevice',
  'VirtualPS2Controller',
  'VirtualSIOController',
]);

export function isUnread(name: string, attributes: Record<string, string>): boolean {
  return ELEMENTS.has(name) || (name === 'device' && Object.values(attributes).some((value) => DEVICES.has(value)));
}
