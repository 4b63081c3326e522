import { groupBy, unlessEmpty } from '../../../collections.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import { hasStatus, ifThere } from '../../../http/failure.ts';
import { isRecord, pick } from '../../../json.ts';
import { NOT_OFFERED, type NsxClient } from '../client.ts';
import { isVpc, LOCAL, policyUrl, projectOf } from '../paths.ts';
import { segmentPort } from '../types/segment-port.ts';
import { distributedFirewall } from '../types/settings.ts';
import { virtualMachine } from '../types/virtual-machine.ts';
import type { Space } from './spaces.ts';

export interface Inventory {
  vms: unknown[];
  interfaces: Attributes[];
}

const LINK_LOCAL = /^(?:fe[89ab].:|169\.254\.)/i;

/** No verdict of the distributed firewall holds without the VMs and their addresses. */
export async function readInventory(client: NsxClient, snapshot: Snapshot): Promise<Inventory> {
  const realized = (path: string): Promise<unknown[]> =>
    client.listRealized(policyUrl(`${LOCAL}/realized-state/${path}`));
  const realizedInterfaces = async (): Promise<unknown[]> =>
    (await ifThere(realized('enforcement-points/vmc-enforcementpoint/vifs').then(unlessEmpty), [
      403,
      ...NOT_OFFERED,
    ])) ?? realized('enforcement-points/default/vifs');
  const [vms = [], interfaces = []] = await Promise.all([
    snapshot.attempt(
      'the VMs',
      { types: [virtualMachine, distributedFirewall] },
      async () => (await listInFabric(client, 'virtual-machines')) ?? realized('virtual-machines'),
    ),
    snapshot.attempt(
      "the VMs' addresses",
      { types: [segmentPort, distributedFirewall] },
      async () => (await listInFabric(client, 'vifs')) ?? realizedInterfaces(),
    ),
  ]);
  return { vms, interfaces: interfaces.filter(isRecord) };
}

/** Hosted managers close the Manager API, and have the same lists in the Policy API. */
async function listInFabric(client: NsxClient, list: string): Promise<unknown[] | undefined> {
  try {
    return await client.ifOffered(client.list(`/api/v1/fabric/${list}`));
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    client.isHosted = true;
    return undefined;
  }
}

export function addVms({ vms, interfaces }: Inventory, spaces: readonly Space[], snapshot: Snapshot): void {
  const byOwner = groupBy(interfaces, ({ owner_vm_id }) => owner_vm_id);
  const homes = spaces.flatMap(({ path, vms = [] }) => vms.map((vm) => [vm, path] as const));
  const projects = new Map(homes.map(([vm, path]) => [vm, `${projectOf(path)}/infra`]));
  const vpcs = new Map(homes.filter(([, path]) => isVpc(path)));
  const seen = new Set<string>();
  for (const vm of vms) {
    const key = pick(vm, 'external_id');
    if (!isRecord(vm) || typeof key !== 'string') {
      const name = pick(vm, 'display_name') ?? 'without a name';
      snapshot.couldNotRead({ types: [virtualMachine] }, `Could not read VM ${name}: the manager gave it no id.`);
    } else if (!seen.has(key)) {
      // A VM that is moving, or has a standby copy, is listed for each host.
      seen.add(key);
      const own = { project: projects.get(key), vpc: vpcs.get(key), interfaces: byOwner.get(key)?.map(interfaceOf) };
      snapshot.add(virtualMachine, Object.assign(vm, own), { key, name: String(vm.display_name ?? key) });
    }
  }
}

export function addressesOf(vif: Attributes): string[] {
  return ((pick(vif, 'ip_address_info.*.ip_addresses') ?? []) as unknown[]).filter(
    (address): address is string =>
      typeof address === 'string' && !LINK_LOCAL.test(address) && !!parseAddressRange(address),
  );
}

function interfaceOf(vif: Attributes): Attributes {
  return { attachment: vif.lport_attachment_id, mac: vif.mac_address, addresses: addressesOf(vif) };
}
