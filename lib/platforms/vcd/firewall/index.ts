import type { FirewallTranslation } from '../../../contract/platform.ts';
import { translator } from '../../../difference/translator.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';
import { distributedFirewall, edgeFirewall } from '../types/nsxt-firewall.ts';
import { rule } from '../types/rule.ts';
import { unfiltered } from '../types/unfiltered.ts';
import { denyByDefaultFix } from './deny-by-default.ts';
import { legacyFirewallTranslator, legacyRule } from './legacy.ts';
import { groupTranslator, workloadTranslator } from './members.ts';
import { nsxtRule } from './nsxt.ts';
import { firewallParts } from './parts.ts';
import { edgeTranslator, legacyEdgeTranslator, networkTranslator } from './paths.ts';
import { balancerTranslator, natTranslator } from './publishing.ts';
import { profileTranslator } from './services.ts';
import { unmodelledTranslator } from './unmodelled.ts';
import { vappNetworkTranslator } from './vapp-networks.ts';

export const firewall: FirewallTranslation = {
  translators: [
    legacyFirewallTranslator,
    legacyEdgeTranslator,
    edgeTranslator,
    networkTranslator,
    vappNetworkTranslator,
    natTranslator,
    balancerTranslator,
    unmodelledTranslator,
    translator(distributedFirewall, (live) =>
      firewallParts(live, { kind: 'distributed', enabled: live.form.enabled, unlistedWorkloads: true }),
    ),
    translator(unfiltered, ({ key, name, form }) => ({
      part: 'exclusion',
      id: `${key}/unfiltered`,
      name,
      firewall: key,
      addresses: form.subnets,
      workloads: form.vm_ids,
      builtIn: true,
    })),
    translator(rule, (live, estate) =>
      live.parent?.type === legacyFirewall.name ? legacyRule(live, estate) : nsxtRule(live),
    ),
    groupTranslator,
    profileTranslator,
    workloadTranslator,
  ],
  needs: [legacyFirewall, edgeFirewall, distributedFirewall, rule],
  denyByDefaultFix,
  isFoundThroughState: true,
};
