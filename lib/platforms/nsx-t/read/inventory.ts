import { groupBy } from '../../../collections.ts';
import { asList } from '../../../estate/codecs.ts';
import { type Attributes, pick } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { isRecord } from '../../../json.ts';
import { ifThere, NOT_OFFERED, type NsxClient } from '../client.ts';
import { LOCAL, policyUrl } from '../paths.ts';
import { segmentPort } from '../types/segment-port.ts';
import { distributedFirewall } from '../types/settings.ts';
import { virtualMachine } from '../types/virtual-machine.ts';

export interface Inventory {
  vms: unknown[];
  interfaces: Attributes[];
}

const LINK_LOCAL = /^(?:fe[89ab].:|169\.254\.)/i;

/** No verdict of the distributed firewall holds without the VMs and their addresses. */
export async function readInventory(client: NsxClient, snapshot: Snapshot): Promise<Inventory> {
  // Hosted managers close the Manager API, and have the same lists in the Policy API.
  const list = async (fabric: string, realized: string): Promise<unknown[]> =>
    (await ifThere(client.list(`/api/v1/fabric/${fabric}`), [403, ...NOT_OFFERED])) ??
    client.listRealized(policyUrl(`${LOCAL}/realized-state/${realized}`));
  const [vms = [], interfaces = []] = await Promise.all([
    snapshot.attempt('the VMs', { types: [virtualMachine, distributedFirewall] }, () =>
      list('virtual-machines', 'virtual-machines'),
    ),
    snapshot.attempt("the VMs' addresses", { types: [segmentPort, distributedFirewall] }, () =>
      list('vifs', 'enforcement-points/default/vifs'),
    ),
  ]);
  return { vms, interfaces: interfaces.filter(isRecord) };
}

/** The ids of a project's VMs, to which alone its groups and rules apply. Nothing where the manager does not say. */
export function readProjectVms(client: NsxClient, snapshot: Snapshot, project: string): Promise<string[] | undefined> {
  return snapshot.attempt(`the VMs of ${project}`, { types: [] }, async () => {
    const vms = await ifThere(
      client.listRealized(policyUrl(`${project}/realized-state/virtual-machines`)),
      NOT_OFFERED,
    );
    return vms?.map((vm) => String(pick(vm, 'external_id')));
  });
}

export function addVms(
  { vms, interfaces }: Inventory,
  projects: ReadonlyMap<string, string>,
  snapshot: Snapshot,
): void {
  const byOwner = groupBy(interfaces, ({ owner_vm_id }) => owner_vm_id);
  const seen = new Set<string>();
  for (const vm of vms) {
    const key = pick(vm, 'external_id');
    if (!isRecord(vm) || typeof key !== 'string') {
      const name = pick(vm, 'display_name') ?? 'without a name';
      snapshot.couldNotRead({ types: [virtualMachine] }, `Could not read VM ${name}: the manager gave it no id.`);
    } else if (!seen.has(key)) {
      // A VM that is moving, or has a standby copy, is listed for each host.
      seen.add(key);
      const raw = { ...vm, project: projects.get(key), interfaces: byOwner.get(key)?.map(interfaceOf) };
      snapshot.add(virtualMachine, raw, { key, name: String(vm.display_name ?? key) });
    }
  }
}

function interfaceOf(vif: Attributes): Attributes {
  const addresses = asList(pick(vif, 'ip_address_info.*.ip_addresses')).filter(
    (address) => typeof address === 'string' && !LINK_LOCAL.test(address) && parseAddressRange(address),
  );
  return { attachment: vif.lport_attachment_id, mac: vif.mac_address, addresses };
}
