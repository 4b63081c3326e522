import { flag } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

export const DISTRIBUTED_FIREWALL = '/infra/settings/firewall/security';

export const distributedFirewall = defineObjectType({
  name: 'distributed-firewall',
  inventory: true,
  fields: { enable_firewall: { as: flag, default: true, compare: 'never' } },
});

/** The manager's own tree, a project's or a Global Manager's, and what is known of its workloads. */
export const space = defineObjectType({
  name: 'space',
  internal: true,
  inventory: true,
  fields: {
    vms_listed: { as: flag, compare: 'never' },
    ports_listed: { as: flag, compare: 'never' },
  },
});
