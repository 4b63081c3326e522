import { withoutFields } from '../../../contract/claims.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, text, textSet } from '../../../estate/codecs.ts';
import { pick } from '../../../json.ts';
import { assessEntity, DATACENTER_TRAP } from '../assess.ts';
import { claimOn, entityIn, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { datacenterField, entityFields, folderField, isOn, moidSet, onlyIf, pairsOf, textMap } from '../fields.ts';
import { ADMISSION, admissionFields, admissionPolicyOf, HA } from './admission-control.ts';
import { addAffinityRules, affinityRule } from './affinity-rule.ts';
import { addVmHostRules, vmHostResources } from './vm-host-rule.ts';

const DRS = 'configurationEx.drsConfig';
const DPM = 'configurationEx.dpmConfigInfo';
const PROACTIVE_HA = 'configurationEx.infraUpdateHaConfig';
const VM_DEFAULTS = `${HA}.defaultVmSettings`;
const MONITORING = `${VM_DEFAULTS}.vmToolsMonitoringSettings`;
const PROTECTION = `${VM_DEFAULTS}.vmComponentProtectionSettings`;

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
    evc_mode: { as: text, api: 'summary.currentEVCModeKey', addedLater: true },
    vsan_enabled: { as: flag, api: 'configurationEx.vsanConfigInfo.enabled', compare: 'if-set' },
  },
  assess: assessEntity,
});

export const clusterKind: EntityKind = {
  types: ['ClusterComputeResource'],
  // vCenter refuses a path into `configurationEx`, whose declared type lacks the cluster's fields.
  properties: ['host', 'resourcePool', 'configurationEx'],
  propertiesFor: { vsphere_compute_cluster: ['summary'] },
  objects: [cluster, affinityRule, ...vmHostResources.map(({ object }) => object)],
  add(entity, reading) {
    const configuration = required(entity, 'configurationEx');
    const unset = pick(entity.properties, `${ADMISSION}.resourceReductionToToleratePercent`) === undefined;
    const facts = {
      ...(unset && { ha_admission_control_performance_tolerance: undefined }),
      ...(!entity.properties.summary && { evc_mode: undefined }),
    };
    const live = addEntity(cluster, entity, reading, { facts });
    if (!live) return;
    addAffinityRules(configuration, live, reading);
    addVmHostRules(configuration, live, reading);
  },
};

export const clusterResource: VsphereResourceType = {
  names: ['vsphere_compute_cluster'],
  object: cluster,
  entityOf: entityIn('ClusterComputeResource'),
  claim({ attributes }, context) {
    const claim = claimOn(cluster, attributes, context);
    const policy = context.estate.get(cluster, claim.key)?.form.ha_admission_control_policy;
    // One policy swapped for another is one change, not one for each of its settings.
    const isSamePolicy = policy === attributes.ha_admission_control_policy;
    return isSamePolicy ? claim : withoutFields(claim, ...Object.keys(admissionFields));
  },
  creationTrap: DATACENTER_TRAP,
  importId: inventoryPathOf,
};
