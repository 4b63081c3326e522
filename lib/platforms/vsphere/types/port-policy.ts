import type { Change } from '../../../difference/types.ts';
import type { Assessment } from '../../../drift/types.ts';
import { flag, listOf, number, portSet, text, textSet } from '../../../estate/codecs.ts';
import type { Attributes, Field, FieldTable } from '../../../estate/object-type.ts';
import { codeParagraph, planCommand } from '../../../findings/quote.ts';
import { asList, isUnset, pick } from '../../../json.ts';
import { typeOf } from '../api/soap.ts';
import { highWhenOff, highWhenOn, isOn, negated } from '../fields.ts';
import { effectiveFields, SECURITY_SETTINGS } from './security-policy.ts';

/** A row of the policy that a distributed switch sets for its ports, and that a port group inherits or overrides. */
interface Setting extends Field {
  /** The element of `defaultPortConfig` that says whether it is inherited. */
  policy: string;
  /** Default: the element's `value`. */
  read?(policy: unknown): unknown;
}

function vlanOfKind(kind: string, read: (policy: unknown) => unknown): Pick<Setting, 'policy' | 'read' | 'severity'> {
  return { policy: 'vlan', severity: 'high', read: (policy) => (typeOf(policy).endsWith(kind) ? read(policy) : '') };
}

function rangesOf(ranges: unknown, first: string, last: string): string[] {
  return asList(ranges).map((range) => `${pick(range, first) ?? 0}-${pick(range, last) ?? 0}`);
}

/** The provider never clears the other kinds of VLAN from state. A trunk outranks a private VLAN, and that an id. */
function isTrunk(state: Attributes): boolean {
  return asList(state.vlan_range).length > 0;
}

function isPrivate(state: Attributes): boolean {
  return Number(state.port_private_secondary_vlan_id) > 0;
}

function hasVlan(state: Attributes): boolean {
  return isTrunk(state) || isPrivate(state) || !isUnset(state.vlan_id);
}

function shaping(prefix: string, policy: string): Record<string, Setting> {
  return {
    [`${prefix}_shaping_enabled`]: { as: flag, policy: `${policy}.enabled` },
    [`${prefix}_shaping_average_bandwidth`]: { as: number, policy: `${policy}.averageBandwidth` },
    [`${prefix}_shaping_peak_bandwidth`]: { as: number, policy: `${policy}.peakBandwidth` },
    [`${prefix}_shaping_burst_size`]: { as: number, policy: `${policy}.burstSize` },
  };
}

const TEAMING = 'uplinkTeamingPolicy';

const SETTINGS: Record<string, Setting> = {
  vlan_id: {
    as: number,
    ...vlanOfKind('VlanIdSpec', (policy) => pick(policy, 'vlanId')),
    state: (state) => (isTrunk(state) || isPrivate(state) ? 0 : state.vlan_id),
  },
  vlan_range: {
    as: portSet,
    ...vlanOfKind('TrunkVlanSpec', (policy) => rangesOf(pick(policy, 'vlanId'), 'start', 'end')),
    state: (state) => (hasVlan(state) ? rangesOf(state.vlan_range, 'min_vlan', 'max_vlan') : undefined),
  },
  port_private_secondary_vlan_id: {
    as: number,
    ...vlanOfKind('PvlanSpec', (policy) => pick(policy, 'pvlanId')),
    state(state) {
      if (!hasVlan(state)) return undefined;
      return !isTrunk(state) && isPrivate(state) ? state.port_private_secondary_vlan_id : 0;
    },
  },
  ...Object.fromEntries(
    SECURITY_SETTINGS.map(({ attribute, property }): [string, Setting] => [
      attribute,
      { as: flag, policy: `securityPolicy.${property}`, severity: highWhenOn },
    ]),
  ),
  teaming_policy: { as: text, policy: `${TEAMING}.policy` },
  active_uplinks: {
    as: listOf(text),
    policy: `${TEAMING}.uplinkPortOrder`,
    read: (order) => pick(order, 'activeUplinkPort'),
  },
  standby_uplinks: {
    as: listOf(text),
    policy: `${TEAMING}.uplinkPortOrder`,
    read: (order) => pick(order, 'standbyUplinkPort'),
  },
  notify_switches: { as: flag, policy: `${TEAMING}.notifySwitches` },
  failback: { as: flag, policy: `${TEAMING}.rollingOrder`, read: (policy) => negated(pick(policy, 'value')) },
  check_beacon: { as: flag, policy: `${TEAMING}.failureCriteria.checkBeacon` },
  lacp_enabled: { as: flag, policy: 'lacpPolicy.enable' },
  lacp_mode: { as: text, policy: 'lacpPolicy.mode' },
  block_all_ports: { as: flag, policy: 'blocked', severity: highWhenOff },
  netflow_enabled: { as: flag, policy: 'ipfixEnabled' },
  tx_uplink: { as: flag, policy: 'txUplink' },
  directpath_gen2_allowed: { as: flag, policy: 'vmDirectPathGen2Allowed', addedLater: true },
  ...shaping('ingress', 'inShapingPolicy'),
  ...shaping('egress', 'outShapingPolicy'),
};

export const portPolicyFields = {
  ...Object.fromEntries(
    Object.entries(SETTINGS).map(([name, { as, state, severity, addedLater }]): [string, Field] => [
      name,
      { as, state, severity, addedLater, compare: 'if-set' },
    ]),
  ),
  ...effectiveFields,
  trunk: { as: flag, compare: 'never' },
  // The provider never reads this, and what it creates has it off.
  mac_learning_enabled: { as: flag, compare: 'always', severity: highWhenOn },
  inherited: { as: textSet, compare: 'never' },
} as const satisfies FieldTable;

/** The values of those fields, from a `defaultPortConfig` and, for a port group, its switch's. One that neither holds is `undefined`. */
export function portPolicyFacts(own: unknown, switchConfig?: unknown): Attributes {
  const facts: Attributes = {};
  const inherited: string[] = [];
  const fallback = switchConfig === undefined ? undefined : portPolicyFacts(switchConfig);
  for (const [name, { policy: path, read = (policy: unknown) => pick(policy, 'value') }] of Object.entries(SETTINGS)) {
    const policy = pick(own, path);
    const inherits = policy === undefined || isOn(pick(policy, 'inherited'));
    const value = policy === undefined ? undefined : read(policy);
    facts[name] = value ?? (inherits ? fallback?.[name] : '');
    if (inherits && fallback) inherited.push(name);
  }

  // From API 6.7 a second policy holds the same three settings. The two can disagree, and either can allow.
  const newer = pick(own, 'macManagementPolicy');
  for (const { attribute, property, effective } of SECURITY_SETTINGS) {
    const isAllowedByNewer = isOn(pick(newer, property));
    if (isAllowedByNewer) facts[attribute] = true;
    const index = inherited.indexOf(attribute);
    facts[effective] = isOn(facts[attribute]) || (index >= 0 && isOn(fallback?.[attribute]));
    if (index >= 0 && isAllowedByNewer && !isOn(pick(newer, 'inherited'))) inherited.splice(index, 1);
  }
  const learning = pick(newer, 'macLearningPolicy');
  const inheritsLearning = !learning || isOn(pick(learning, 'inherited') ?? pick(newer, 'inherited'));
  if (inheritsLearning && fallback) inherited.push('mac_learning_enabled');
  const mac_learning_enabled = pick(learning, 'enabled') ?? fallback?.mac_learning_enabled ?? false;
  return { ...facts, inherited, mac_learning_enabled, trunk: asList(facts.vlan_range).length > 0 };
}

/** The provider adopts a live value that the configuration leaves out, so the usual "plan and apply" may do nothing. */
export function portPolicyFix(changes: readonly Change[], address: string): Assessment['fix'] {
  if (changes.some(({ field, actual }) => field === 'vlan_range' && asList(actual).length > 0)) {
    return 'The provider adopts a trunk without a diff, so applying again may not cure this. Put the VLAN back in vCenter, or declare the vlan_range to keep it.';
  }
  if (changes.some(({ field }) => field === 'mac_learning_enabled')) {
    return 'The provider has no setting for MAC learning, so applying again will not cure this. Turn it off in vCenter, or waive this finding.';
  }
  const lines = changes.flatMap(({ field = '', expected }) =>
    field in SETTINGS && typeof expected !== 'string' && typeof expected !== 'object' ? `${field} = ${expected}` : [],
  );
  if (lines.length === 0) return undefined;
  return [
    'The provider adopts a setting that the configuration leaves out. To undo the change, make sure that it has:',
    codeParagraph(...lines),
    'Then plan and apply:',
    planCommand(address),
  ].join('\n\n');
}
