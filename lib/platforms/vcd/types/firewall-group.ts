import { resourceById } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { addressSet, block, flag, lowerCase, setOf, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { defineObjectType, type FormOf } from '../../../estate/object-type.ts';
import { firstOf, label } from './fields.ts';
import { edgeFirewall, importPathBelow } from './nsxt-firewall.ts';
import { importPath } from './organization.ts';

/** Cloud Director matches names and tags in any letter case. */
const criterionRule = block(
  { type: upperCase, operator: upperCase, value: lowerCase },
  { type: 'attributeType', value: 'attributeValue' },
);

/** A VM is a member when it meets every rule of any one criterion. */
const criteria = setOf(block({ rule: setOf(criterionRule) }, { rule: 'rules' }));

/** An IP set, or a static or dynamic security group. */
export const firewallGroup = defineObjectType({
  name: 'firewall-group',
  fields: {
    name: label,
    description: label,
    ip_addresses: { as: addressSet, api: 'ipAddresses' },
    member_org_network_ids: { as: textSet, api: 'members.*.id', refersTo: ['network'] },
    criteria: { as: criteria, api: 'vmCriteria' },
    type: { as: upperCase, api: firstOf('typeValue', 'type'), compare: 'never' },
    /** An edge gateway or a VDC group. */
    owner_id: { as: text, api: firstOf('ownerRef.id', 'edgeGatewayRef.id'), compare: 'never' },
    owner: { as: text, api: firstOf('ownerRef.name', 'edgeGatewayRef.name'), compare: 'never' },
    /** Whom Cloud Director counts in a dynamic group, and by which criteria. An undo changes neither. */
    vm_ids: { as: textSet, compare: 'never' },
    counted_by: { as: criteria, api: 'vmCriteria', compare: 'never' },
    members_known: { as: flag, default: true, compare: 'never' },
  },
});

export type GroupForm = FormOf<typeof firewallGroup>;

export const IP_SET = ['IP_SET'];
/** The second is how later API versions spell it. */
export const STATIC_GROUP = ['SECURITY_GROUP', 'STATIC_MEMBERS'];
export const DYNAMIC_GROUP = ['VM_CRITERIA'];

const edgesByOwner = indexOn(edgeFirewall, ({ form }) => [form.owner_id]);

/** The provider imports a VDC group's IP set or static group through any one of its edge gateways. */
function importThroughEdge({ name, form }: LiveObject, estate: Estate): string | undefined {
  const owner = String(form.owner_id);
  return importPathBelow(estate.get(edgeFirewall, owner) ?? estate.find(edgesByOwner, owner)[0], name, estate);
}

function groupResource(name: string, kinds: readonly string[], importId: typeof importThroughEdge): ResourceType {
  const isOfKind = ({ form }: LiveObject): boolean => kinds.includes(String(form.type));
  return {
    ...resourceById(name, firewallGroup),
    importId: (live, estate) => (isOfKind(live) ? importId(live, estate) : undefined),
    whereToFind({ edge_gateway_id, vdc_group_id }, estate) {
      const owners = [edge_gateway_id, vdc_group_id, estate.get(edgeFirewall, edge_gateway_id ?? '')?.form.owner_id];
      const isAnywhere = !edge_gateway_id && !vdc_group_id;
      return {
        type: firewallGroup,
        includes: (live) => isOfKind(live) && (isAnywhere || owners.includes(String(live.form.owner_id))),
      };
    },
  };
}

export const groupResources = [
  groupResource('vcd_nsxt_ip_set', IP_SET, importThroughEdge),
  groupResource('vcd_nsxt_security_group', STATIC_GROUP, importThroughEdge),
  groupResource('vcd_nsxt_dynamic_security_group', DYNAMIC_GROUP, ({ name, form }, estate) =>
    importPath(estate, String(form.owner), name),
  ),
];

export const GROUP_RESOURCES = groupResources.flatMap(({ names }) => names);
