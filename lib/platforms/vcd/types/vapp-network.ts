import { addressSet, text } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** A network of one vApp's own. Unless it is isolated, a router with its own firewall and NAT joins it to `uplink`. */
export const vappNetwork = defineObjectType({
  name: 'vapp-network',
  internal: true,
  inventory: true,
  fields: {
    subnets: { as: addressSet },
    /** The name of a network of the organization. */
    uplink: { as: text },
    /** The router's own address there, and those that it maps to VMs. */
    external_addresses: { as: addressSet },
  },
});
