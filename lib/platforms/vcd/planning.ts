import type { Planning } from '../../contract/planning.ts';
import { addressSet } from '../../estate/codecs.ts';
import type { Attributes } from '../../estate/object-type.ts';
import { asList, isRecord } from '../../json.ts';
import { network } from './types/network.ts';

/** These hold the rules of a firewall that stays when they are destroyed. */
const RULE_LISTS = ['vcd_nsxt_firewall', 'vcd_nsxt_distributed_firewall', 'vcd_firewall_rules'];

/** What rules name by id, and the `type` that Cloud Director gives each kind of group. */
const NAMED: Record<string, string | undefined> = {
  vcd_nsxt_ip_set: 'IP_SET',
  vcd_nsxt_security_group: 'SECURITY_GROUP',
  vcd_nsxt_dynamic_security_group: 'VM_CRITERIA',
  vcd_nsxt_app_port_profile: undefined,
};

export const planning: Planning = {
  pending: (type, after) => (type in NAMED ? { ...after, description: '(planned)' } : undefined),
  applied: ({ type, before, after }) => after ?? (RULE_LISTS.includes(type) ? { ...before, rule: [] } : undefined),
  settle(object, { type }) {
    const { gateway, prefix_length } = object.form;
    if (NAMED[type]) return { ...object, form: { ...object.form, type: NAMED[type] } };
    if (object.type !== network.name || !gateway || asList(object.form.subnets).length > 0) return object;
    return { ...object, form: { ...object.form, subnets: addressSet.parse(`${gateway}/${prefix_length}`) } };
  },
  leads: ({ type, after }) => (after && /^vcd_nsxt_(?:.*firewall.*|nat_rule)$/.test(type) ? urnsIn(after) : undefined),
  leeway: {
    source_ids: 'ids',
    destination_ids: 'ids',
    app_port_profile_ids: 'ids',
    network_context_profile_ids: 'ids',
    action: 'action',
    policy: 'action',
    enabled: 'match',
    ip_protocol: 'match',
    direction: 'direction',
    source_ip: 'sources',
    source_groups_excluded: 'sources',
    destination_ip: 'destinations',
    destination_groups_excluded: 'destinations',
    source_port: 'services',
    destination_port: 'services',
    logging: 'nothing',
  },
  mayDecideTraffic: ({ type }) =>
    /firewall|nat(?:_|$)|ip_?set|security_(?:group|tag)|port_profile|vdc_group|edgegateway|network|vpn|_(?:alb|lb)_|route/.test(
      type,
    ),
  alsoReads: ['above_rule_id', 'org', 'vdc', 'edge_gateway_id', 'vdc_group_id'],
};

/** Only what names an object that exists. Built-in port profiles, above all, are read only when something names them. */
function urnsIn(attributes: Attributes): Attributes {
  const isUrn = (value: unknown): boolean => typeof value === 'string' && value.startsWith('urn:vcloud:');
  const entries = Object.entries(attributes).flatMap(([name, value]) => {
    if (!Array.isArray(value)) return isUrn(value) || name === 'org' ? [[name, value]] : [];
    return [[name, value.flatMap((item) => (isRecord(item) ? urnsIn(item) : isUrn(item) ? item : []))]];
  });
  return Object.fromEntries(entries);
}
