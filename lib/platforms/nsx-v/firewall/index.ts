import type { FirewallTranslation } from '../../../contract/platform.ts';
import { translator } from '../../../difference/translator.ts';
import { codeParagraph } from '../../../findings/quote.ts';
import { firewallExclusion } from '../types/firewall-exclusion.ts';
import { firewallRule, firewallSection } from '../types/firewall-rule.ts';
import { distributedFirewall, vmContainer } from '../types/inventory.ts';
import { policyRule } from '../types/policy-rule.ts';
import { ipSet, securityGroup } from '../types/security-group.ts';
import { securityPolicy } from '../types/security-policy.ts';
import { service, serviceGroup } from '../types/service.ts';
import { redirectRule } from '../types/unmodelled.ts';
import { translatePolicy } from './composer.ts';
import { EDGE_TRANSLATORS } from './edges.ts';
import { anyVm, translateGroup } from './groups.ts';
import { translatePolicyRule, translateRedirectRule, translateSectionRule } from './sections.ts';
import { translateService } from './services.ts';
import { WORKLOAD_TRANSLATORS } from './workloads.ts';

const DENY_BY_DEFAULT = [
  'Set the action of the layer-3 Default Rule to Block in NSX; the provider cannot. In Terraform, a policy of the lowest precedence denies by default for the groups that it is bound to:',
  codeParagraph(
    'resource "nsx_security_policy" "deny" {',
    '  name           = "deny-by-default"',
    '  precedence     = "1"',
    `  securitygroups = ["\${nsx_security_group.example.id}"]`,
    '}',
    ...['inbound', 'outbound'].flatMap((direction) => [
      `resource "nsx_security_policy_rule" "deny_${direction}" {`,
      `  name               = "deny-${direction}"`,
      `  securitypolicyname = "\${nsx_security_policy.deny.name}"`,
      '  action             = "block"',
      `  direction          = "${direction}"`,
      '  serviceids         = ["any"]',
      '}',
    ]),
  ),
  'Apply with -parallelism=1: the provider loses rules that it adds to one policy at the same time.',
].join('\n\n');

export const firewall: FirewallTranslation = {
  needs: [distributedFirewall, firewallSection, firewallRule, securityPolicy, policyRule, firewallExclusion],
  denyByDefaultFix: () => DENY_BY_DEFAULT,
  translators: [
    translator(distributedFirewall, ({ key, name, form }) => ({
      part: 'firewall',
      id: key,
      name,
      kind: 'distributed',
      enabled: form.clusters.length > 0,
      unlistedWorkloads: true,
    })),
    // A rule may still name a deleted service. Were it left out of the model, it could match anything.
    translator(distributedFirewall, ({ form }, estate) =>
      form.deleted_services.flatMap((id) => (estate.get(service, id) ? [] : { part: 'service', id, name: id })),
    ),
    // A section is only a heading, so it is no fault for one to be empty.
    translator(firewallSection, ({ key, name }) => ({
      part: 'policy',
      id: key,
      name,
      appliesTo: 'any',
      builtIn: true,
    })),
    translator(firewallRule, translateSectionRule),
    translator(securityPolicy, translatePolicy),
    translator(policyRule, translatePolicyRule),
    translator(securityGroup, translateGroup),
    translator(ipSet, ({ key, name, form }) => ({ part: 'group', id: key, name, addresses: form.addresses })),
    translator(vmContainer, anyVm),
    translator(service, translateService),
    translator(serviceGroup, ({ key, name, form }) => ({ part: 'service', id: key, name, services: form.members })),
    translator(redirectRule, translateRedirectRule),
    translator(distributedFirewall, ({ key, form }) =>
      form.unpublished_on.map((where) => ({
        part: 'unmodelled',
        id: `${where}/unpublished`,
        name: `an older rule on ${where}, where publishing failed,`,
        firewall: key,
        can: 'decide',
      })),
    ),
    ...WORKLOAD_TRANSLATORS,
    ...EDGE_TRANSLATORS,
  ],
};
