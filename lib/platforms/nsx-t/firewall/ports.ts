import { unique } from '../../../collections.ts';
import { addressSet, toSet } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { spaceOf } from '../paths.ts';
import { segmentPort } from '../types/segment-port.ts';
import { type Vm, virtualMachine } from '../types/virtual-machine.ts';
import { vpcSubnet } from '../types/vpc.ts';

// Who is in a group through a segment, a subnet or a port.

export interface Members {
  vms: Vm[];
  /** VMs that are in through some of their interfaces only. Those interfaces' addresses are in `addresses`. */
  partly: Vm[];
  addresses: string[];
  groups: string[];
  /** The terms that the inventory cannot decide. */
  unknown: string[];
}

export const vmsByAttachment = indexOn(virtualMachine, ({ form }) =>
  form.interfaces.map(({ attachment }) => attachment),
);

export function portsOn(segments: readonly LiveObject[], estate: Estate): LiveObject[] {
  return segments.flatMap((each) => estate.children(segmentPort, each));
}

export function subnetsOf({ form }: LiveObject): string[] {
  return addressSet.parse((form.subnet as { cidr: string }[]).map(({ cidr }) => cidr)).filter(parseAddressRange);
}

export function addSegments(segments: readonly LiveObject[], members: Members, estate: Estate): void {
  members.addresses.push(...segments.flatMap(subnetsOf));
  addPorts(portsOn(segments, estate), members, estate);
}

const subnetsByVpc = indexOn(vpcSubnet, ({ key }) => [spaceOf(key), key]);
const vmsByVpc = indexOn(virtualMachine, ({ form }) => [form.vpc]);

/** The subnets of a VPC, or the one subnet at this path. */
export function subnetsIn(path: string, estate: Estate): readonly LiveObject<FormOf<typeof vpcSubnet>>[] {
  return estate.find(subnetsByVpc, path);
}

export function addSubnets(path: string, members: Members, estate: Estate): void {
  const subnets = subnetsIn(path, estate);
  members.addresses.push(...subnets.flatMap(({ form }) => form.ip_addresses));
  if (path === spaceOf(path)) members.vms.push(...estate.find(vmsByVpc, path));
  else addPorts(portsOn(subnets, estate), members, estate);
}

export function addPorts(
  ports: readonly LiveObject[],
  members: Members,
  estate: Estate,
  among?: ReadonlySet<Vm>,
): void {
  const attachments = new Set(ports.map(({ form }) => String(form.attachment)).filter(Boolean));
  for (const vm of unique([...attachments].flatMap((attachment) => estate.find(vmsByAttachment, attachment)))) {
    if (among && !among.has(vm)) continue;
    const chosen = vm.form.interfaces.filter(({ attachment }) => attachments.has(attachment));
    if (chosen.length === vm.form.interfaces.length) {
      members.vms.push(vm);
    } else {
      members.partly.push(vm);
      members.addresses.push(...chosen.flatMap(({ addresses }) => addresses));
    }
  }
}

/** The ids of the VMs that have a port on a segment or subnet. */
export function vmsOnPortsOf(network: LiveObject, estate: Estate): string[] {
  const attachments = portsOn([network], estate).flatMap(({ form }) => String(form.attachment) || []);
  return toSet(attachments.flatMap((attachment) => estate.find(vmsByAttachment, attachment)).map(({ key }) => key));
}
