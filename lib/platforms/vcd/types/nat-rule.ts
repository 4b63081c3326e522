import { claimById, requiredText } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { addressSet, flag, number, text } from '../../../estate/codecs.ts';
import { defineObjectType, type FormOf } from '../../../estate/object-type.ts';
import { firstOf, label, oneOf, portsOrAny } from './fields.ts';
import { edgeFirewall, edgeKeyIn, importPathBelow, refTo } from './nsxt-firewall.ts';
import { ruleKey } from './rule.ts';

/** None, for every spelling of "any address". */
const addressesOrAny = addressSet.transform((items) =>
  items.some((item) => /^(?:any|0\.0\.0\.0\/0)$/i.test(item)) ? [] : items,
);

/** A NAT rule of an NSX-T edge gateway. */
export const natRule = defineObjectType({
  name: 'nat-rule',
  noun: 'NAT rule',
  fields: {
    name: label,
    description: label,
    rule_type: { as: oneOf(['DNAT', 'SNAT', 'REFLEXIVE', 'NO_DNAT', 'NO_SNAT']) },
    external_address: { as: addressesOrAny, api: 'externalAddresses' },
    internal_address: { as: addressesOrAny, api: 'internalAddresses' },
    app_port_profile_id: {
      as: text,
      api: 'applicationPortProfile.id',
      compare: 'always',
      refersTo: ['app-port-profile'],
    },
    dnat_external_port: { as: portsOrAny, api: 'dnatExternalPort', compare: 'always' },
    snat_destination_address: { as: addressesOrAny, api: 'snatDestinationAddresses', compare: 'always' },
    enabled: { as: flag, api: firstOf('enabled', 'active'), default: true, compare: 'always' },
    logging: { as: flag, compare: 'always' },
    firewall_match: {
      as: oneOf(['MATCH_INTERNAL_ADDRESS', 'MATCH_EXTERNAL_ADDRESS', 'BYPASS'], 'MATCH_INTERNAL_ADDRESS'),
      api: 'firewallMatch',
      compare: 'always',
    },
    priority: { as: number },
    applied_to: { as: text, api: firstOf('appliedTo.name', 'appliedTo.id'), compare: 'always' },
  },
});

export type NatForm = FormOf<typeof natRule>;

export const natRuleResource: ResourceType = {
  names: ['vcd_nsxt_nat_rule'],
  object: natRule,
  claim({ attributes }) {
    const parent = refTo(edgeFirewall, edgeKeyIn(attributes));
    const id = requiredText(attributes, 'id');
    return { ...claimById(natRule, attributes, ruleKey(parent.key, id)), id, parent };
  },
  whereToFind: ({ edge_gateway_id }) => ({
    type: natRule,
    includes: ({ parent }) => !edge_gateway_id || parent?.key === edge_gateway_id,
  }),
  // By id, since rules may share a name.
  importId: ({ id, parent }, estate) => importPathBelow(estate.get(edgeFirewall, parent?.key ?? ''), id, estate),
};
