import { flag, text, textSet } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

export const DISTRIBUTED_FIREWALL = '/infra/settings/firewall/security';

export const distributedFirewall = defineObjectType({
  name: 'distributed-firewall',
  inventory: true,
  fields: { enable_firewall: { as: flag, default: true, compare: 'never' } },
});

/** The manager's own tree, a project's, a VPC's or a Global Manager's, and what is known of its workloads. */
export const space = defineObjectType({
  name: 'space',
  internal: true,
  inventory: true,
  fields: {
    vms_listed: { as: flag, compare: 'never' },
    ports_listed: { as: flag, compare: 'never' },
    /** The address ranges that are not "outside". */
    internal: { as: textSet, compare: 'never' },
    /** A project's default policy is there even when it is not enforced. */
    default_rules_active: { as: flag, default: true, compare: 'never' },
    /** Whether a VPC's gateway policies are enforced. */
    gateway_firewall: { as: flag, default: true, compare: 'never' },
    /** The path of the tier-0 gateway above a VPC. */
    uplink: { as: text, compare: 'never' },
  },
});
