import { requiredText } from '../../../contract/claims.ts';
import type { Claim, ClaimContext } from '../../../drift/types.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes, ObjectType } from '../../../estate/object-type.ts';
import type { Identity } from '../../../estate/snapshot.ts';
import { asList, pick } from '../../../json.ts';
import { textOf } from '../api/soap.ts';
import { claimOn, instanceBy, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import type { Reading } from '../entity.ts';
import { locateVm } from './virtual-machine.ts';

/** A cluster's rules and groups are keyed by the provider's own id: `CLUSTER:KEY` or `CLUSTER:NAME`. */
export function identityInCluster(cluster: LiveObject, own: unknown, raw: Attributes): Identity {
  return {
    key: `${cluster.key}:${textOf(own)}`,
    name: textOf(raw.name),
    parent: { type: cluster.type, key: cluster.key },
    builtIn: raw.userCreated === 'false',
  };
}

/** A rule or group holds managed object ids, and state holds UUIDs. Nothing when one of the VMs could not be read. */
export function uuidsOf(listed: unknown, holder: string, { inventory, needed }: Reading): unknown[] | undefined {
  const vms = asList(listed).filter((vm) => !inventory.deleted.has(textOf(vm)));
  const uuids = vms.map((vm) => pick(inventory.at(vm)?.properties, 'config.uuid'));
  if (needed.has(holder)) for (const vm of vms.filter((_, index) => !uuids[index])) needed.add(textOf(vm));
  return uuids.includes(undefined) ? undefined : uuids;
}

/** `implied` is what the resource's type says of its object. */
export function clusterMemberResource(name: string, object: ObjectType, implied: Attributes = {}): VsphereResourceType {
  const clusterOf = ({ id }: Attributes): string => textOf(id).split(':')[0] ?? '';
  return {
    names: [name],
    object,
    entityOf: (attributes) => ({ type: 'ClusterComputeResource', id: clusterOf(attributes) }),
    claim({ attributes }, context): Claim {
      const key = requiredText(attributes, 'id');
      const listed = new Set(asList(context.estate.get(object, key)?.form.virtual_machine_ids));
      const virtual_machine_ids = asList(attributes.virtual_machine_ids).flatMap((uuid) =>
        currentUuid(textOf(uuid), listed, context),
      );
      const claim = claimOn(object, { ...attributes, ...implied, virtual_machine_ids }, context);
      return { ...claim, parent: { type: 'cluster', key: clusterOf(attributes) } };
    },
    importId: (live, estate) =>
      Object.entries(implied).every(([field, value]) => live.form[field] === value)
        ? importIdOf(live, estate)
        : undefined,
  };
}

function importIdOf({ name, parent }: LiveObject, estate: Estate): string | undefined {
  const path = parent && inventoryPathOf(estate.at(parent));
  return path && JSON.stringify({ compute_cluster_path: path, name });
}

const vmByUuid = instanceBy('vsphere_virtual_machine', 'id');

/** A managed VM that is gone, or has a new UUID, is drift of that VM and not of each rule or group that lists it. */
function currentUuid(uuid: string, listed: ReadonlySet<unknown>, context: ClaimContext): string[] {
  const vm = listed.has(uuid.toLowerCase()) ? undefined : vmByUuid(uuid, context);
  return [vm ? (locateVm(vm.attributes, context)?.form.uuid ?? []) : uuid].flat();
}
