import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, text, textSet } from '../../../estate/codecs.ts';
import { type Attributes, type Field, type FieldTable, pick } from '../../../estate/object-type.ts';
import { typeOf } from '../api/soap.ts';
import { assessEntity, DATACENTER_TRAP } from '../assess.ts';
import { claimOn, entityIn, idOf, inventoryPathOf, type VsphereResourceType, without } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { datacenterField, entityFields, folderField, isOn, moidSet, onlyIf, pairsOf, textMap } from '../fields.ts';
import { addAffinityRules, affinityRule } from './affinity-rule.ts';

const DRS = 'configurationEx.drsConfig';
const DPM = 'configurationEx.dpmConfigInfo';
const HA = 'configurationEx.dasConfig';
const PROACTIVE_HA = 'configurationEx.infraUpdateHaConfig';
const VM_DEFAULTS = `${HA}.defaultVmSettings`;
const MONITORING = `${VM_DEFAULTS}.vmToolsMonitoringSettings`;
const PROTECTION = `${VM_DEFAULTS}.vmComponentProtectionSettings`;
const ADMISSION = `${HA}.admissionControlPolicy`;

const ADMISSION_POLICIES = new Map([
  ['ClusterFailoverResourcesAdmissionControlPolicy', 'resourcePercentage'],
  ['ClusterFailoverLevelAdmissionControlPolicy', 'slotPolicy'],
  ['ClusterFailoverHostAdmissionControlPolicy', 'failoverHosts'],
]);

function admissionPolicyOf(raw: Attributes): string {
  const isEnabled = isOn(pick(raw, `${HA}.admissionControlEnabled`));
  return (isEnabled && ADMISSION_POLICIES.get(typeOf(pick(raw, ADMISSION)))) || 'disabled';
}

type Condition = (state: Attributes) => boolean;
const isAdmitting: Condition = (state) => state.ha_admission_control_policy !== 'disabled';
const byPercentage: Condition = (state) => state.ha_admission_control_policy === 'resourcePercentage';
const byHosts: Condition = (state) => state.ha_admission_control_policy === 'failoverHosts';
const byOwnPercentages: Condition = (state) =>
  byPercentage(state) && !isOn(state.ha_admission_control_resource_percentage_auto_compute);
const byOwnSlots: Condition = (state) =>
  state.ha_admission_control_policy === 'slotPolicy' && isOn(state.ha_admission_control_slot_policy_use_explicit_size);

/** State also holds defaults for the policies that are not in use, and for percentages that vCenter computes. */
function admission(suffix: string, as: Field['as'], property: string, applies: Condition): FieldTable {
  const name = `ha_admission_control_${suffix}`;
  return { [name]: { as, api: `${ADMISSION}.${property}`, state: onlyIf(applies, name) } };
}

const admissionFields: FieldTable = {
  ...admission('host_failure_tolerance', number, 'failoverLevel', isAdmitting),
  ...admission('performance_tolerance', number, 'resourceReductionToToleratePercent', isAdmitting),
  ...admission('resource_percentage_auto_compute', flag, 'autoComputePercentages', byPercentage),
  ...admission('resource_percentage_cpu', number, 'cpuFailoverResourcesPercent', byOwnPercentages),
  ...admission('resource_percentage_memory', number, 'memoryFailoverResourcesPercent', byOwnPercentages),
  ...admission('slot_policy_explicit_cpu', number, 'slotPolicy.cpu', byOwnSlots),
  ...admission('slot_policy_explicit_memory', number, 'slotPolicy.memory', byOwnSlots),
  ...admission('failover_host_system_ids', moidSet, 'failoverHosts', byHosts),
};

const cluster = defineAssessedType({
  name: 'cluster',
  fields: {
    ...entityFields,
    datacenter_id: datacenterField,
    folder: folderField,
    host_system_ids: {
      as: moidSet,
      api: 'host',
      state: onlyIf((state) => !isOn(state.host_managed), 'host_system_ids'),
      refersTo: ['host'],
    },
    drs_enabled: { as: flag, api: `${DRS}.enabled` },
    drs_automation_level: { as: text, api: `${DRS}.defaultVmBehavior` },
    drs_migration_threshold: { as: number, api: `${DRS}.vmotionRate` },
    drs_enable_vm_overrides: { as: flag, api: `${DRS}.enableVmBehaviorOverrides` },
    drs_enable_predictive_drs: { as: flag, api: 'configurationEx.proactiveDrsConfig.enabled' },
    drs_scale_descendants_shares: { as: text, api: `${DRS}.scaleDescendantsShares`, default: 'disabled' },
    drs_advanced_options: { as: textMap, api: (raw) => pairsOf(pick(raw, `${DRS}.option`)) },
    dpm_enabled: { as: flag, api: `${DPM}.enabled` },
    dpm_automation_level: { as: text, api: `${DPM}.defaultDpmBehavior` },
    dpm_threshold: { as: number, api: `${DPM}.hostPowerActionRate` },
    ha_enabled: { as: flag, api: `${HA}.enabled` },
    ha_host_monitoring: { as: text, api: `${HA}.hostMonitoring` },
    ha_vm_component_protection: { as: text, api: `${HA}.vmComponentProtecting` },
    ha_heartbeat_datastore_policy: { as: text, api: `${HA}.hBDatastoreCandidatePolicy` },
    ha_heartbeat_datastore_ids: { as: moidSet, api: `${HA}.heartbeatDatastore`, refersTo: ['datastore'] },
    ha_advanced_options: { as: textMap, api: (raw) => pairsOf(pick(raw, `${HA}.option`)) },
    ha_host_isolation_response: { as: text, api: `${VM_DEFAULTS}.isolationResponse` },
    ha_vm_restart_priority: { as: text, api: `${VM_DEFAULTS}.restartPriority` },
    ha_vm_restart_timeout: { as: number, api: `${VM_DEFAULTS}.restartPriorityTimeout` },
    ha_vm_dependency_restart_condition: {
      as: text,
      api: 'configurationEx.orchestration.defaultVmReadiness.readyCondition',
      default: 'none',
    },
    ha_vm_restart_additional_delay: {
      as: number,
      api: 'configurationEx.orchestration.defaultVmReadiness.postReadyDelay',
    },
    ha_vm_monitoring: {
      as: text,
      api: (raw) => pick(raw, `${MONITORING}.vmMonitoring`) ?? pick(raw, `${HA}.vmMonitoring`),
    },
    ha_vm_failure_interval: { as: number, api: `${MONITORING}.failureInterval` },
    ha_vm_minimum_uptime: { as: number, api: `${MONITORING}.minUpTime` },
    ha_vm_maximum_resets: { as: number, api: `${MONITORING}.maxFailures` },
    ha_vm_maximum_failure_window: { as: number, api: `${MONITORING}.maxFailureWindow` },
    ha_datastore_pdl_response: { as: text, api: `${PROTECTION}.vmStorageProtectionForPDL` },
    ha_datastore_apd_response: { as: text, api: `${PROTECTION}.vmStorageProtectionForAPD` },
    ha_datastore_apd_recovery_action: { as: text, api: `${PROTECTION}.vmReactionOnAPDCleared` },
    ha_datastore_apd_response_delay: { as: number, api: `${PROTECTION}.vmTerminateDelayForAPDSec` },
    ha_admission_control_policy: { as: text, api: admissionPolicyOf },
    ...admissionFields,
    proactive_ha_enabled: { as: flag, api: `${PROACTIVE_HA}.enabled` },
    proactive_ha_automation_level: { as: text, api: `${PROACTIVE_HA}.behavior`, default: 'Manual' },
    proactive_ha_moderate_remediation: {
      as: text,
      api: `${PROACTIVE_HA}.moderateRemediation`,
      default: 'QuarantineMode',
    },
    proactive_ha_severe_remediation: { as: text, api: `${PROACTIVE_HA}.severeRemediation`, default: 'QuarantineMode' },
    proactive_ha_provider_ids: { as: textSet, api: `${PROACTIVE_HA}.providers` },
    vsan_enabled: { as: flag, api: 'configurationEx.vsanConfigInfo.enabled', compare: 'if-set' },
  },
  assess: assessEntity,
});

export const clusterKind: EntityKind = {
  types: ['ClusterComputeResource'],
  // vCenter refuses a path into `configurationEx`, whose declared type lacks the cluster's fields.
  properties: ['host', 'resourcePool', 'configurationEx'],
  objects: [cluster, affinityRule],
  add(entity, reading) {
    const { rule } = required(entity, 'configurationEx');
    const unset = pick(entity.properties, `${ADMISSION}.resourceReductionToToleratePercent`) === undefined;
    const facts = unset ? { ha_admission_control_performance_tolerance: undefined } : {};
    const live = addEntity(cluster, entity, reading, { facts });
    if (live) addAffinityRules(rule, live, reading);
  },
};

export const clusterResource: VsphereResourceType = {
  names: ['vsphere_compute_cluster'],
  object: cluster,
  entityOf: entityIn('ClusterComputeResource'),
  claim({ attributes }, context) {
    const claim = claimOn(cluster, idOf(attributes), attributes, context);
    const policy = context.estate.get(cluster, claim.key)?.form.ha_admission_control_policy;
    // One policy swapped for another is one change, not one for each of its settings.
    const isSamePolicy = policy === attributes.ha_admission_control_policy;
    return isSamePolicy ? claim : { ...claim, form: without(claim.form, Object.keys(admissionFields)) };
  },
  creationTrap: DATACENTER_TRAP,
  importId: inventoryPathOf,
};
