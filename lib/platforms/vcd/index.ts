import type { Platform } from '../../contract/platform.ts';
import { halfMade, protocolIgnored } from './checks.ts';
import { firewall } from './firewall/index.ts';
import { withinOrg } from './locate.ts';
import { ENVIRONMENT } from './login.ts';
import { mentionedBy } from './mentions.ts';
import { planning } from './planning.ts';
import { read } from './read/index.ts';
import { adapter } from './types/adapter.ts';
import { firewallGroup, groupResources } from './types/firewall-group.ts';
import { legacyFirewall, legacyFirewallResource } from './types/legacy-firewall.ts';
import { natRule, natRuleResource } from './types/nat-rule.ts';
import { network, networkResource, networkV2Resource } from './types/network.ts';
import {
  distributedFirewall,
  distributedFirewallResource,
  distributedRuleResource,
  edgeFirewall,
  edgeFirewallResource,
} from './types/nsxt-firewall.ts';
import { organization } from './types/organization.ts';
import { portProfile, portProfileResource } from './types/port-profile.ts';
import { rule } from './types/rule.ts';
import { securityTag } from './types/security-tag.ts';
import { standaloneVmResource } from './types/standalone-vm.ts';
import { unfiltered } from './types/unfiltered.ts';
import { unmodelled } from './types/unmodelled.ts';
import { vapp, vappResource } from './types/vapp.ts';
import { vappNetwork } from './types/vapp-network.ts';
import { vappVmResource } from './types/vapp-vm.ts';
import { virtualService } from './types/virtual-service.ts';
import { vm } from './types/vm.ts';

export const platform: Platform = {
  kind: 'vcd',
  title: 'Cloud Director',
  environment: ENVIRONMENT,
  objectTypes: [
    organization,
    network,
    vapp,
    vm,
    adapter,
    legacyFirewall,
    edgeFirewall,
    distributedFirewall,
    rule,
    firewallGroup,
    portProfile,
    natRule,
    virtualService,
    securityTag,
    vappNetwork,
    unfiltered,
    unmodelled,
  ],
  // An import block names the first type that can import the object.
  resourceTypes: [
    networkV2Resource,
    networkResource,
    vappResource,
    vappVmResource,
    standaloneVmResource,
    legacyFirewallResource,
    edgeFirewallResource,
    distributedFirewallResource,
    distributedRuleResource,
    ...groupResources,
    portProfileResource,
    natRuleResource,
  ].map(withinOrg),
  read,
  mentionedBy,
  firewall,
  planning,
  checks: [halfMade, protocolIgnored],
};
