import type { ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import {
  addressSet,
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
import { type Attributes, type Field, pick } from '../../../estate/object-type.ts';
import { parentOf } from '../paths.ts';
import { changedAmong, unseenByPlan } from './blind-spots.ts';
import { firstOf, labels, pathResource, recordsIn } from './common.ts';
import { ipDiscovery, unlessUnknown } from './profiles.ts';

/** A key of a block that is compared only when state has the block. */
function inBlock(name: string, key: string, api = key): Pick<Field, 'api' | 'state' | 'compare'> {
  return { api: `${name}.${api}`, state: `${name}.0.${key}`, compare: 'if-set' };
}

/** A fixed segment hangs from the gateway in its path, whether or not it says so. */
function connectivityOf({ connectivity_path, path }: Attributes): unknown {
  return connectivity_path || (parentOf(String(path))?.key ?? connectivity_path);
}

function dhcpInState({ subnet }: Attributes): unknown {
  const subnets = recordsIn(subnet);
  if (!subnets.some((each) => 'dhcp_v4_config' in each)) return undefined;
  return subnets.flatMap((each) => [...recordsIn(each.dhcp_v4_config), ...recordsIn(each.dhcp_v6_config)]);
}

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
    subnet_dhcp: {
      as: setOf(block({ server_address: lowerCase, dns_servers: addressSet })),
      api: (raw) => pick(raw, 'subnets.*.dhcp_config'),
      state: dhcpInState,
    },
    vlan_ids: { as: portSet },
    overlay_id: { as: number },
    domain_name: { as: lowerCase },
    dhcp_config_path: { as: text, refersTo: ['dhcp-relay'] },
    replication_mode: { as: upperCase, default: 'MTEP', compare: 'if-set' },
    admin_state: { as: upperCase, default: 'UP', compare: 'always' },
    l2_extension: { as: block({ l2vpn_paths: textSet, tunnel_id: number }), state: firstOf('l2_extension') },
    connectivity: { as: upperCase, default: 'ON', ...inBlock('advanced_config', 'connectivity') },
    urpf_mode: { as: upperCase, default: 'STRICT', ...inBlock('advanced_config', 'urpf_mode') },
    hybrid: { as: flag, ...inBlock('advanced_config', 'hybrid') },
    local_egress: { as: flag, ...inBlock('advanced_config', 'local_egress') },
    multicast: { as: flag, ...inBlock('advanced_config', 'multicast') },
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
  assess: (drift) => unseenByPlan(changedAmong(drift, ['admin_state'])),
});

type Variety = 'segment' | 'vlan_segment' | 'fixed_segment';

function resourceFor(variety: Variety): ResourceType {
  return {
    ...pathResource([`nsxt_policy_${variety}`], segment),
    importId({ key, parent, form }) {
      const unattached = (form.vlan_ids as string[]).length > 0 ? 'vlan_segment' : 'segment';
      return (parent ? 'fixed_segment' : unattached) === variety ? key : undefined;
    },
  };
}

export const segmentResources = [resourceFor('segment'), resourceFor('vlan_segment'), resourceFor('fixed_segment')];
