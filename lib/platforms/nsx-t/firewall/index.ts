import type { FirewallTranslation } from '../../../contract/platform.ts';
import { translator } from '../../../difference/translator.ts';
import { codeParagraph, hclString } from '../../../findings/quote.ts';
import type { Firewall } from '../../../firewall/model.ts';
import { pathTranslators, WAYS_IN } from '../paths/index.ts';
import { deleted } from '../types/deleted.ts';
import { exclusion } from '../types/exclusion.ts';
import { gatewayPolicy, securityPolicy } from '../types/policy.ts';
import { firewallRule } from '../types/rule.ts';
import { distributedFirewall } from '../types/settings.ts';
import { bypassTranslators } from './bypasses.ts';
import { gatewayTranslators } from './gateways.ts';
import { groupTranslators } from './groups.ts';
import { policyTranslators } from './policies.ts';
import { ruleTranslator } from './rules.ts';
import { serviceTranslator } from './services.ts';
import { unmodelledTranslators } from './unmodelled.ts';
import { vpcTranslators } from './vpcs.ts';

export const firewall: FirewallTranslation = {
  translators: [
    translator(distributedFirewall, ({ key: id, name, form }) => ({
      part: 'firewall',
      kind: 'distributed',
      id,
      name,
      enabled: form.enable_firewall,
    })),
    ...gatewayTranslators,
    ...pathTranslators,
    ...policyTranslators,
    ruleTranslator,
    ...groupTranslators,
    ...bypassTranslators,
    ...unmodelledTranslators,
    ...vpcTranslators,
    serviceTranslator,
    translator(deleted, ({ key: id, name, form: { type } }, estate) =>
      estate.at({ type, key: id }) ? [] : { part: type === 'group' ? 'group' : 'service', id, name },
    ),
  ],
  needs: [distributedFirewall, securityPolicy, gatewayPolicy, firewallRule, exclusion, ...WAYS_IN],
  denyByDefaultFix: (firewall) => (firewall.kind === 'gateway' ? denyOnGateway(firewall) : DENY_ON_WORKLOADS),
};

const DENY_ON_WORKLOADS = [
  'Allow what must pass with rules of its own, then make the default rule drop the rest. It must apply to the whole distributed firewall:',
  codeParagraph(
    'resource "nsxt_policy_predefined_security_policy" "default" {',
    '  path = "/infra/domains/default/security-policies/default-layer3-section"',
    '  default_rule {',
    '    action = "DROP"',
    '    logged = true',
    '  }',
    "  # Without this, the second apply deletes NSX's own DHCP and NDP rules.",
    '  lifecycle {',
    '    ignore_changes = [rule]',
    '  }',
    '}',
  ),
].join('\n\n');

function denyOnGateway({ id }: Firewall): string {
  return [
    "Allow what must pass with rules of its own, then end the gateway's rules with one that drops the rest:",
    codeParagraph(
      'resource "nsxt_policy_gateway_policy" "deny_by_default" {',
      '  display_name    = "deny-by-default"',
      '  category        = "LocalGatewayRules"',
      '  sequence_number = 999999',
      '  rule {',
      '    display_name = "deny-the-rest"',
      '    action       = "DROP"',
      '    logged       = true',
      `    scope        = [${hclString(id)}]`,
      '  }',
      '}',
    ),
  ].join('\n\n');
}
