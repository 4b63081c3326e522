import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, text } from '../../../estate/codecs.ts';
import type { Field, FieldTable } from '../../../estate/object-type.ts';
import { pick } from '../../../json.ts';
import { assessPlanStopper, DATACENTER_TRAP } from '../assess.ts';
import { claimOn, entityIn, inventoryPathOf, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, required } from '../entity.ts';
import { datacenterField, entityFields, folderField, ifReported, onlyIf, pairsOf, textMap } from '../fields.ts';

const SDRS = 'podStorageDrsEntry.storageDrsConfig.podConfig';
const IO = `${SDRS}.ioLoadBalanceConfig`;
const SPACE = `${SDRS}.spaceLoadBalanceConfig`;
const IO_MODE = 'sdrs_io_reservable_threshold_mode';
const SPACE_MODE = 'sdrs_free_space_threshold_mode';

/** Empty, it follows `sdrs_automation_level`. */
function override(task: string): Field {
  return { as: text, api: `${SDRS}.automationOverrides.${task}AutomationMode`, addedLater: true };
}

/** State also holds a default for the threshold of the mode that is not in use. */
function inMode(setting: string, mode: string, name: string, api: string): FieldTable {
  return { [name]: { ...ifReported(number, api), state: onlyIf((state) => state[setting] === mode, name) } };
}

const datastoreCluster = defineAssessedType({
  name: 'datastore-cluster',
  fields: {
    ...entityFields,
    datacenter_id: datacenterField,
    folder: folderField,
    sdrs_enabled: { as: flag, api: `${SDRS}.enabled` },
    sdrs_automation_level: { as: text, api: `${SDRS}.defaultVmBehavior`, default: 'manual' },
    sdrs_default_intra_vm_affinity: { as: flag, api: `${SDRS}.defaultIntraVmAffinity`, default: true },
    sdrs_load_balance_interval: { as: number, api: `${SDRS}.loadBalanceInterval`, default: 480 },
    sdrs_io_balance_automation_level: override('ioLoadBalance'),
    sdrs_space_balance_automation_level: override('spaceLoadBalance'),
    sdrs_rule_enforcement_automation_level: override('ruleEnforcement'),
    sdrs_policy_enforcement_automation_level: override('policyEnforcement'),
    sdrs_vm_evacuation_automation_level: override('vmEvacuation'),
    sdrs_io_load_balance_enabled: ifReported(flag, `${SDRS}.ioLoadBalanceEnabled`),
    sdrs_io_latency_threshold: ifReported(number, `${IO}.ioLatencyThreshold`),
    sdrs_io_load_imbalance_threshold: ifReported(number, `${IO}.ioLoadImbalanceThreshold`),
    [IO_MODE]: ifReported(text, `${IO}.reservableThresholdMode`),
    ...inMode(IO_MODE, 'manual', 'sdrs_io_reservable_iops_threshold', `${IO}.reservableIopsThreshold`),
    ...inMode(IO_MODE, 'automated', 'sdrs_io_reservable_percent_threshold', `${IO}.reservablePercentThreshold`),
    sdrs_free_space_utilization_difference: ifReported(number, `${SPACE}.minSpaceUtilizationDifference`),
    [SPACE_MODE]: ifReported(text, `${SPACE}.spaceThresholdMode`),
    ...inMode(SPACE_MODE, 'freeSpace', 'sdrs_free_space_threshold', `${SPACE}.freeSpaceThresholdGB`),
    ...inMode(SPACE_MODE, 'utilization', 'sdrs_space_utilization_threshold', `${SPACE}.spaceUtilizationThreshold`),
    sdrs_advanced_options: { as: textMap, api: (raw) => pairsOf(pick(raw, `${SDRS}.option`)), addedLater: true },
  },
  assess: assessPlanStopper,
});

export const datastoreClusterKind: EntityKind = {
  types: ['StoragePod'],
  properties: ['childEntity', SDRS],
  objects: [datastoreCluster],
  add(entity, reading) {
    required(entity, SDRS);
    addEntity(datastoreCluster, entity, reading);
  },
};

export const datastoreClusterResource: VsphereResourceType = {
  names: ['vsphere_datastore_cluster'],
  object: datastoreCluster,
  entityOf: entityIn('StoragePod'),
  claim: ({ attributes }, context) => claimOn(datastoreCluster, attributes, context),
  creationTrap: DATACENTER_TRAP,
  importId: inventoryPathOf,
};
