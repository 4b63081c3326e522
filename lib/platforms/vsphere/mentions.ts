import { type Estate, indexOn } from '../../estate/estate.ts';
import type { ObjectRef } from '../../estate/form.ts';
import type { ResourceInstance } from '../../state/types.ts';
import { textOf } from './api/soap.ts';
import { hostPortGroup } from './types/host-port-group.ts';
import { OBJECT_TYPES } from './types/index.ts';
import { network } from './types/network.ts';
import { permissions } from './types/permissions.ts';
import { vmsByUuid } from './types/virtual-machine.ts';

const portGroupsByName = indexOn(hostPortGroup, ({ name }) => [name]);

/** Looking an entity up says nothing of who may use it. */
const MENTIONABLE = OBJECT_TYPES.filter((type) => type !== permissions);

/** The id of a data source is a managed object id, or the UUID of a switch or VM. */
export function mentionedBy({ type, attributes }: ResourceInstance, estate: Estate): ObjectRef[] {
  const id = textOf(attributes.id);
  // Other resources have numbers for ids too.
  const candidates = MENTIONABLE.filter(({ name }) => name !== 'role' || type === 'vsphere_role');
  const standardNetwork = estate.get(network, id);
  return [
    ...candidates.flatMap((candidate) => estate.get(candidate, id) ?? []),
    ...estate.find(vmsByUuid, id.toLowerCase()),
    ...(standardNetwork ? estate.find(portGroupsByName, standardNetwork.name) : []),
  ];
}
