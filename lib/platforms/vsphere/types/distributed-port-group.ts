import { isDeepStrictEqual } from 'node:util';
import { withoutFields } from '../../../contract/claims.ts';
import type { Assessment, AssessmentContext, Claim, ClaimContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, text } from '../../../estate/codecs.ts';
import { expectedForm } from '../../../estate/object-type.ts';
import { asList, pick } from '../../../json.ts';
import { listSome } from '../../../text.ts';
import { textOf } from '../api/soap.ts';
import { assessPlanStopper } from '../assess.ts';
import { claimOn, entityIn, instanceBy, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, nameOf, required } from '../entity.ts';
import { entityFields, highWhenOn, isOn, onlyIf } from '../fields.ts';
import { distributedSwitch } from './distributed-switch.ts';
import { portPolicyFacts, portPolicyFields, portPolicyFix } from './port-policy.ts';

const POLICY = 'config.policy';
const UPLINK_NAME = /-DVUplinks-\d+$/;

export const distributedPortGroup = defineAssessedType({
  name: 'distributed-port-group',
  noun: 'port group',
  fields: {
    ...entityFields,
    distributed_virtual_switch_uuid: { as: text, compare: 'if-set' },
    description: { as: text, api: 'config.description', severity: 'low' },
    type: { as: text, api: 'config.type', compare: 'if-set' },
    auto_expand: { as: flag, api: 'config.autoExpand', default: true },
    number_of_ports: {
      as: number,
      api: 'config.numPorts',
      // Otherwise vCenter adds ports as VMs join.
      state: onlyIf((state) => !isOn(state.auto_expand ?? true) && state.type !== 'ephemeral', 'number_of_ports'),
      derived: true,
    },
    port_name_format: { as: text, api: 'config.portNameFormat', severity: 'low' },
    network_resource_pool_key: { as: text, api: 'config.vmVnicNetworkResourcePoolKey', default: '-1' },
    ...portPolicyFields,
    security_policy_override_allowed: {
      as: flag,
      api: `${POLICY}.securityPolicyOverrideAllowed`,
      severity: highWhenOn,
    },
    vlan_override_allowed: { as: flag, api: `${POLICY}.vlanOverrideAllowed`, severity: highWhenOn },
    traffic_filter_override_allowed: { as: flag, api: `${POLICY}.trafficFilterOverrideAllowed`, severity: highWhenOn },
    block_override_allowed: { as: flag, api: `${POLICY}.blockOverrideAllowed` },
    shaping_override_allowed: { as: flag, api: `${POLICY}.shapingOverrideAllowed` },
    uplink_teaming_override_allowed: { as: flag, api: `${POLICY}.uplinkTeamingOverrideAllowed` },
    netflow_override_allowed: { as: flag, api: `${POLICY}.ipfixOverrideAllowed` },
    network_resource_pool_override_allowed: { as: flag, api: `${POLICY}.networkResourcePoolOverrideAllowed` },
    vendor_config_override_allowed: { as: flag, api: `${POLICY}.vendorConfigOverrideAllowed`, compare: 'never' },
    live_port_moving_allowed: { as: flag, api: `${POLICY}.livePortMovingAllowed` },
    port_config_reset_at_disconnect: { as: flag, api: `${POLICY}.portConfigResetAtDisconnect` },
    uplink: { as: flag, compare: 'never' },
    backing_type: { as: text, api: 'config.backingType', default: 'standard', compare: 'never' },
  },
  assess,
});

export const distributedPortGroupKind: EntityKind = {
  types: ['DistributedVirtualPortgroup'],
  properties: ['config'],
  // A switch that the account may not see shows only in its hidden port groups.
  objects: [distributedPortGroup, distributedSwitch],
  add(entity, reading) {
    const config = required(entity, 'config');
    const owner = reading.inventory.at(config.distributedVirtualSwitch)?.properties;
    const uuid = textOf(owner?.uuid) || undefined;
    const uplinks = asList(pick(owner, 'config.uplinkPortgroup')).map(textOf);
    const uplink = isOn(config.uplink) || uplinks.includes(entity.id);
    const policy = portPolicyFacts(config.defaultPortConfig, pick(owner, 'config.defaultPortConfig') ?? {});
    addEntity(distributedPortGroup, entity, reading, {
      facts: { ...policy, uplink, distributed_virtual_switch_uuid: uuid },
      parent: uuid ? { type: distributedSwitch.name, key: uuid } : undefined,
      // Without its switch, an uplink port group cannot be told from one made by hand.
      builtIn: uplink || UPLINK_NAME.test(nameOf(entity)) || config.backingType === 'nsx' || !owner?.config,
    });
  },
};

export const distributedPortGroupResource: VsphereResourceType = {
  names: ['vsphere_distributed_port_group'],
  object: distributedPortGroup,
  entityOf: entityIn('DistributedVirtualPortgroup'),
  claim({ attributes, state }, context) {
    const claim = claimOn(distributedPortGroup, attributes, context);
    const parent = { type: distributedSwitch.name, key: textOf(attributes.distributed_virtual_switch_uuid) };
    // State holds no value for this, so whatever the switch passes down is as Terraform would have it.
    const inherited = context.estate.get(distributedPortGroup, claim.key)?.form.inherited ?? [];
    const unrecorded = inherited.filter((name) => name === 'mac_learning_enabled');
    return { ...withoutFields(claim, ...unrecorded, ...changedOnSwitch(claim, state, context)), parent };
  },
  importId: inventoryPathOf,
};

const switchByUuid = instanceBy('vsphere_distributed_virtual_switch', 'id');

/** The inherited fields whose very change is already a finding on the switch, in the same state. */
function changedOnSwitch({ key, form }: Claim, state: string, context: ClaimContext): string[] {
  const live = context.estate.get(distributedPortGroup, key);
  const liveSwitch = live?.parent && context.estate.at(live.parent);
  const managed = switchByUuid(liveSwitch?.key, context);
  if (!live || !liveSwitch || managed?.state !== state) return [];
  const actual: Record<string, unknown> = live.form;
  return live.form.inherited.filter(
    (name) =>
      !isDeepStrictEqual(form[name], actual[name]) &&
      isDeepStrictEqual(actual[name], liveSwitch.form[name]) &&
      isDeepStrictEqual(form[name], pick(expectedForm(distributedSwitch, managed.attributes), name)),
  );
}

function assess(drift: Drift, context: AssessmentContext): Assessment {
  const { kind, live, instance, changes } = drift;
  const general = assessPlanStopper(drift, context);
  if (kind !== 'changed' || !live || !instance) return general;
  const inherited = changes.flatMap(({ field = '' }) => (asList(live.form.inherited).includes(field) ? field : []));
  const source = live.parent && context.estate.at(live.parent)?.name;
  const cause = source && inherited.length > 0 ? `It inherits ${listSome(inherited)} from switch ${source}.` : '';
  const trunk = changes.find(({ field }) => field === 'vlan_range');
  return {
    ...general,
    title:
      trunk && live.form.trunk
        ? `Port group ${live.name} now trunks VLANs ${listSome(asList(trunk.actual).map(String))}`
        : undefined,
    detail: `${general.detail} ${cause}`.trim(),
    fix: general.fix ?? portPolicyFix(changes, instance.address),
    changedBy: inherited.length === changes.length ? null : general.changedBy,
  };
}
