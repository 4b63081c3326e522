import { claimById, requiredText } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { address, block, flag, lowerCase, number, setOf, text } from '../../../estate/codecs.ts';
import { fatalLoss, label } from './provider.ts';

const addressGroup = block(
  { primaryaddress: address, subnetmask: text },
  { primaryaddress: 'primaryAddress', subnetmask: 'subnetMask' },
);

export const edgeInterface = defineAssessedType({
  name: 'edge-interface',
  fields: {
    name: label,
    mtu: { as: number, compare: 'if-set' },
    interfacetype: { as: lowerCase, api: 'type', compare: 'if-set' },
    isconnected: { as: flag, api: 'isConnected' },
    connectedtoid: { as: text, api: (raw) => raw.connectedToId ?? raw.portgroupId, refersTo: ['logical-switch'] },
    addressgroups: { as: setOf(addressGroup), api: 'addressGroups.addressGroup', compare: 'always' },
    secondary_addresses: {
      as: setOf(address),
      api: 'addressGroups.addressGroup.*.secondaryAddresses.ipAddress',
      compare: 'always',
    },
  },
  assess: fatalLoss,
});

export function interfaceKey(edgeId: string, index: string): string {
  return `${edgeId}_${index}`;
}

export const edgeInterfaceResource: ResourceType = {
  names: ['nsx_edge_interface'],
  object: edgeInterface,
  claim: (instance) => ({
    ...claimById(edgeInterface, instance.attributes),
    parent: { type: 'edge', key: requiredText(instance.attributes, 'edgeid') },
  }),
};
