import { LiveEstate } from '../../../estate/estate.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { NOTHING, overlaps, type Ranges, span, union } from '../../../firewall/ranges.ts';
import { adapter } from '../types/adapter.ts';
import { network } from '../types/network.ts';
import { distributedFirewall } from '../types/nsxt-firewall.ts';
import { unfiltered } from '../types/unfiltered.ts';
import { vm } from '../types/vm.ts';

/** Works this out once all is read. VDCs may reuse a name or a range, so one that the group also has counts as its own. */
export function addUnfiltered(snapshot: Snapshot): void {
  const estate = new LiveEstate(snapshot.objects);
  for (const { key, name } of estate.all(distributedFirewall)) {
    const own = estate.all(network).filter(({ form }) => form.owner_id === key);
    const ownNames = new Set(own.map((one) => one.name));
    const ownRanges = union(own.flatMap(({ form }) => form.subnets.map(pointsOf)));
    const others = estate.all(network).filter((one) => !ownNames.has(one.name));
    const otherNames = new Set(others.map((one) => one.name));

    const subnets = others
      .flatMap(({ form }) => form.subnets)
      .filter((subnet) => !overlaps(ownRanges, pointsOf(subnet)));
    const vms = estate.all(vm).filter((machine) => {
      const addressed = estate.children(adapter, machine).filter(({ form }) => parseAddressRange(form.ip));
      return addressed.length > 0 && addressed.every(({ form }) => otherNames.has(form.name));
    });
    const raw = { subnets, vm_ids: vms.map((machine) => machine.key) };
    snapshot.add(unfiltered, raw, { key, name: `networks outside ${name}` });
  }
}

/** Both families on one line, IPv6 after IPv4. */
function pointsOf(subnet: string): Ranges {
  const range = parseAddressRange(subnet);
  const offset = range?.family === 6 ? 2n ** 32n : 0n;
  return range ? span(range.first + offset, range.last + offset) : NOTHING;
}
