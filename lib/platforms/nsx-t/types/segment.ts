import { withoutFields } from '../../../contract/claims.ts';
import type { Claim, ClaimContext, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import {
  addressSet,
  asList,
  block,
  flag,
  lowerCase,
  number,
  optionalFlag,
  portSet,
  setOf,
  text,
  textSet,
  upperCase,
} from '../../../estate/codecs.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { parentOf } from '../paths.ts';
import { changedAmong, unseenByPlan } from './blind-spots.ts';
import { inBlock, unlessUnknown } from './blocks.ts';
import { firstOf, labels, pathResource, respelled } from './common.ts';
import { ipDiscovery } from './profiles.ts';
import { subnetDhcp } from './segment-dhcp.ts';

/** A fixed segment hangs from the gateway in its path, whether or not it says so. */
function connectivityOf({ connectivity_path, path }: Attributes): unknown {
  return connectivity_path || (parentOf(String(path))?.key ?? connectivity_path);
}

const ADVANCED = ['connectivity', 'urpf_mode', 'hybrid', 'local_egress', 'address_pool_path', 'uplink_teaming_policy'];

export const segment = defineAssessedType({
  name: 'segment',
  fields: {
    ...labels,
    connectivity_path: {
      as: text,
      api: connectivityOf,
      state: connectivityOf,
      refersTo: ['tier0-gateway', 'tier1-gateway'],
    },
    transport_zone_path: { as: text, compare: 'if-set' },
    // The address is the gateway's own, so its host bits count.
    subnet: {
      as: setOf(block({ cidr: lowerCase, dhcp_ranges: addressSet }, { cidr: 'gateway_address' })),
      api: 'subnets',
    },
    ...subnetDhcp,
    vlan_ids: { as: portSet },
    overlay_id: { as: number },
    domain_name: { as: lowerCase },
    dhcp_config_path: { as: text, refersTo: ['dhcp-relay'] },
    replication_mode: { as: upperCase, default: 'MTEP' },
    admin_state: { as: upperCase, default: 'UP', compare: 'always' },
    l2_extension: { as: block({ l2vpn_paths: textSet, tunnel_id: number }), state: firstOf('l2_extension') },
    bridge_config: {
      as: setOf(
        block(
          { profile_path: text, transport_zone_path: text, vlan_ids: portSet, uplink_teaming_policy: text },
          {
            profile_path: 'bridge_profile_path',
            transport_zone_path: 'vlan_transport_zone_path',
            uplink_teaming_policy: 'uplink_teaming_policy_name',
          },
        ),
      ),
      api: 'bridge_profiles',
      severity: 'high',
      addedLater: true,
    },
    connectivity: { as: upperCase, default: 'ON', ...inBlock('advanced_config', 'connectivity') },
    urpf_mode: { as: upperCase, default: 'STRICT', ...inBlock('advanced_config', 'urpf_mode') },
    hybrid: { as: flag, ...inBlock('advanced_config', 'hybrid') },
    local_egress: { as: flag, ...inBlock('advanced_config', 'local_egress') },
    multicast: { as: flag, ...inBlock('advanced_config', 'multicast'), compare: 'if-set' },
    address_pool_path: { as: text, ...inBlock('advanced_config', 'address_pool_path', 'address_pool_paths.0') },
    uplink_teaming_policy: {
      as: text,
      ...inBlock('advanced_config', 'uplink_teaming_policy', 'uplink_teaming_policy_name'),
    },
    security_profile_path: {
      as: text,
      ...inBlock('security_profile', 'security_profile_path', 'segment_security_profile_path'),
    },
    spoofguard_profile_path: { as: text, ...inBlock('security_profile', 'spoofguard_profile_path') },
    ip_discovery_profile_path: { as: text, ...inBlock('discovery_profile', 'ip_discovery_profile_path') },
    mac_discovery_profile_path: { as: text, ...inBlock('discovery_profile', 'mac_discovery_profile_path') },
    qos_profile_path: { as: text, ...inBlock('qos_profile', 'qos_profile_path') },
    /** Whether its SpoofGuard profile enforces port bindings. */
    spoofguard_enforced: { as: optionalFlag, compare: 'never' },
    ip_discovery: { as: unlessUnknown(ipDiscovery), compare: 'never' },
  },
  assess(drift) {
    // Without an advanced_config block, the provider takes over whatever NSX has.
    const isLeftToNsx = asList(drift.instance?.attributes.advanced_config).length === 0;
    return unseenByPlan(changedAmong(drift, ['admin_state', ...(isLeftToNsx ? ADVANCED : [])]));
  },
});

const PROFILES = ['security', 'spoofguard', 'ip_discovery', 'mac_discovery', 'qos'].map(
  (kind) => `${kind}_profile_path`,
);
const DEFAULT_PROFILE =
  /^\/(?:global-)?infra\/((?:segment-security|spoofguard|(?:ip|mac)-discovery)-profile)s\/default-\1$/;

/** To bind one of NSX's default profiles is the same as to bind none. */
function besideDefaults(claim: Claim, _: ResourceInstance, { estate }: ClaimContext): Claim {
  return respelled(claim, estate, PROFILES, (path) => String(path).replace(DEFAULT_PROFILE, ''));
}

/** The provider cannot bind profiles to a fixed segment, so they are always bound some other way. */
function withoutProfiles(claim: Claim): Claim {
  return withoutFields(claim, ...PROFILES);
}

type Variety = 'segment' | 'vlan_segment' | 'fixed_segment';

function resourceFor(variety: Variety): ResourceType {
  return {
    ...pathResource(
      [`nsxt_policy_${variety}`],
      segment,
      variety === 'fixed_segment' ? withoutProfiles : besideDefaults,
    ),
    importId({ key, parent, form }) {
      const unattached = (form.vlan_ids as string[]).length > 0 ? 'vlan_segment' : 'segment';
      return (parent ? 'fixed_segment' : unattached) === variety ? key : undefined;
    },
  };
}

export const segmentResources = [resourceFor('segment'), resourceFor('vlan_segment'), resourceFor('fixed_segment')];
