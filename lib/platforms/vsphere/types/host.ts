import { optionalFlag, text } from '../../../estate/codecs.ts';
import { defineObjectType, pick } from '../../../estate/object-type.ts';
import { addEntity, type EntityKind, requireConnected, required } from '../entity.ts';
import { entityFields } from '../fields.ts';
import { addHostPortGroups, hostPortGroup } from './host-port-group.ts';
import { addHostSwitches, hostSwitch } from './host-switch.ts';

const FIREWALL = 'config.firewall.defaultPolicy';

const host = defineObjectType({
  name: 'host',
  inventory: true,
  fields: {
    ...entityFields,
    power_state: { as: text, api: 'runtime.powerState', compare: 'never' },
    firewall_blocks_incoming: { as: optionalFlag, api: `${FIREWALL}.incomingBlocked`, compare: 'never' },
    firewall_blocks_outgoing: { as: optionalFlag, api: `${FIREWALL}.outgoingBlocked`, compare: 'never' },
  },
});

export const hostKind: EntityKind = {
  types: ['HostSystem'],
  properties: ['config.network', FIREWALL, 'runtime.connectionState', 'runtime.powerState'],
  objects: [host, hostSwitch, hostPortGroup],
  add(entity, reading) {
    // A host that power management put to sleep does not respond, and cannot have changed either.
    if (pick(entity.properties, 'runtime.powerState') !== 'standBy') requireConnected(entity);
    const network = required(entity, 'config.network');
    const live = addEntity(host, entity, reading);
    if (!live) return;
    addHostSwitches(network, live, reading);
    addHostPortGroups(network, live, reading);
  },
};
