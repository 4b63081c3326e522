import type { Estate } from '../../../estate/estate.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { strayTags } from '../types/stray-tags.ts';
import { virtualMachine } from '../types/virtual-machine.ts';

/** A VM's tags have not put it in a group that, by the manager's account, does not hold it. */
export function dropRefutedStrays(path: string, absent: readonly string[], estate: Estate, snapshot: Snapshot): void {
  const strays = estate.get(strayTags, path);
  if (!strays) return;
  for (const vm of absent.flatMap((id) => estate.get(virtualMachine, id) ?? [])) {
    vm.form.stray_tag = vm.form.stray_tag.filter(({ group }) => group !== path);
  }
  const refuted = new Set(absent);
  strays.form.vms = strays.form.vms.filter((id) => !refuted.has(id));
  if (strays.form.vms.length === 0) snapshot.remove(strays);
}
