import { block, type Codec, flag, number, optionalNumber, text } from '../../../estate/codecs.ts';
import type { Value } from '../../../estate/form.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** For a fact that the manager may not give. */
export function unlessUnknown<V extends Value>(codec: Codec<V>): Codec<V | null> {
  return codec.nullish().transform((value) => value ?? null);
}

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
