import { type Attributes, pick } from '../../../estate/object-type.ts';
import type { Node, Nodes } from './nodes.ts';

/** A segment's blocks in state, and the kind of child that each stands for. */
export const BINDINGS = {
  security_profile: 'SegmentSecurityProfileBindingMap',
  discovery_profile: 'SegmentDiscoveryProfileBindingMap',
  qos_profile: 'SegmentQoSProfileBindingMap',
};

/** What a kind's field table expects of its children, by the name of the kind. */
const JOINS: Record<string, (path: string, nodes: Nodes) => Attributes> = {
  Segment: ofSegment,
  Tier0: ofGateway,
  Tier1: ofGateway,
};

/** An object's reply, with what its field table expects of its children. */
export function joined({ kind, path = '', raw }: Node, nodes: Nodes): Attributes {
  const join = JOINS[kind.name];
  return join ? { ...raw, ...join(path, nodes) } : raw;
}

function ofGateway(path: string, nodes: Nodes): Attributes {
  const flood = nodes.below(path, 'FloodProtectionProfileBindingMap').map(({ raw }) => raw.profile_path);
  return {
    locale_service: nodes.below(path, 'LocaleServices').map(({ raw }) => raw),
    bgp_config: nodes.below(path, 'BgpRoutingConfig')[0]?.raw,
    // Every manager has built-in profiles, so a reply with none did not answer the question.
    flood_protection: nodes.hasAny('SpoofGuardProfile') || flood.length > 0 ? flood : undefined,
  };
}

function ofSegment(path: string, nodes: Nodes): Attributes {
  const bound = Object.fromEntries(
    Object.entries(BINDINGS).map(([name, kind]) => [name, nodes.below(path, kind)[0]?.raw]),
  );
  const profile = (named: unknown, builtIn: string): Attributes | undefined => nodes.at(String(named || builtIn))?.raw;
  const guard = profile(bound.security_profile?.spoofguard_profile_path, DEFAULT_SPOOFGUARD);
  const discovery = profile(bound.discovery_profile?.ip_discovery_profile_path, DEFAULT_IP_DISCOVERY);
  return {
    ...bound,
    spoofguard_enforced: guard && Boolean(guard.address_binding_allowlist ?? guard.address_binding_whitelist),
    ip_discovery: discovery && ipDiscoveryOf(discovery),
  };
}

const DEFAULT_SPOOFGUARD = '/infra/spoofguard-profiles/default-spoofguard-profile';
const DEFAULT_IP_DISCOVERY = '/infra/ip-discovery-profiles/default-ip-discovery-profile';

function ipDiscoveryOf(profile: Attributes): Attributes {
  return {
    trust_on_first_use: profile.tofu_enabled,
    duplicate_ip_detection: pick(profile, 'duplicate_ip_detection.duplicate_ip_detection_enabled'),
    arp_snooping: pick(profile, 'ip_v4_discovery_options.arp_snooping_config.arp_snooping_enabled'),
    arp_binding_limit: pick(profile, 'ip_v4_discovery_options.arp_snooping_config.arp_binding_limit'),
    dhcp_snooping: pick(profile, 'ip_v4_discovery_options.dhcp_snooping_enabled'),
    vmware_tools: pick(profile, 'ip_v4_discovery_options.vmtools_enabled'),
    dhcp_snooping_v6: pick(profile, 'ip_v6_discovery_options.dhcp_snooping_v6_enabled'),
    vmware_tools_v6: pick(profile, 'ip_v6_discovery_options.vmtools_v6_enabled'),
  };
}
