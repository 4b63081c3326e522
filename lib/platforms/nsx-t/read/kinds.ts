import type { ObjectType } from '../../../estate/object-type.ts';
import { contextProfile } from '../types/context-profile.ts';
import { dhcpRelay } from '../types/dhcp-relay.ts';
import { tier0Gateway, tier1Gateway } from '../types/gateway.ts';
import { group } from '../types/group.ts';
import { natRule } from '../types/nat-rule.ts';
import { gatewayPolicy, securityPolicy } from '../types/policy.ts';
import { firewallRule } from '../types/rule.ts';
import { segment } from '../types/segment.ts';
import { service } from '../types/service.ts';
import { staticRoute } from '../types/static-route.ts';

/** What the tree is asked for, and the object type of each. Those without one only hold others. */
export const CONFIGURATION = new Map<string, ObjectType | undefined>([
  ['Domain', undefined],
  ['Group', group],
  ['SecurityPolicy', securityPolicy],
  ['GatewayPolicy', gatewayPolicy],
  ['Rule', firewallRule],
  ['Service', service],
  ['PolicyContextProfile', contextProfile],
  ['Segment', segment],
  ['Tier0', tier0Gateway],
  ['Tier1', tier1Gateway],
  ['PolicyNat', undefined],
  ['PolicyNatRule', natRule],
  ['StaticRoutes', staticRoute],
  ['DhcpRelayConfig', dhcpRelay],
]);

export function typesOf(...kinds: string[]): ObjectType[] {
  return kinds.flatMap((kind) => CONFIGURATION.get(kind) ?? []);
}
