import { withoutFields } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { addressSet, lowerCase, setOf, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { defineObjectType, type Field, type ObjectType } from '../../../estate/object-type.ts';
import { isVpc, spaceOf } from '../paths.ts';
import { inBlock, unlessEmpty } from './blocks.ts';
import { labels, pathResource } from './common.ts';
import { group } from './group.ts';
import { gatewayPolicy, securityPolicy } from './policy.ts';
import { inlineRules } from './rule.ts';
import { dhcpOptions, dhcpRoutes } from './segment-dhcp.ts';
import { orderAmong } from './sequence.ts';

const LIVE_OPTIONS = 'subnet_dhcp_config.dhcp_server_additional_config.options';
const OPTIONS_IN_STATE = 'dhcp_config.*.dhcp_server_additional_config.*.options.*';

function assignedByNsx(key: string): Pick<Field, 'api' | 'state'> {
  return { api: `advanced_config.${key}`, state: unlessEmpty(`advanced_config.0.${key}`) };
}

export const vpcSubnet = defineObjectType({
  name: 'vpc-subnet',
  noun: 'VPC subnet',
  fields: {
    ...labels,
    access_mode: {
      as: upperCase,
      default: 'PRIVATE',
      severity: (_, actual) => (actual === 'PUBLIC' ? 'high' : 'medium'),
    },
    ip_addresses: { as: addressSet, state: unlessEmpty('ip_addresses') },
    vlan_connection: { as: text },
    ip_address_type: { as: upperCase, default: 'IPV4', compare: 'if-set' },
    ip_blocks: { as: textSet, state: unlessEmpty('ip_blocks') },
    connectivity_state: { as: upperCase, default: 'CONNECTED', ...inBlock('advanced_config', 'connectivity_state') },
    gateway_addresses: { as: setOf(lowerCase), ...assignedByNsx('gateway_addresses') },
    dhcp_server_addresses: { as: setOf(lowerCase), ...assignedByNsx('dhcp_server_addresses') },
    dhcp_mode: {
      as: upperCase,
      default: 'DHCP_DEACTIVATED',
      api: 'subnet_dhcp_config.mode',
      state: 'dhcp_config.0.mode',
      compare: 'if-set',
    },
    dhcpv6_mode: {
      as: upperCase,
      default: 'DHCP_DEACTIVATED',
      ...inBlock('subnet_dhcpv6_config', 'mode'),
      compare: 'if-set',
    },
    dhcp_option_121: {
      as: dhcpRoutes,
      api: `${LIVE_OPTIONS}.option121.static_routes`,
      state: `${OPTIONS_IN_STATE}.option121.*.static_route`,
    },
    dhcp_generic_option: { as: dhcpOptions, api: `${LIVE_OPTIONS}.others`, state: `${OPTIONS_IN_STATE}.other` },
  },
});

function inVpc(resource: ResourceType): ResourceType {
  return { ...resource, importId: ({ key }) => (isVpc(spaceOf(key)) ? key : undefined) };
}

/** A VPC's policies have no category: NSX gives them one by itself. */
function policyResource(name: string, type: ObjectType): ResourceType {
  const ordered = orderAmong([name], type);
  return pathResource([name], type, (claim, instance, context) => ({
    ...withoutFields(ordered(claim, instance, context), 'category'),
    children: [inlineRules(claim.key, instance.attributes.rule, context.estate)],
  }));
}

/** A VPC's groups, policies and rules are the same kinds of object as any others. */
export const vpcResources = [
  policyResource('nsxt_vpc_security_policy', securityPolicy),
  policyResource('nsxt_vpc_gateway_policy', gatewayPolicy),
  pathResource(['nsxt_vpc_group'], group),
  pathResource(['nsxt_vpc_subnet'], vpcSubnet),
].map(inVpc);
