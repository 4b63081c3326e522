import type { Assessment, Claim, Drift, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { addressSet, flag, text } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject, ObjectRef } from '../../../estate/form.ts';
import { type Attributes, expectedForm, type ObjectType } from '../../../estate/object-type.ts';
import { recordsAt, textAt } from '../../../json.ts';
import { urnIn } from '../ids.ts';
import { firstOf } from './fields.ts';
import { importPath } from './organization.ts';
import { rule, ruleKey } from './rule.ts';

function assess({ kind }: Drift): Assessment | undefined {
  return kind === 'missing' ? { severity: 'critical' } : undefined;
}

function uplinkAddresses(edge: Attributes): string[] {
  const ranges = recordsAt(edge, 'edgeGatewayUplinks.*.subnets.values.*.ipRanges.values');
  return ranges.map(({ startAddress, endAddress }) => `${startAddress}-${endAddress}`);
}

export function isDistributedOnly(edge: Attributes | undefined): boolean {
  return edge?.deploymentMode === 'DISTRIBUTED_ONLY';
}

/** A firewall comes with its gateway or VDC group, so only its rules can be unmanaged. */
export const edgeFirewall = defineAssessedType({
  name: 'edge-firewall',
  inventory: true,
  fields: {
    routed_subnets: { as: addressSet, compare: 'never' },
    uplink_addresses: { as: addressSet, api: uplinkAddresses, compare: 'never' },
    /** Its VDC or VDC group. */
    owner_id: { as: text, api: firstOf('ownerRef.id', 'orgVdc.id'), compare: 'never' },
    owner: { as: text, api: firstOf('ownerRef.name', 'orgVdc.name'), compare: 'never' },
    /** A gateway in this mode only routes: it has no firewall, NAT or load balancer. */
    distributed_only: { as: flag, api: isDistributedOnly, compare: 'never' },
  },
  assess,
});

export const distributedFirewall = defineAssessedType({
  name: 'distributed-firewall',
  inventory: true,
  fields: {
    // `vcd_vdc_group` switches it on, so being off is no drift of these resources.
    enabled: { as: flag, default: true, compare: 'never' },
  },
  assess,
});

export function edgeKeyIn({ id, edge_gateway_id }: Attributes): string | undefined {
  return urnIn('gateway', edge_gateway_id) ?? urnIn('gateway', id);
}

export function vdcGroupKeyIn({ id, vdc_group_id }: Attributes): string | undefined {
  return urnIn('vdcGroup', vdc_group_id) ?? urnIn('vdcGroup', id);
}

/** The id with which the provider imports what lies on an edge gateway. */
export function importPathBelow(edge: LiveObject | undefined, name: string, estate: Estate): string | undefined {
  return edge && importPath(estate, String(edge.form.owner), edge.name, name);
}

export function refTo(type: ObjectType, key: string | undefined): ObjectRef {
  if (!key) throw new DriftwallError('its state names no edge gateway or VDC group. Import it again.');
  return { type: type.name, key };
}

function claimRule(block: Attributes, parent: ObjectRef, index = 0): Claim {
  const id = textAt(block, 'id') || `rule[${index}]`;
  const name = textAt(block, 'name');
  return { type: rule, key: ruleKey(parent.key, id), id, name, parent, form: expectedForm(rule, block) };
}

/** The resource owns the whole list of the users' rules, in order. */
function claimFirewall(type: ObjectType, key: string | undefined, attributes: Attributes, estate: Estate): Claim {
  const ref = refTo(type, key);
  const claims = recordsAt(attributes, 'rule').map((block, index) => claimRule(block, ref, index));
  return {
    type,
    key: ref.key,
    name: estate.at(ref)?.name ?? ref.key,
    form: {},
    children: [{ attribute: 'rule', type: rule, claims, ordered: true, owns: ({ form }) => form.section === 'user' }],
  };
}

export const edgeFirewallResource: ResourceType = {
  names: ['vcd_nsxt_firewall'],
  object: edgeFirewall,
  claim: ({ attributes }, { estate }) => claimFirewall(edgeFirewall, edgeKeyIn(attributes), attributes, estate),
};

export const distributedFirewallResource: ResourceType = {
  names: ['vcd_nsxt_distributed_firewall'],
  object: distributedFirewall,
  claim: ({ attributes }, { estate }) =>
    claimFirewall(distributedFirewall, vdcGroupKeyIn(attributes), attributes, estate),
};

export const distributedRuleResource: ResourceType = {
  names: ['vcd_nsxt_distributed_firewall_rule'],
  object: rule,
  claim({ attributes }, { estate }) {
    const parent = refTo(distributedFirewall, vdcGroupKeyIn(attributes));
    const own = claimRule(attributes, parent);
    const live = estate.get(rule, own.key);
    const anchor = estate.get(rule, ruleKey(parent.key, textAt(attributes, 'above_rule_id')));
    if (!anchor) return own;
    if (!live) return { ...own, position: (anchor.position ?? 0) - 0.5 };
    if ((live.position ?? 0) < (anchor.position ?? 0)) return own;
    // It has sunk below the rule that it was put above, which the provider never looks at again.
    const claims = [live, anchor].map(({ key, name }) => ({ type: rule, key, name, form: {} }));
    const order = { attribute: 'above_rule_id', type: rule, claims, ordered: true, owns: () => false };
    return [own, { type: distributedFirewall, key: parent.key, name: parent.key, form: {}, children: [order] }];
  },
  whereToFind: ({ vdc_group_id }) => ({
    type: rule,
    includes: ({ parent }) => parent?.type === distributedFirewall.name && parent.key === (vdc_group_id ?? parent.key),
  }),
  importId: ({ name, parent }, estate) =>
    parent?.type === distributedFirewall.name ? importPath(estate, estate.at(parent)?.name, name) : undefined,
};
