import {
  address,
  addressSet,
  block,
  flag,
  listOf,
  lowerCase,
  number,
  optionalNumber,
  text,
  textSet,
  upperCase,
} from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { label } from './provider.ts';

// What the provider cannot manage. There is no state to compare, so these serve checks and the firewall model.

export const FIREWALL_KEY = 'globalroot-0';

export const distributedFirewall = defineObjectType({
  name: 'distributed-firewall',
  inventory: true,
  fields: {
    /** The clusters on which it is switched on. */
    clusters: { as: textSet },
    /** The hosts, or else clusters, to which the rules could not be published. */
    unpublished_on: { as: textSet, compare: 'never' },
    /** Where a VM that no list names may be. */
    internal: { as: textSet, compare: 'never' },
    /** Services that state holds and the manager no longer lists. */
    deleted_services: { as: textSet, compare: 'never' },
    composer_status: { as: lowerCase, derived: true },
    composer_applied_to: { as: lowerCase },
    /** Where Service Composer's sections stand, then where one of lower precedence than all would. */
    composer_sections: { as: listOf(block({ precedence: optionalNumber, position: number })), derived: true },
  },
});

/** NSX-V lists no VMs, so these are the ones that a group, tag, rule or exclusion names. */
export const virtualMachine = defineObjectType({
  name: 'vm',
  noun: 'VM',
  inventory: true,
  fields: {
    name: label,
    cluster: { as: text, derived: true },
    tags: { as: textSet, derived: true },
    addresses: { as: addressSet, derived: true },
    addresses_shared: { as: flag, derived: true },
  },
});

/** A cluster, logical switch or the like that a rule names. The manager does not say which VMs it holds. */
export const vmContainer = defineObjectType({
  name: 'vm-container',
  noun: 'VM container',
  inventory: true,
  fields: { name: label },
});

export const transportZone = defineObjectType({
  name: 'transport-zone',
  inventory: true,
  fields: {
    name: label,
    control_plane_mode: { as: upperCase, api: 'controlPlaneMode' },
    clusters: { as: textSet, api: 'clusters.cluster.*.cluster.objectId' },
  },
});

export const distributedSwitch = defineObjectType({
  name: 'distributed-switch',
  inventory: true,
  fields: {
    name: { ...label, api: 'switch.name' },
    mtu: { as: number },
    teaming: { as: upperCase },
    promiscuous_mode: { as: flag, api: 'promiscuousMode' },
  },
});

export const edge = defineObjectType({
  name: 'edge',
  inventory: true,
  fields: { name: label, type: { as: text, api: 'edgeType' } },
});

export const natRule = defineObjectType({
  name: 'nat-rule',
  noun: 'NAT rule',
  inventory: true,
  fields: {
    action: { as: lowerCase },
    rule_type: { as: lowerCase, api: 'ruleType' },
    vnic: { as: text },
    protocol: { as: lowerCase, default: 'any' },
    original_address: { as: address, api: 'originalAddress' },
    original_port: { as: lowerCase, api: 'originalPort', default: 'any' },
    translated_address: { as: address, api: 'translatedAddress' },
    translated_port: { as: lowerCase, api: 'translatedPort', default: 'any' },
    enabled: { as: flag, default: true },
    logged: { as: flag, api: 'loggingEnabled' },
  },
});

/** Its key is its edge's id. The same reply holds OSPF and BGP passwords, which no field reads. */
export const edgeRouting = defineObjectType({
  name: 'edge-routing',
  inventory: true,
  fields: {
    default_gateway: { as: address, api: 'staticRouting.defaultRoute.gatewayAddress' },
    static_routes: {
      as: listOf(block({ network: text, next_hop: text, vnic: text }, { next_hop: 'nextHop' })),
      api: 'staticRouting.staticRoutes.route',
    },
    ospf_enabled: { as: flag, api: 'ospf.enabled' },
    bgp_enabled: { as: flag, api: 'bgp.enabled' },
  },
});
