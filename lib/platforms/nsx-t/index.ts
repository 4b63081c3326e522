import type { Platform } from '../../contract/platform.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { environment } from './client.ts';
import { firewall } from './firewall/index.ts';
import { read } from './read/index.ts';
import { contextProfile, contextProfileResource } from './types/context-profile.ts';
import { deleted } from './types/deleted.ts';
import { dhcpRelay, dhcpRelayResource } from './types/dhcp-relay.ts';
import { exclusion, exclusionResource } from './types/exclusion.ts';
import { gatewayResources, tier0Gateway, tier1Gateway } from './types/gateway.ts';
import { group, groupResource, reportedMembers } from './types/group.ts';
import { natRule, natRuleResource } from './types/nat-rule.ts';
import { gatewayPolicy, policyResources, securityPolicy } from './types/policy.ts';
import { predefinedPolicyResources } from './types/predefined-policy.ts';
import { floodProtectionProfile } from './types/profiles.ts';
import { firewallRule, ruleResources } from './types/rule.ts';
import { segment, segmentResources } from './types/segment.ts';
import { segmentPort } from './types/segment-port.ts';
import { service, serviceResource } from './types/service.ts';
import { distributedFirewall, space } from './types/settings.ts';
import { staticRoute, staticRouteResource } from './types/static-route.ts';
import { strayTags } from './types/stray-tags.ts';
import { virtualMachine, vmTagsResource } from './types/virtual-machine.ts';

const objectTypes: ObjectType[] = [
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
  natRule,
  staticRoute,
  dhcpRelay,
  distributedFirewall,
  floodProtectionProfile,
  reportedMembers,
  deleted,
  space,
];

export const platform: Platform = {
  kind: 'nsx-t',
  title: 'NSX-T',
  environment,
  // A manager allows each user 100 requests a second, and 40 at once.
  limits: { concurrency: 16, perSecond: 80 },
  objectTypes,
  resourceTypes: [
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
    natRuleResource,
    staticRouteResource,
    dhcpRelayResource,
  ],
  read,
  // A data source only looks an object up: whoever made that object by hand can still change it unseen.
  mentionedBy: ({ mode, attributes: { path } }, estate) =>
    mode === 'managed' ? objectTypes.flatMap((type) => estate.get(type, String(path)) ?? []) : [],
  firewall,
};
