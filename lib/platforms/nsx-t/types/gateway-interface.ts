import { type AssessedType, defineAssessedType, type ResourceType } from '../../../drift/types.ts';
import { asList, block, flag, lowerCase, number, setOf, text, upperCase } from '../../../estate/codecs.ts';
import type { Attributes, FieldTable } from '../../../estate/object-type.ts';
import { recordsIn, stringsIn } from '../../../json.ts';
import { listSome } from '../../../text.ts';
import { numberOr, optionalBlock, trueUnlessSet, unlessZero, wordOr } from './blocks.ts';
import { idsOf, labels, pathResource } from './common.ts';
import { ipv6Profile } from './gateway.ts';

function cidrsOf({ subnets }: Attributes): string[] {
  return recordsIn(subnets).flatMap(({ ip_addresses, prefix_len }) =>
    asList(ip_addresses).map((address) => `${address}/${prefix_len}`),
  );
}

const shared = {
  ...labels,
  segment_path: { as: text, refersTo: ['segment'] },
  /** Such as `192.0.2.2/24`. The address is the interface's own, so its host bits count. */
  subnets: { as: setOf(lowerCase), api: cidrsOf },
  urpf_mode: { as: upperCase, default: 'STRICT', severity: (_, actual) => (actual === 'NONE' ? 'high' : 'medium') },
  mtu: { as: number, state: unlessZero('mtu') },
  dhcp_relay_path: { as: text, refersTo: ['dhcp-relay'] },
  ipv6_ndra_profile_path: { as: text, api: ipv6Profile('ipv6-ndra-profiles'), compare: 'if-set' },
} satisfies FieldTable;

const assess: AssessedType['assess'] = ({ kind, live }) =>
  kind === 'unmanaged' && live?.form.segment_path
    ? {
        severity: 'medium',
        detail: `It connects the gateway to a segment, at ${listSome(stringsIn(live.form.subnets))}.`,
      }
    : undefined;

/** Its parent is its gateway. */
export const tier0Interface = defineAssessedType({
  name: 'tier0-interface',
  noun: 'tier-0 interface',
  fields: {
    ...shared,
    /** `EXTERNAL`, `SERVICE` or `LOOPBACK`. */
    type: { as: upperCase, default: 'EXTERNAL' },
    subnet_path: { as: text },
    edge_node_path: { as: text, api: 'edge_path', compare: 'if-set' },
    access_vlan_id: { as: number },
    enable_pim: { as: flag, api: 'multicast.enabled' },
    ospf: optionalBlock(
      'ospf',
      block(
        {
          enabled: trueUnlessSet,
          area_path: text,
          network_type: wordOr('BROADCAST'),
          enable_bfd: flag,
          bfd_profile_path: text,
          hello_interval: numberOr(10),
          dead_interval: numberOr(40),
        },
        { area_path: 'ospf_area', bfd_profile_path: 'bfd_path' },
      ),
    ),
  },
  assess,
});

/** Always a service interface. Its parent is its gateway. */
export const tier1Interface = defineAssessedType({
  name: 'tier1-interface',
  noun: 'tier-1 interface',
  fields: shared,
  assess,
});

export const interfaceResources: ResourceType[] = [
  { ...pathResource(['nsxt_policy_tier0_gateway_interface'], tier0Interface), importId: idsOf },
  pathResource(['nsxt_policy_tier1_gateway_interface'], tier1Interface),
];
