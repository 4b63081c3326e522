import type { FirewallTranslation } from '../../../contract/platform.ts';
import { translator } from '../../../difference/translator.ts';
import { codeParagraph } from '../../../findings/quote.ts';
import type { Part } from '../../../firewall/model.ts';
import { firewallExclusion } from '../types/firewall-exclusion.ts';
import { firewallRule, firewallSection } from '../types/firewall-rule.ts';
import { distributedFirewall, FIREWALL_KEY, virtualMachine, vmContainer } from '../types/inventory.ts';
import { policyRule } from '../types/policy-rule.ts';
import { ipSet, securityGroup } from '../types/security-group.ts';
import { securityPolicy } from '../types/security-policy.ts';
import { service, serviceGroup } from '../types/service.ts';
import { translatePolicy } from './composer.ts';
import { translateGroup } from './groups.ts';
import { translatePolicyRule, translateSectionRule } from './sections.ts';
import { translateService } from './services.ts';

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
    translator(vmContainer, ({ key, name }, estate) => ({
      part: 'group',
      id: key,
      name,
      workloads: estate.all(virtualMachine).map((vm) => vm.key),
      addresses: estate.get(distributedFirewall, FIREWALL_KEY)?.form.internal,
      bound: 'at-most',
    })),
    translator(service, translateService),
    translator(serviceGroup, ({ key, name, form }) => ({ part: 'service', id: key, name, services: form.members })),
    translator(virtualMachine, ({ key, name, form }, estate) => {
      const workload: Part = {
        part: 'workload',
        id: key,
        name,
        addresses: form.addresses,
        addressesShared: form.addresses_shared,
      };
      const clusters = estate.get(distributedFirewall, FIREWALL_KEY)?.form.clusters ?? [];
      if (!form.cluster || clusters.length === 0 || clusters.includes(form.cluster)) return workload;
      const reason = `cluster ${form.cluster}, where the firewall is off`;
      return [
        workload,
        { part: 'exclusion', id: `${form.cluster}/${key}`, name: reason, firewall: FIREWALL_KEY, workloads: [key] },
      ];
    }),
    translator(firewallExclusion, ({ key, name, builtIn }, estate) => {
      const exclusion: Part = { part: 'exclusion', id: key, name, firewall: FIREWALL_KEY, workloads: [key], builtIn };
      return estate.get(virtualMachine, key)
        ? exclusion
        : [exclusion, { part: 'workload', id: key, name, addresses: [] }];
    }),
  ],
};
