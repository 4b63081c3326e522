import type { Platform } from '../../contract/platform.ts';
import { halfMade, protocolIgnored } from './checks.ts';
import { firewall } from './firewall/index.ts';
import { withinOrg } from './locate.ts';
import { ENVIRONMENT } from './login.ts';
import { mentionedBy } from './mentions.ts';
import { read } from './read/index.ts';
import { legacyFirewall, legacyFirewallResource } from './types/legacy-firewall.ts';
import { network, networkResource, networkV2Resource } from './types/network.ts';
import {
  distributedFirewall,
  distributedFirewallResource,
  distributedRuleResource,
  edgeFirewall,
  edgeFirewallResource,
} from './types/nsxt-firewall.ts';
import { organization } from './types/organization.ts';
import { rule } from './types/rule.ts';
import { firewallGroup, portProfile } from './types/rule-targets.ts';
import { unfiltered } from './types/unfiltered.ts';
import { vapp, vappResource } from './types/vapp.ts';
import { vappVmResource } from './types/vapp-vm.ts';
import { adapter, vm } from './types/vm.ts';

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
    unfiltered,
  ],
  // An import block names the first type that can import the object.
  resourceTypes: [
    networkV2Resource,
    networkResource,
    vappResource,
    vappVmResource,
    legacyFirewallResource,
    edgeFirewallResource,
    distributedFirewallResource,
    distributedRuleResource,
  ].map(withinOrg),
  read,
  mentionedBy,
  firewall,
  checks: [halfMade, protocolIgnored],
};
