import { defineAssessedType, type ResourceType } from '../../../drift/types.ts';
import { address, asList, block, flag, listOf, number, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType, type Field } from '../../../estate/object-type.ts';
import { stringsIn } from '../../../json.ts';
import { listSome } from '../../../text.ts';
import { numberOr, optionalBlock, wordOr } from './blocks.ts';
import { idsOf, labels, pathResource } from './common.ts';
import { lbPool } from './lb-pool.ts';
import { lbRules } from './lb-rules.ts';

export const lbService = defineObjectType({
  name: 'lb-service',
  noun: 'load balancer',
  fields: {
    ...labels,
    /** The tier-1 that hosts it, or a group for a distributed load balancer. */
    connectivity_path: { as: text, refersTo: ['tier1-gateway', 'group'] },
    enabled: { as: flag, default: true },
    size: { as: upperCase, default: 'SMALL' },
    error_log_level: { as: upperCase, default: 'INFO', severity: 'low' },
  },
});

/** Read only for its type, which says whether a virtual server takes TCP or UDP. */
export const lbApplicationProfile = defineObjectType({
  name: 'lb-application-profile',
  internal: true,
  inventory: true,
  /** `LBFastTcpProfile`, `LBFastUdpProfile` or `LBHttpProfile`. */
  fields: { resource_type: { as: text, compare: 'never' } },
});

/** The two lists of ports pair up by place, so both are put in the order of `ports`. */
function inPortOrder(name: string): Field<string[]> {
  const source = (record: Attributes): unknown => {
    const [ports, items] = [asList(record.ports), asList(record[name])];
    if (items.length < 2 || items.length !== ports.length) return record[name];
    const firstPortAt = (index: number): number => Number.parseInt(String(ports[index]), 10);
    return [...items.keys()].sort((a, b) => firstPortAt(a) - firstPortAt(b)).map((index) => items[index]);
  };
  return { as: listOf(text), api: source, state: source };
}

const tls = { certificate_chain_depth: numberOr(3), ssl_profile_path: text, ca_paths: textSet, crl_paths: textSet };

export const lbVirtualServer = defineAssessedType({
  name: 'lb-virtual-server',
  noun: 'virtual server',
  fields: {
    ...labels,
    enabled: { as: flag, default: true },
    ip_address: { as: address },
    ports: inPortOrder('ports'),
    default_pool_member_ports: inPortOrder('default_pool_member_ports'),
    service_path: { as: text, api: 'lb_service_path', refersTo: ['lb-service'] },
    application_profile_path: { as: text },
    pool_path: { as: text, refersTo: ['lb-pool'] },
    sorry_pool_path: { as: text, refersTo: ['lb-pool'] },
    /** Its `action` is `ALLOW`, for the group alone, or `DROP`, for all but the group. */
    access_list_control: {
      ...optionalBlock('access_list_control', block({ enabled: flag, action: upperCase, group_path: text })),
      refersTo: ['group'],
      severity: 'high',
    },
    rule: { as: lbRules, api: 'rules', refersTo: ['lb-pool', 'group'] },
    client_ssl: optionalBlock(
      'client_ssl',
      block(
        { ...tls, client_auth: wordOr('IGNORE'), default_certificate_path: text, sni_paths: textSet },
        { ca_paths: 'client_auth_ca_paths', crl_paths: 'client_auth_crl_paths', sni_paths: 'sni_certificate_paths' },
      ),
      'client_ssl_profile_binding',
    ),
    server_ssl: optionalBlock(
      'server_ssl',
      block(
        { ...tls, server_auth: wordOr('AUTO_APPLY'), client_certificate_path: text },
        { ca_paths: 'server_auth_ca_paths', crl_paths: 'server_auth_crl_paths' },
      ),
      'server_ssl_profile_binding',
    ),
    persistence_profile_path: { as: text, api: 'lb_persistence_profile_path' },
    max_concurrent_connections: { as: number },
    max_new_connection_rate: { as: number },
    access_log_enabled: { as: flag },
    log_significant_event_only: { as: flag, severity: 'low' },
  },
  assess({ kind, live }) {
    if (kind !== 'unmanaged' || !live?.form.enabled || !live.form.service_path) return undefined;
    const { ip_address, ports } = live.form;
    return { severity: 'high', detail: `It publishes its pools at ${ip_address}, on ${listSome(stringsIn(ports))}.` };
  },
});

export const loadBalancerResources: ResourceType[] = [
  pathResource(['nsxt_policy_lb_service'], lbService),
  pathResource(['nsxt_policy_lb_virtual_server'], lbVirtualServer),
  pathResource(['nsxt_policy_lb_pool'], lbPool),
].map((resource) => ({ ...resource, importId: idsOf }));
