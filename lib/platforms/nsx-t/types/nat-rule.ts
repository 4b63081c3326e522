import { addressSet, flag, number, portSet, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { clearedAmong } from './blind-spots.ts';
import { labels, pathResource } from './common.ts';

const NETWORKS = ['source_networks', 'destination_networks', 'translated_networks'];

export const natRule = defineObjectType({
  name: 'nat-rule',
  noun: 'NAT rule',
  fields: {
    ...labels,
    action: { as: upperCase },
    enabled: { as: flag, default: true },
    source_networks: { as: addressSet, api: 'source_network' },
    destination_networks: { as: addressSet, api: 'destination_network' },
    translated_networks: { as: addressSet, api: 'translated_network' },
    translated_ports: { as: portSet },
    service: { as: text, refersTo: ['service'] },
    scope: { as: textSet },
    firewall_match: { as: upperCase, severity: (_, actual) => (actual === 'BYPASS' ? 'high' : 'medium') },
    rule_priority: { as: number, api: 'sequence_number' },
    logging: { as: flag },
    policy_based_vpn_mode: { as: upperCase, compare: 'if-set' },
  },
  assess(drift) {
    const cleared = clearedAmong(drift, NETWORKS);
    if (cleared.length === 0) return undefined;
    const widened = cleared.filter((name) => name !== 'translated_networks').map((name) => name.replace(/_.*/, ''));
    if (widened.length === 0) return { replace: true };
    return { replace: true, severity: 'high', detail: `It now covers every ${widened.join(' and ')}.` };
  },
});

export const natRuleResource = pathResource(['nsxt_policy_nat_rule'], natRule);
