import { groupBy } from '../../collections.ts';

/** One kind of object of the Policy API: where it lives, and what driftwall makes of it. */
export interface Kind {
  /** NSX's name for it in a tree, where its wrapper is `Child` and this name. */
  name: string;
  /** The name of its object type in `types/`. A kind without one only holds others, or is joined to its holder. */
  type?: string;
  /** The list, below its parent, that holds it. */
  collection: string;
  /** The kinds that hold it. Default: it stands at the top of a space. */
  parents?: readonly string[];
  /** Where two kinds share a list's name: a part of the path that only this one has. */
  within?: string;
  /** Its parent holds just one, whose path ends in `collection`. */
  isSingle?: boolean;
  /** Every parent holds these, so they need no listing. */
  ids?: readonly string[];
  /** Some managers or parents have no such list, and then hold none. */
  isOptional?: boolean;
  /** A manager nearly always has one, so a tree with none may have left the kind out. Its lists are then asked too. */
  isExpected?: boolean;
}

/** What holds the kinds at the top of a space. A VPC has no domains, and holds their kinds itself. */
export const SPACE = 'Infra';
export const VPC = 'Vpc';

const GATEWAYS = ['Tier0', 'Tier1'];

/** What the first tree is asked for. Every manager knows these. */
export const MAIN_KINDS: readonly Kind[] = [
  { name: 'Domain', collection: 'domains' },
  { name: 'Group', type: 'group', collection: 'groups', parents: ['Domain', VPC] },
  { name: 'SecurityPolicy', type: 'security-policy', collection: 'security-policies', parents: ['Domain', VPC] },
  { name: 'GatewayPolicy', type: 'gateway-policy', collection: 'gateway-policies', parents: ['Domain', VPC] },
  { name: 'Rule', type: 'firewall-rule', collection: 'rules', parents: ['SecurityPolicy', 'GatewayPolicy'] },
  { name: 'Service', type: 'service', collection: 'services' },
  { name: 'PolicyContextProfile', type: 'context-profile', collection: 'context-profiles' },
  { name: 'Segment', type: 'segment', collection: 'segments' },
  { name: 'Tier0', type: 'tier0-gateway', collection: 'tier-0s' },
  { name: 'Tier1', type: 'tier1-gateway', collection: 'tier-1s' },
  { name: 'Segment', type: 'segment', collection: 'segments', parents: ['Tier1'], isOptional: true },
  { name: 'PolicyNat', collection: 'nat', parents: GATEWAYS, ids: ['USER', 'NAT64', 'DEFAULT', 'INTERNAL'] },
  { name: 'PolicyNatRule', type: 'nat-rule', collection: 'nat-rules', parents: ['PolicyNat'], isOptional: true },
  { name: 'StaticRoutes', type: 'static-route', collection: 'static-routes', parents: GATEWAYS },
  { name: 'DhcpRelayConfig', type: 'dhcp-relay', collection: 'dhcp-relay-configs' },
];

/**
 * What the second tree is asked for, so that neither many ports nor a kind that a manager does not know can cost the
 * first. All are optional. A new kind belongs here.
 */
export const DETAIL_KINDS: readonly Kind[] = [
  { name: 'SegmentPort', type: 'segment-port', collection: 'ports', parents: ['Segment'] },
  {
    name: 'SegmentSecurityProfileBindingMap',
    collection: 'segment-security-profile-binding-maps',
    parents: ['Segment'],
  },
  {
    name: 'SegmentDiscoveryProfileBindingMap',
    collection: 'segment-discovery-profile-binding-maps',
    parents: ['Segment'],
  },
  { name: 'SegmentQoSProfileBindingMap', collection: 'segment-qos-profile-binding-maps', parents: ['Segment'] },
  { name: 'LocaleServices', collection: 'locale-services', parents: GATEWAYS, isExpected: true },
  { name: 'BgpRoutingConfig', collection: 'bgp', parents: ['LocaleServices'], isSingle: true },
  { name: 'BgpNeighborConfig', type: 'bgp-neighbor', collection: 'neighbors', parents: ['BgpRoutingConfig'] },
  {
    name: 'Tier0Interface',
    type: 'tier0-interface',
    collection: 'interfaces',
    parents: ['LocaleServices'],
    within: '/tier-0s/',
  },
  {
    name: 'Tier1Interface',
    type: 'tier1-interface',
    collection: 'interfaces',
    parents: ['LocaleServices'],
    within: '/tier-1s/',
  },
  { name: 'LBService', type: 'lb-service', collection: 'lb-services' },
  { name: 'LBVirtualServer', type: 'lb-virtual-server', collection: 'lb-virtual-servers' },
  { name: 'LBPool', type: 'lb-pool', collection: 'lb-pools' },
  { name: 'LBAppProfile', type: 'lb-application-profile', collection: 'lb-app-profiles' },
  { name: 'SpoofGuardProfile', type: 'spoofguard-profile', collection: 'spoofguard-profiles' },
  { name: 'SegmentSecurityProfile', type: 'segment-security-profile', collection: 'segment-security-profiles' },
  { name: 'IPDiscoveryProfile', collection: 'ip-discovery-profiles' },
  { name: 'FloodProtectionProfile', type: 'flood-protection-profile', collection: 'flood-protection-profiles' },
  {
    name: 'FloodProtectionProfileBindingMap',
    collection: 'flood-protection-profile-bindings',
    parents: [...GATEWAYS, 'LocaleServices'],
  },
  { name: 'RedirectionPolicy', collection: 'redirection-policies', parents: ['Domain'], isExpected: true },
  { name: 'RedirectionRule', type: 'redirection-rule', collection: 'rules', parents: ['RedirectionPolicy'] },
  { name: 'SecurityPolicyContainerCluster', collection: 'container-cluster-span', parents: ['SecurityPolicy'] },
].map((kind) => ({ ...kind, isOptional: true }));

/** What only a VPC holds. */
export const VPC_KINDS: readonly Kind[] = [
  { name: 'VpcSubnet', type: 'vpc-subnet', collection: 'subnets', parents: [VPC] },
  { name: 'VpcSubnetPort', type: 'segment-port', collection: 'ports', parents: ['VpcSubnet'], isOptional: true },
];

/** It is in no tree. */
export const CLUSTER_KIND: Kind = {
  name: 'ClusterSecurityConfiguration',
  type: 'cluster-firewall',
  collection: 'settings/security/cluster-configs',
  isOptional: true,
};

export const KINDS = [...MAIN_KINDS, ...DETAIL_KINDS, ...VPC_KINDS, CLUSTER_KIND];

const byParent = groupBy(
  KINDS.flatMap((kind) => (kind.parents ?? [SPACE]).map((parent) => ({ parent, kind }))),
  ({ parent }) => parent,
);
const kindsByParent = new Map([...byParent].map(([parent, rows]) => [parent, rows.map(({ kind }) => kind)]));

/** The kinds that an object of the named kind holds. */
export function kindsIn(parent: string): readonly Kind[] {
  return kindsByParent.get(parent) ?? [];
}

export function canBeAt({ within = '' }: Kind, path: string): boolean {
  return path.includes(within);
}

/** A kind, and all that can be below it. */
export function withDescendants(kind: Kind): Kind[] {
  return [kind, ...kindsIn(kind.name).flatMap(withDescendants)];
}

/** The names of these kinds and of all that is above them, without which a tree would leave them out. */
export function namesWithAncestors(kinds: readonly Kind[]): string[] {
  const names = new Set(kinds.map(({ name }) => name));
  for (const name of names) {
    for (const parent of KINDS.flatMap((kind) => (kind.name === name && kind.parents) || [])) names.add(parent);
  }
  return [...names].filter((name) => name !== VPC);
}
