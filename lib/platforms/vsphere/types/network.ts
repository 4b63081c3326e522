import { text } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { addEntity, type EntityKind } from '../entity.ts';
import { entityFields } from '../fields.ts';

/** What a VM joins: the standard port groups of one name on all hosts, or a network that NSX presents. */
export const network = defineObjectType({
  name: 'network',
  inventory: true,
  fields: { ...entityFields, opaque_network_id: { as: text, api: 'summary.opaqueNetworkId', compare: 'never' } },
});

const add: EntityKind['add'] = (entity, reading) => addEntity(network, entity, reading);

export const networkKinds: EntityKind[] = [
  { types: ['Network'], properties: [], objects: [network], add },
  { types: ['OpaqueNetwork'], properties: ['summary'], objects: [network], add },
];
