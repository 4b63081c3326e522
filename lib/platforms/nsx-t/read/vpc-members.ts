import { groupBy, unique } from '../../../collections.ts';
import { respellAddress } from '../../../estate/codecs.ts';
import { stringsIn, textAt } from '../../../json.ts';
import { isVpc, projectOf, spaceOf } from '../paths.ts';
import { addressesOf, type Inventory } from './inventory.ts';
import type { Nodes } from './nodes.ts';
import type { Space } from './spaces.ts';

/**
 * Fills in the VMs of each VPC: those on its subnets' ports. Where a VPC lists no port, its project's VMs are placed by
 * address. VPCs may use the same private addresses, so one that fits several leaves the VMs of them all unknown.
 */
export function placeVmsInVpcs(spaces: readonly Space[], nodes: Nodes, { interfaces }: Inventory): void {
  const vpcs = new Map(spaces.filter(({ path }) => isVpc(path)).map((vpc) => [vpc.path, vpc]));
  if (vpcs.size === 0) return;
  const ports = [...nodes.of('SegmentPort'), ...nodes.of('VpcSubnetPort')];
  const spaceByAttachment = new Map(ports.map(({ path = '', raw }) => [textAt(raw, 'attachment.id'), spaceOf(path)]));
  const projectByVm = new Map(spaces.flatMap(({ path, vms = [] }) => vms.map((vm) => [vm, projectOf(path)])));
  const vpcsAt = vpcFinder(
    [...vpcs.values()].filter((vpc) => !vpc.nodes.some(({ kind }) => kind.name === 'VpcSubnetPort')),
  );
  for (const vpc of vpcs.values()) vpc.vms = [];

  for (const vif of interfaces.filter(({ lport_attachment_id }) => lport_attachment_id)) {
    const vm = String(vif.owner_vm_id);
    const known = spaceByAttachment.get(String(vif.lport_attachment_id));
    if (known) {
      vpcs.get(known)?.vms?.push(vm);
      continue;
    }
    const project = projectByVm.get(vm);
    const fitting = new Set(
      addressesOf(vif)
        .flatMap(vpcsAt)
        .filter(({ path }) => !project || project === projectOf(path)),
    );
    for (const vpc of fitting) {
      if (project && fitting.size === 1) vpc.vms?.push(vm);
      else vpc.vms = undefined;
    }
  }
}

/** Looks an address up once for each prefix length in use, however many subnets there are. */
function vpcFinder(vpcs: readonly Space[]): (address: string) => Space[] {
  const subnets = vpcs.flatMap((vpc) =>
    vpc.nodes
      .flatMap(({ kind, raw }) => (kind.name === 'VpcSubnet' ? stringsIn(raw.ip_addresses) : []))
      .map((cidr) => ({ cidr, vpc })),
  );
  const byCidr = groupBy(subnets, ({ cidr }) => respellAddress(cidr));
  const lengths = unique(subnets.map(({ cidr }) => cidr.split('/')[1]));
  return (address) =>
    lengths.flatMap((length) => byCidr.get(respellAddress(`${address}/${length}`)) ?? []).map(({ vpc }) => vpc);
}
