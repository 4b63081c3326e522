import { flag, number } from '../../../estate/codecs.ts';
import type { Attributes, Field, FieldTable } from '../../../estate/object-type.ts';
import { pick } from '../../../json.ts';
import { typeOf } from '../api/soap.ts';
import { isOn, moidSet, onlyIf } from '../fields.ts';

export const HA = 'configurationEx.dasConfig';
export const ADMISSION = `${HA}.admissionControlPolicy`;

const ADMISSION_POLICIES = new Map([
  ['ClusterFailoverResourcesAdmissionControlPolicy', 'resourcePercentage'],
  ['ClusterFailoverLevelAdmissionControlPolicy', 'slotPolicy'],
  ['ClusterFailoverHostAdmissionControlPolicy', 'failoverHosts'],
]);

export function admissionPolicyOf(raw: Attributes): string {
  const isEnabled = isOn(pick(raw, `${HA}.admissionControlEnabled`));
  return (isEnabled && ADMISSION_POLICIES.get(typeOf(pick(raw, ADMISSION)))) || 'disabled';
}

type Condition = (state: Attributes) => boolean;
const isAdmitting: Condition = (state) => state.ha_admission_control_policy !== 'disabled';
const byPercentage: Condition = (state) => state.ha_admission_control_policy === 'resourcePercentage';
const byHosts: Condition = (state) => state.ha_admission_control_policy === 'failoverHosts';
const byOwnPercentages: Condition = (state) =>
  byPercentage(state) && !isOn(state.ha_admission_control_resource_percentage_auto_compute);
const bySlots: Condition = (state) => state.ha_admission_control_policy === 'slotPolicy';
const byOwnSlots: Condition = (state) =>
  bySlots(state) && isOn(state.ha_admission_control_slot_policy_use_explicit_size);

/** State also holds defaults for the policies that are not in use, and for percentages that vCenter computes. */
function admission(suffix: string, as: Field['as'], property: string, applies: Condition): FieldTable {
  const name = `ha_admission_control_${suffix}`;
  return {
    [name]: {
      as,
      api: `${ADMISSION}.${property}`,
      state: onlyIf(applies, name),
      derived: applies === byOwnPercentages,
    },
  };
}

export const admissionFields: FieldTable = {
  ...admission('host_failure_tolerance', number, 'failoverLevel', isAdmitting),
  ...admission('performance_tolerance', number, 'resourceReductionToToleratePercent', isAdmitting),
  ...admission('resource_percentage_auto_compute', flag, 'autoComputePercentages', byPercentage),
  ...admission('resource_percentage_cpu', number, 'cpuFailoverResourcesPercent', byOwnPercentages),
  ...admission('resource_percentage_memory', number, 'memoryFailoverResourcesPercent', byOwnPercentages),
  ha_admission_control_slot_policy_use_explicit_size: {
    as: flag,
    api: (raw) => pick(raw, `${ADMISSION}.slotPolicy`) !== undefined,
    state: onlyIf(bySlots, 'ha_admission_control_slot_policy_use_explicit_size'),
    addedLater: true,
  },
  ...admission('slot_policy_explicit_cpu', number, 'slotPolicy.cpu', byOwnSlots),
  ...admission('slot_policy_explicit_memory', number, 'slotPolicy.memory', byOwnSlots),
  ...admission('failover_host_system_ids', moidSet, 'failoverHosts', byHosts),
};
