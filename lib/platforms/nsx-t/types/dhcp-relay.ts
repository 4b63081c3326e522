import { addressSet } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { labels, pathResource } from './common.ts';

export const dhcpRelay = defineObjectType({
  name: 'dhcp-relay',
  noun: 'DHCP relay',
  fields: { ...labels, server_addresses: { as: addressSet } },
});

export const dhcpRelayResource = pathResource(['nsxt_policy_dhcp_relay'], dhcpRelay);
