import { LiveEstate } from '../../../estate/estate.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { type AddressRange, parseAddressRange } from '../../../firewall/addresses.ts';
import { network } from '../types/network.ts';
import { distributedFirewall } from '../types/nsxt-firewall.ts';
import { unfiltered } from '../types/unfiltered.ts';
import { adapter, vm } from '../types/vm.ts';

/** Works this out once all is read. VDCs may reuse a name or a range, so one that the group also has counts as its own. */
export function addUnfiltered(snapshot: Snapshot): void {
  const estate = new LiveEstate(snapshot.objects);
  for (const { key, name } of estate.all(distributedFirewall)) {
    const own = estate.all(network).filter(({ form }) => form.owner_id === key);
    const ownNames = new Set(own.map((one) => one.name));
    const ownRanges = own.flatMap(({ form }) => form.subnets.flatMap((subnet) => parseAddressRange(subnet) ?? []));
    const others = estate.all(network).filter((one) => !ownNames.has(one.name));
    const otherNames = new Set(others.map((one) => one.name));

    const subnets = others.flatMap(({ form }) => form.subnets).filter((subnet) => isApart(subnet, ownRanges));
    const vms = estate.all(vm).filter((machine) => {
      const addressed = estate.children(adapter, machine).filter(({ form }) => parseAddressRange(form.ip));
      return addressed.length > 0 && addressed.every(({ form }) => otherNames.has(form.name));
    });
    const raw = { subnets, vm_ids: vms.map((machine) => machine.key) };
    snapshot.add(unfiltered, raw, { key, name: `networks outside ${name}` });
  }
}

function isApart(subnet: string, ranges: readonly AddressRange[]): boolean {
  const own = parseAddressRange(subnet);
  return (
    !!own && ranges.every(({ family, first, last }) => family !== own.family || last < own.first || own.last < first)
  );
}
