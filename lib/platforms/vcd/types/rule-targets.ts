import { addressSet, block, flag, listOf, portSet, textSet, upperCase } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** An IP set, or a static or dynamic security group. It is read only to learn what rules mean. */
export const firewallGroup = defineObjectType({
  name: 'firewall-group',
  inventory: true,
  fields: {
    ip_addresses: { as: addressSet, api: 'ipAddresses', compare: 'never' },
    network_ids: { as: textSet, api: 'members.*.id', compare: 'never' },
    vm_ids: { as: textSet, compare: 'never' },
    members_known: { as: flag, compare: 'never' },
  },
});

export const portProfile = defineObjectType({
  name: 'app-port-profile',
  noun: 'application port profile',
  inventory: true,
  fields: {
    app_port: {
      as: listOf(block({ protocol: upperCase, port: portSet }, { port: 'destinationPorts' })),
      api: 'applicationPorts',
      compare: 'never',
    },
  },
});
