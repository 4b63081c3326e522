import type { Assessment } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { addressSet, flag, number, portSet, text, textSet, upperCase } from '../../../estate/codecs.ts';
import type { Form } from '../../../estate/form.ts';
import { stringsIn } from '../../../json.ts';
import { listSome } from '../../../text.ts';
import { clearedAmong } from './blind-spots.ts';
import { labels, pathResource, respelled } from './common.ts';

const NETWORKS = ['source_networks', 'destination_networks', 'translated_networks'];

export const natRule = defineAssessedType({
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
    /** Empty means `MATCH_INTERNAL_ADDRESS`. */
    firewall_match: { as: upperCase, severity: (_, actual) => (actual === 'BYPASS' ? 'high' : 'medium') },
    rule_priority: { as: number, api: 'sequence_number' },
    /** Its section: `INTERNAL`, `USER`, `DEFAULT` or `NAT64`. */
    type: {
      as: text,
      api: ({ path }) => /\/nat\/([^/]+)\/nat-rules\//.exec(String(path))?.[1],
      default: 'USER',
      compare: 'never',
    },
    logging: { as: flag },
    policy_based_vpn_mode: { as: upperCase, compare: 'if-set' },
  },
  assess(drift) {
    if (drift.kind === 'unmanaged' && drift.live?.form.enabled) return handMade(drift.live.form);
    const cleared = clearedAmong(drift, NETWORKS);
    if (cleared.length === 0) return undefined;
    const widened = cleared.filter((name) => name !== 'translated_networks').map((name) => name.replace(/_.*/, ''));
    if (widened.length === 0) return { replace: true };
    return { replace: true, severity: 'high', detail: `It now covers every ${widened.join(' and ')}.` };
  },
});

/** The least that it counts for, even where no route leads to it yet. Its flows may make it more. */
function handMade({ action, destination_networks, translated_networks }: Form): Assessment {
  if (action !== 'DNAT') return { severity: 'medium', detail: 'It changes how the gateway translates addresses.' };
  const [inside, outside] = [translated_networks, destination_networks].map((each) => listSome(stringsIn(each)));
  return { severity: 'high', detail: `It publishes ${inside} at ${outside || 'every address'}.` };
}

/** A rule that matches every address may say so, or leave the field out, and NSX turns one into the other. */
export const natRuleResource = pathResource(['nsxt_policy_nat_rule'], natRule, (claim, _, { estate }) =>
  respelled(claim, estate, ['source_networks', 'destination_networks'], (networks) =>
    stringsIn(networks).some((each) => /^(?:0\.0\.0\.0\/0|any)$/i.test(each)) ? [] : networks,
  ),
);
