import type { Claim, ClaimContext } from '../../../drift/types.ts';
import { flag, listOf, number, optionalFlag, text } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes, Field, FieldTable, ObjectType } from '../../../estate/object-type.ts';
import type { Identity } from '../../../estate/snapshot.ts';
import { pick } from '../../../json.ts';
import type { ResourceInstance } from '../../../state/types.ts';
import { type Reference, textOf } from '../api/soap.ts';
import { claimOn } from '../claims.ts';
import { decodeName, highWhenOn, negated } from '../fields.ts';
import { recordedFailback } from './failback.ts';
import { effectiveFields, SECURITY_SETTINGS } from './security-policy.ts';

const TEAMING = 'spec.policy.nicTeaming';
const SHAPING = 'spec.policy.shapingPolicy';

/** The policy of a standard switch or port group. On a port group, `null` means "as the switch". */
export const hostPolicyFields = {
  ...Object.fromEntries(
    SECURITY_SETTINGS.map(({ attribute, property }): [string, Field] => [
      attribute,
      {
        as: optionalFlag,
        api: `spec.policy.security.${property}`,
        // Flat state leaves out what a port group inherits.
        state: (state) => state[attribute] ?? ('virtual_switch_name' in state ? null : undefined),
        severity: highWhenOn,
      },
    ]),
  ),
  teaming_policy: { as: text, api: `${TEAMING}.policy` },
  active_nics: { as: listOf(text), api: `${TEAMING}.nicOrder.activeNic` },
  standby_nics: { as: listOf(text), api: `${TEAMING}.nicOrder.standbyNic` },
  notify_switches: { as: optionalFlag, api: `${TEAMING}.notifySwitches` },
  failback: { as: optionalFlag, api: (raw) => negated(pick(raw, `${TEAMING}.rollingOrder`)) },
  check_beacon: { as: flag, api: `${TEAMING}.failureCriteria.checkBeacon` },
  shaping_enabled: { as: flag, api: `${SHAPING}.enabled` },
  shaping_average_bandwidth: { as: number, api: `${SHAPING}.averageBandwidth` },
  shaping_peak_bandwidth: { as: number, api: `${SHAPING}.peakBandwidth` },
  shaping_burst_size: { as: number, api: `${SHAPING}.burstSize` },
  ...effectiveFields,
  host_name: { as: text, compare: 'never' },
} as const satisfies FieldTable;

/** The effective fields, from the first of these policies that has each. */
export function effectiveFacts(...policies: unknown[]): Attributes {
  return Object.fromEntries(
    SECURITY_SETTINGS.map(({ effective, property }) => [
      effective,
      policies.map((policy) => pick(policy, `security.${property}`)).find((value) => value !== undefined),
    ]),
  );
}

/** Keyed by the provider's own id: `PREFIX:HOST:NAME`. */
export function identityOnHost(prefix: string, host: LiveObject, name: unknown): Identity {
  const key = `${prefix}:${host.key}:${textOf(name)}`;
  return { key, name: decodeName(textOf(name)), parent: { type: host.type, key: host.key } };
}

export function hostOf({ id }: Attributes): Reference {
  return { type: 'HostSystem', id: textOf(id).split(':')[1] ?? '' };
}

export function claimOnHost(type: ObjectType, instance: ResourceInstance, context: ClaimContext): Claim {
  const attributes = { ...instance.attributes, failback: recordedFailback(instance, context) };
  return {
    ...claimOn(type, attributes, context),
    parent: { type: 'host', key: hostOf(attributes).id },
  };
}
