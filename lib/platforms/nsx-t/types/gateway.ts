import { withoutFields } from '../../../contract/claims.ts';
import type { Claim, ClaimContext, ResourceType } from '../../../drift/types.ts';
import { type AssessedType, defineAssessedType } from '../../../drift/types.ts';
import {
  addressSet,
  asList,
  block,
  flag,
  listOf,
  number,
  setOf,
  text,
  textSet,
  upperCase,
} from '../../../estate/codecs.ts';
import type { Attributes, FieldTable } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { clearedAmong, unseenByPlan } from './blind-spots.ts';
import { inBlock, unlessEmpty, unlessUnknown, wordOr } from './blocks.ts';
import { idsOf, labels, pathResource } from './common.ts';
import { bgpConfig, redistribution, vrfConfig } from './routing.ts';

export function ipv6Profile(kind: string): (raw: Attributes) => unknown {
  return ({ ipv6_profile_paths }) => asList(ipv6_profile_paths).find((path) => String(path).includes(`/${kind}/`));
}

const shared = {
  ...labels,
  enable_firewall: {
    as: flag,
    default: true,
    api: ({ disable_firewall }) => !flag.parse(disable_firewall),
    severity: (_, actual) => (actual ? 'medium' : 'critical'),
  },
  default_rule_logging: { as: flag },
  force_whitelisting: { as: flag },
  failover_mode: { as: upperCase, default: 'NON_PREEMPTIVE' },
  dhcp_config_path: { as: text, api: 'dhcp_config_paths.0', refersTo: ['dhcp-relay'] },
  ipv6_ndra_profile_path: { as: text, api: ipv6Profile('ipv6-ndra-profiles'), compare: 'if-set' },
  ipv6_dad_profile_path: { as: text, api: ipv6Profile('ipv6-dad-profiles'), compare: 'if-set' },
  edge_cluster_path: {
    as: text,
    api: ({ locale_service }) => recordsIn(locale_service).find((each) => each.edge_cluster_path)?.edge_cluster_path,
    state: ({ locale_service, edge_cluster_path }) =>
      asList(locale_service).length > 0 ? undefined : edge_cluster_path,
  },
  locale_service: {
    as: setOf(block({ edge_cluster_path: text, preferred_edge_paths: listOf(text) })),
    state: unlessEmpty('locale_service'),
  },
  /** The flood protection profiles that are bound to it. */
  flood_protection: { as: unlessUnknown(textSet), compare: 'never' },
} satisfies FieldTable;

const assess: AssessedType['assess'] = (drift) => unseenByPlan(clearedAmong(drift, ['dhcp_config_path']));

export const tier1Gateway = defineAssessedType({
  name: 'tier1-gateway',
  noun: 'tier-1 gateway',
  fields: {
    ...shared,
    tier0_path: { as: text, refersTo: ['tier0-gateway'] },
    ha_mode: { as: upperCase, default: 'NONE', compare: 'if-set' },
    pool_allocation: { as: upperCase, default: 'ROUTING' },
    /** `ROUTED`, `ISOLATED` or `NATTED`: a label of the intent, which routes and rules carry out. */
    type: { as: upperCase, compare: 'if-set', addedLater: true },
    enable_standby_relocation: { as: flag },
    route_advertisement_types: { as: textSet },
    route_advertisement_rule: {
      as: listOf(
        block({
          name: text,
          action: wordOr('PERMIT'),
          subnets: addressSet,
          prefix_operator: wordOr('GE'),
          route_advertisement_types: textSet,
        }),
      ),
      api: 'route_advertisement_rules',
    },
    ingress_qos_profile_path: { as: text, api: 'qos_profile.ingress_qos_profile_path' },
    egress_qos_profile_path: { as: text, api: 'qos_profile.egress_qos_profile_path' },
  },
  assess,
});

export const tier0Gateway = defineAssessedType({
  name: 'tier0-gateway',
  noun: 'tier-0 gateway',
  fields: {
    ...shared,
    ha_mode: { as: upperCase, default: 'ACTIVE_ACTIVE' },
    transit_subnets: { as: addressSet, compare: 'if-set' },
    internal_transit_subnets: { as: addressSet, compare: 'if-set' },
    rd_admin_address: { as: text, api: 'rd_admin_field' },
    vrf_transit_subnets: { as: addressSet, state: unlessEmpty('vrf_transit_subnets'), addedLater: true },
    tgw_transit_subnets: { as: addressSet, state: unlessEmpty('tgw_transit_subnets'), addedLater: true },
    enable_rd_per_edge: { as: flag, addedLater: true },
    multi_vrf_inter_sr: { as: flag, api: 'multi_vrf_inter_sr_routing', addedLater: true },
    /** `OFF` takes down its uplinks. */
    connectivity: { as: upperCase, default: 'ON', ...inBlock('advanced_config', 'connectivity'), addedLater: true },
    forwarding_up_timer: {
      as: number,
      ...inBlock('advanced_config', 'forwarding_up_timer'),
      compare: 'if-set',
      addedLater: true,
    },
    ...bgpConfig,
    vrf_config: vrfConfig,
    redistribution_config: redistribution,
    /** Lets an active-active gateway keep state, and so do more than reflexive NAT. */
    stateful_services: { as: flag, api: 'stateful_services.enabled', compare: 'never' },
  },
  assess,
});

/** When a resource of its own manages BGP, the gateway's state holds a copy that may be stale. */
function leaveBgpToItsResource(claim: Claim, _: ResourceInstance, { instancesOf }: ClaimContext): Claim {
  const isManagedApart = instancesOf('nsxt_policy_bgp_config').some(
    ({ attributes }) => attributes.gateway_path === claim.key,
  );
  return isManagedApart ? withoutFields(claim, ...Object.keys(bgpConfig)) : claim;
}

export const gatewayResources: ResourceType[] = [
  {
    ...pathResource(['nsxt_policy_tier0_gateway'], tier0Gateway, leaveBgpToItsResource),
    importId: idsOf,
  },
  pathResource(['nsxt_policy_tier1_gateway'], tier1Gateway),
];
