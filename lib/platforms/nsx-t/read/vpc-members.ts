import { unique } from '../../../collections.ts';
import { isWithin } from '../../../firewall/addresses.ts';
import { asList, pick, textAt } from '../../../json.ts';
import { projectOf, spaceOf } from '../paths.ts';
import { addressesOf, type Inventory } from './inventory.ts';
import type { Nodes } from './nodes.ts';
import type { Space } from './spaces.ts';

/**
 * Fills in the VMs of each VPC: those on its subnets' ports. Where the manager lists no port there, its project's VMs
 * are placed by address. VPCs may use the same private addresses, so one that fits several leaves them all unknown.
 */
export function placeVmsInVpcs(
  vpcs: readonly Space[],
  spaces: readonly Space[],
  nodes: Nodes,
  { interfaces }: Inventory,
): void {
  if (vpcs.length === 0) return;
  const ports = [...nodes.of('SegmentPort'), ...nodes.of('VpcSubnetPort')];
  const spaceByAttachment = new Map(ports.map(({ path = '', raw }) => [textAt(raw, 'attachment.id'), spaceOf(path)]));
  const projectByVm = new Map(spaces.flatMap(({ path, vms = [] }) => vms.map((vm) => [vm, projectOf(path)])));
  const byPath = new Map(vpcs.map((vpc) => [vpc.path, Object.assign(vpc, { vms: [] }) as Space]));
  const portless = vpcs
    .filter((vpc) => !vpc.nodes.some(({ kind }) => kind.name === 'VpcSubnetPort'))
    .map((vpc) => ({ vpc, subnets: vpc.nodes.flatMap(({ raw }) => asList(pick(raw, 'ip_addresses')).map(String)) }))
    .filter(({ subnets }) => subnets.length > 0);

  for (const vif of interfaces) {
    const vm = String(vif.owner_vm_id);
    const known = vif.lport_attachment_id ? spaceByAttachment.get(String(vif.lport_attachment_id)) : '';
    if (known !== undefined) {
      byPath.get(known)?.vms?.push(vm);
      continue;
    }
    const project = projectByVm.get(vm);
    const fitting = portless.filter(
      ({ vpc, subnets }) =>
        (project ?? projectOf(vpc.path)) === projectOf(vpc.path) &&
        addressesOf(vif).some((each) => isWithin(each, subnets)),
    );
    for (const { vpc } of fitting) {
      if (project && fitting.length === 1) vpc.vms?.push(vm);
      else vpc.vms = undefined;
    }
  }
  for (const vpc of vpcs) vpc.vms &&= unique(vpc.vms);
}
