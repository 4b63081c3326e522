import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { address, block, flag, listOf, number, setOf, text, textSet, toSet } from '../../../estate/codecs.ts';
import type { Index } from '../../../estate/estate.ts';
import type { Value } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, pick } from '../../../json.ts';
import { listSome } from '../../../text.ts';
import { textOf } from '../api/soap.ts';
import { assessPlanStopper, DATACENTER_TRAP } from '../assess.ts';
import { claimOn, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { datacenterField, entityFields, folderField, ifReported, isOn } from '../fields.ts';
import { addPortMirrors, portMirror } from './port-mirror.ts';
import { portPolicyFacts, portPolicyFields, portPolicyFix } from './port-policy.ts';
import { trafficShareFields } from './traffic-shares.ts';

function membersOf(raw: Attributes): unknown {
  return asList(pick(raw, 'config.host')).map((member) => ({
    host_system_id: textOf(pick(member, 'config.host')),
    devices: pick(member, 'config.backing.pnicSpec.*.pnicDevice'),
  }));
}

const privateVlan = block(
  { primary_vlan_id: number, secondary_vlan_id: number, pvlan_type: text },
  { primary_vlan_id: 'primaryVlanId', secondary_vlan_id: 'secondaryVlanId', pvlan_type: 'pvlanType' },
);

export const distributedSwitch = defineAssessedType({
  name: 'distributed-switch',
  fields: {
    ...entityFields,
    datacenter_id: datacenterField,
    folder: folderField,
    description: { as: text, api: 'config.description', severity: 'low' },
    contact_name: { as: text, api: 'config.contact.name', severity: 'low' },
    contact_detail: { as: text, api: 'config.contact.contact', severity: 'low' },
    version: { as: text, api: 'config.productInfo.version', compare: 'if-set' },
    max_mtu: { as: number, api: 'config.maxMtu', compare: 'if-set' },
    uplinks: { as: listOf(text), api: 'config.uplinkPortPolicy.uplinkPortName' },
    host: { as: setOf(block({ host_system_id: text, devices: textSet })), api: membersOf },
    ipv4_address: { as: address, api: 'config.switchIpAddress' },
    lacp_api_version: { as: text, api: 'config.lacpApiVersion', compare: 'if-set' },
    multicast_filtering_mode: { as: text, api: 'config.multicastFilteringMode', compare: 'if-set' },
    network_resource_control_enabled: { as: flag, api: 'config.networkResourceManagementEnabled' },
    network_resource_control_version: ifReported(text, 'config.networkResourceControlVersion'),
    ...trafficShareFields,
    link_discovery_protocol: { as: text, api: 'config.linkDiscoveryProtocolConfig.protocol', default: 'cdp' },
    link_discovery_operation: { as: text, api: 'config.linkDiscoveryProtocolConfig.operation', default: 'listen' },
    netflow_collector_ip_address: { as: address, api: 'config.ipfixConfig.collectorIpAddress', severity: 'high' },
    netflow_collector_port: { as: number, api: 'config.ipfixConfig.collectorPort' },
    netflow_active_flow_timeout: { as: number, api: 'config.ipfixConfig.activeFlowTimeout', default: 60 },
    netflow_idle_flow_timeout: { as: number, api: 'config.ipfixConfig.idleFlowTimeout', default: 15 },
    netflow_internal_flows_only: { as: flag, api: 'config.ipfixConfig.internalFlowsOnly' },
    netflow_observation_domain_id: { as: number, api: 'config.ipfixConfig.observationDomainId' },
    netflow_sampling_rate: { as: number, api: 'config.ipfixConfig.samplingRate' },
    pvlan_mapping: { as: setOf(privateVlan), api: 'config.pvlanConfig', severity: 'high' },
    ...portPolicyFields,
    health_check_enabled: {
      as: flag,
      api: (raw) => asList(pick(raw, 'config.healthCheckConfig.*.enable')).some(isOn),
      compare: 'never',
    },
    port_mirrors: { as: textSet, api: 'config.vspanSession.*.name', compare: 'never' },
  },
  assess,
});

export const distributedSwitchKind: EntityKind = {
  types: ['DistributedVirtualSwitch', 'VmwareDistributedVirtualSwitch'],
  properties: ['uuid', 'config'],
  objects: [distributedSwitch, portMirror],
  add(entity, reading) {
    const { defaultPortConfig, vspanSession, uuid } = required(entity, 'config');
    // State knows a switch only by its UUID.
    const key = textOf(entity.properties.uuid ?? uuid) || entity.id;
    const live = addEntity(distributedSwitch, entity, reading, { key, facts: portPolicyFacts(defaultPortConfig) });
    if (live) addPortMirrors(vspanSession, live, reading.snapshot);
  },
};

export const distributedSwitchResource: VsphereResourceType = {
  names: ['vsphere_distributed_virtual_switch'],
  object: distributedSwitch,
  entityOf: () => undefined,
  claim({ attributes }, context) {
    const claim = claimOn(distributedSwitch, attributes, context);
    const live = context.estate.get(distributedSwitch, claim.key);
    if (!live || !isOn(attributes.ignore_other_pvlan_mappings)) return claim;
    const pvlan_mapping = toSet([...live.form.pvlan_mapping, ...(asList(claim.form.pvlan_mapping) as Value[])]);
    return { ...claim, form: { ...claim.form, pvlan_mapping } };
  },
  creationTrap: DATACENTER_TRAP,
  importId: inventoryPathOf,
};

const portGroupsBySwitch: Index = {
  type: 'distributed-port-group',
  keysOf: ({ parent, form }) => (parent && !form.uplink ? [parent.key] : []),
};

function assess(drift: Drift, context: AssessmentContext): Assessment {
  const { kind, live, instance, changes } = drift;
  const general = assessPlanStopper(drift, context);
  if (kind !== 'changed' || !live || !instance) return general;
  const heirs = context.estate
    .find(portGroupsBySwitch, live.key)
    .filter(({ form }) => changes.some(({ field }) => asList(form.inherited).includes(field)))
    .map(({ name }) => name);
  const reach = heirs.length > 0 ? `The change reaches ${listSome(heirs.sort(), 10)} by inheritance.` : '';
  return {
    ...general,
    detail: `${general.detail} ${reach}`.trim(),
    fix: general.fix ?? portPolicyFix(changes, instance.address),
  };
}
