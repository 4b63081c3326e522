import type { Estate } from '../../../estate/estate.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { unattachedVms } from '../types/enforcement.ts';
import { isAppliance, virtualMachine } from '../types/virtual-machine.ts';

/** Gathers, in one object, the interfaces that are on no NSX port. One that is unplugged or powered off has no address. */
export function addUnattached(estate: Estate, snapshot: Snapshot): void {
  const raw = { vms: [] as string[], addresses: [] as string[] };
  for (const vm of estate.all(virtualMachine)) {
    const { interfaces, power_state } = vm.form;
    const loose = interfaces.filter(({ attachment }) => !attachment);
    if (loose.length === 0 || isAppliance(vm)) continue;
    const addresses = loose.flatMap((each) => each.addresses);
    if (loose.length < interfaces.length) raw.addresses.push(...addresses);
    else if (addresses.length > 0 || power_state === 'VM_RUNNING') raw.vms.push(vm.key);
  }
  if (raw.vms.length + raw.addresses.length === 0) return;
  snapshot.add(unattachedVms, raw, { key: 'no-nsx-port', name: 'VMs on no NSX port' });
}
