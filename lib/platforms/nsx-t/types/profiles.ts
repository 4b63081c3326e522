import type { ResourceType } from '../../../drift/types.ts';
import { block, flag, lowerCase, number, optionalNumber, setOf, text } from '../../../estate/codecs.ts';
import { defineObjectType, type Field } from '../../../estate/object-type.ts';
import { firstOf, labels, pathResource } from './common.ts';

export const ipDiscovery = block({
  trust_on_first_use: flag,
  duplicate_ip_detection: flag,
  arp_snooping: flag,
  arp_binding_limit: number,
  dhcp_snooping: flag,
  vmware_tools: flag,
  dhcp_snooping_v6: flag,
  vmware_tools_v6: flag,
});

export const floodProtectionProfile = defineObjectType({
  name: 'flood-protection-profile',
  inventory: true,
  fields: {
    /** `DistributedFloodProtectionProfile` or `GatewayFloodProtectionProfile`. */
    resource_type: { as: text, compare: 'never' },
    tcp_half_open_conn_limit: { as: optionalNumber, compare: 'never' },
    udp_active_flow_limit: { as: optionalNumber, compare: 'never' },
    icmp_active_flow_limit: { as: optionalNumber, compare: 'never' },
    other_active_conn_limit: { as: optionalNumber, compare: 'never' },
    enable_syncache: { as: flag, compare: 'never' },
    enable_rst_spoofing: { as: flag, compare: 'never' },
  },
});

/** A protection, which is worse to lose than to gain. */
function protection(byDefault: boolean): Field<boolean> {
  return { as: flag, default: byDefault, severity: (_, actual) => (actual ? 'medium' : 'high') };
}

export const spoofGuardProfile = defineObjectType({
  name: 'spoofguard-profile',
  noun: 'SpoofGuard profile',
  fields: {
    ...labels,
    address_binding_allowlist: {
      ...protection(false),
      api: (raw) => raw.address_binding_allowlist ?? raw.address_binding_whitelist,
    },
  },
});

export const segmentSecurityProfile = defineObjectType({
  name: 'segment-security-profile',
  fields: {
    ...labels,
    bpdu_filter_enable: protection(true),
    bpdu_filter_allow: { as: setOf(lowerCase) },
    dhcp_server_block_enabled: protection(true),
    dhcp_server_block_v6_enabled: protection(true),
    dhcp_client_block_enabled: protection(false),
    dhcp_client_block_v6_enabled: protection(false),
    non_ip_traffic_block_enabled: protection(false),
    ra_guard_enabled: protection(false),
    rate_limits_enabled: { as: flag },
    rate_limit: {
      as: block({ rx_broadcast: number, rx_multicast: number, tx_broadcast: number, tx_multicast: number }),
      api: 'rate_limits',
      state: firstOf('rate_limit'),
    },
  },
});

export const profileResources: ResourceType[] = [
  pathResource(['nsxt_policy_spoof_guard_profile', 'nsxt_policy_spoofguard_profile'], spoofGuardProfile),
  pathResource(['nsxt_policy_segment_security_profile'], segmentSecurityProfile),
];
