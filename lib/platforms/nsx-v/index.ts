import type { Platform } from '../../contract/platform.ts';
import { CONCURRENCY, ENVIRONMENT } from './client.ts';
import { firewall } from './firewall/index.ts';
import { planning } from './planning.ts';
import { policyNotEnforced } from './policy-not-enforced.ts';
import { readNsxv } from './read/index.ts';
import { composerMismatch } from './types/composer-mismatch.ts';
import { dhcpRelayResource } from './types/dhcp-relay.ts';
import { edgeInterfaceResource } from './types/edge-interface.ts';
import { firewallExclusionResource } from './types/firewall-exclusion.ts';
import { firewallRule, firewallSection } from './types/firewall-rule.ts';
import {
  distributedFirewall,
  distributedSwitch,
  edge,
  edgeRouting,
  natRule,
  transportZone,
  virtualMachine,
  vmContainer,
} from './types/inventory.ts';
import { logicalSwitchResource } from './types/logical-switch.ts';
import { policyRuleResource } from './types/policy-rule.ts';
import { groupMembers, ipSet, securityGroupResource } from './types/security-group.ts';
import { securityPolicyResource } from './types/security-policy.ts';
import { securityTagResource } from './types/security-tag.ts';
import { serviceGroup, serviceResource } from './types/service.ts';
import { tagAttachmentResource } from './types/tag-attachment.ts';
import { edgeFirewall, edgeLinks, redirectRule, virtualServer } from './types/unmodelled.ts';

const resourceTypes = [
  serviceResource,
  securityGroupResource,
  securityPolicyResource,
  policyRuleResource,
  securityTagResource,
  tagAttachmentResource,
  firewallExclusionResource,
  logicalSwitchResource,
  edgeInterfaceResource,
  dhcpRelayResource,
];

export const platform: Platform = {
  kind: 'nsx-v',
  title: 'NSX-V',
  environment: ENVIRONMENT,
  limits: { concurrency: CONCURRENCY },
  resourceTypes,
  objectTypes: [
    ...resourceTypes.map(({ object }) => object),
    firewallSection,
    firewallRule,
    distributedFirewall,
    composerMismatch,
    serviceGroup,
    ipSet,
    groupMembers,
    virtualMachine,
    vmContainer,
    transportZone,
    distributedSwitch,
    edge,
    natRule,
    edgeRouting,
    edgeFirewall,
    edgeLinks,
    virtualServer,
    redirectRule,
  ],
  read: readNsxv,
  firewall,
  planning,
  checks: [policyNotEnforced],
};
