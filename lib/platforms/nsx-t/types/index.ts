import type { ResourceType } from '../../../drift/types.ts';
import type { ObjectType } from '../../../estate/object-type.ts';
import type { Kind } from '../kinds.ts';
import { otherObject } from '../light/type.ts';
import { bgpNeighbor, bgpNeighborResource } from './bgp-neighbor.ts';
import { contextProfile, contextProfileResource } from './context-profile.ts';
import { deleted } from './deleted.ts';
import { dhcpRelay, dhcpRelayResource } from './dhcp-relay.ts';
import { clusterFirewall, clusterFirewallResource, failedHost, firewallSwitch, unattachedVms } from './enforcement.ts';
import { exclusion, exclusionResource } from './exclusion.ts';
import { gatewayResources, tier0Gateway, tier1Gateway } from './gateway.ts';
import { interfaceResources, tier0Interface, tier1Interface } from './gateway-interface.ts';
import { group, groupResource } from './group.ts';
import { lbPool } from './lb-pool.ts';
import { lbApplicationProfile, lbService, lbVirtualServer, loadBalancerResources } from './load-balancer.ts';
import { correctedMembers, reportedMembers } from './members.ts';
import { natRule, natRuleResource } from './nat-rule.ts';
import { gatewayPolicy, policyResources, securityPolicy } from './policy.ts';
import { predefinedPolicyResources } from './predefined-policy.ts';
import { floodProtectionProfile, profileResources, segmentSecurityProfile, spoofGuardProfile } from './profiles.ts';
import { firewallRule, ruleResources } from './rule.ts';
import { segment, segmentResources } from './segment.ts';
import { segmentPort } from './segment-port.ts';
import { service, serviceResource } from './service.ts';
import { distributedFirewall, space } from './settings.ts';
import { staticRoute, staticRouteResource } from './static-route.ts';
import { strayTags } from './stray-tags.ts';
import { redirectionRule, unmodelledObject } from './unmodelled.ts';
import { virtualMachine, vmTagsResource } from './virtual-machine.ts';
import { vpcResources, vpcSubnet } from './vpc.ts';

export const objectTypes: ObjectType[] = [
  securityPolicy,
  gatewayPolicy,
  firewallRule,
  group,
  service,
  contextProfile,
  virtualMachine,
  strayTags,
  exclusion,
  segment,
  segmentPort,
  tier0Gateway,
  tier1Gateway,
  tier0Interface,
  tier1Interface,
  bgpNeighbor,
  natRule,
  staticRoute,
  dhcpRelay,
  lbService,
  lbVirtualServer,
  lbPool,
  lbApplicationProfile,
  spoofGuardProfile,
  segmentSecurityProfile,
  vpcSubnet,
  distributedFirewall,
  clusterFirewall,
  firewallSwitch,
  failedHost,
  unattachedVms,
  redirectionRule,
  unmodelledObject,
  floodProtectionProfile,
  reportedMembers,
  correctedMembers,
  otherObject,
  deleted,
  space,
];

export const resourceTypes: ResourceType[] = [
  // First, since the other resources for groups and policies would take a VPC's for their own when importing.
  ...vpcResources,
  clusterFirewallResource,
  ...policyResources,
  ...predefinedPolicyResources,
  ...ruleResources,
  groupResource,
  serviceResource,
  contextProfileResource,
  vmTagsResource,
  exclusionResource,
  ...segmentResources,
  ...gatewayResources,
  ...interfaceResources,
  bgpNeighborResource,
  natRuleResource,
  staticRouteResource,
  dhcpRelayResource,
  ...loadBalancerResources,
  ...profileResources,
];

const byName = new Map(objectTypes.map((type) => [type.name, type]));

export function typeOf({ type }: Kind): ObjectType | undefined {
  return byName.get(type ?? '');
}

export function typesOf(kinds: readonly Kind[]): ObjectType[] {
  return kinds.flatMap((kind) => typeOf(kind) ?? []);
}
