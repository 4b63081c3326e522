import type { ResourceType } from '../../../drift/types.ts';
import { flag, text, textSet } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { recordsAt } from '../../../json.ts';
import { idOf } from '../paths.ts';
import { unlessUnknown } from './blocks.ts';
import { pathResource } from './common.ts';

export function isFirewallOn(cluster: Attributes): boolean {
  return recordsAt(cluster, 'features').some(({ feature, enabled }) => feature === 'DFW' && enabled === true);
}

/** One cluster's own switch for the distributed firewall. NSX makes one for each cluster, from 9.1. */
export const clusterFirewall = defineObjectType({
  name: 'cluster-firewall',
  noun: 'firewall of cluster',
  inventory: true,
  fields: {
    dfw_enabled: { as: flag, api: isFirewallOn, severity: (_, actual) => (actual ? 'medium' : 'critical') },
    /** The ids by which VMs name its hosts. Unknown where the manager does not say. */
    hosts: { as: unlessUnknown(textSet), compare: 'never' },
  },
});

export const clusterFirewallResource: ResourceType = {
  ...pathResource(['nsxt_policy_cluster_security_config'], clusterFirewall),
  importId: ({ key }) => idOf(key),
};

/** A project's, a site's or a Global Manager's switch for the distributed firewall. */
export const firewallSwitch = defineObjectType({
  name: 'firewall-switch',
  inventory: true,
  fields: { enable_firewall: { as: flag, default: true, compare: 'never' } },
});

/** A host that NSX could not configure, and that may therefore lack some rules or all. */
export const failedHost = defineObjectType({
  name: 'failed-host',
  noun: 'host',
  inventory: true,
  fields: {
    state: { as: text, compare: 'never' },
    message: { as: text, compare: 'never' },
    hosts: { as: textSet, compare: 'never' },
  },
});

/** The VMs that are on no NSX port at all, and the addresses of other VMs' interfaces that are on none. */
export const unattachedVms = defineObjectType({
  name: 'unattached-vms',
  internal: true,
  inventory: true,
  fields: { vms: { as: textSet, compare: 'never' }, addresses: { as: textSet, compare: 'never' } },
});
