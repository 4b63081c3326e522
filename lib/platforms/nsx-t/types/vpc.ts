import { withoutFields } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { addressSet, text, upperCase } from '../../../estate/codecs.ts';
import { defineObjectType, type ObjectType } from '../../../estate/object-type.ts';
import { isVpc, spaceOf } from '../paths.ts';
import { unlessEmpty } from './blocks.ts';
import { labels, pathResource } from './common.ts';
import { group } from './group.ts';
import { gatewayPolicy, securityPolicy } from './policy.ts';
import { inlineRules } from './rule.ts';
import { orderAmong } from './sequence.ts';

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
    connectivity_state: {
      as: upperCase,
      default: 'CONNECTED',
      api: 'advanced_config.connectivity_state',
      state: 'advanced_config.0.connectivity_state',
      compare: 'if-set',
    },
    dhcp_mode: {
      as: upperCase,
      default: 'DHCP_DEACTIVATED',
      api: 'subnet_dhcp_config.mode',
      state: 'dhcp_config.0.mode',
      compare: 'if-set',
    },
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
