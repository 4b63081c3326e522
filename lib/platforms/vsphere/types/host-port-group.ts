import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, text, textSet } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, isRecord, pick } from '../../../json.ts';
import { textOf } from '../api/soap.ts';
import { assessPlanStopper } from '../assess.ts';
import type { VsphereResourceType } from '../claims.ts';
import type { Reading } from '../entity.ts';
import { entityName } from '../fields.ts';
import { claimOnHost, effectiveFacts, hostOf, hostPolicyFields, identityOnHost } from './host-policy.ts';
import { hostSwitch, OWN_SWITCHES, SWITCH_PREFIX } from './host-switch.ts';
import { SECURITY_SETTINGS } from './security-policy.ts';

const OWN_PORT_GROUPS = ['VM Network', 'Management Network'];
/** This VLAN id passes every VLAN to the guest. */
const ALL_VLANS = '4095';

export const hostPortGroup = defineAssessedType({
  name: 'host-port-group',
  noun: 'standard port group',
  fields: {
    name: { as: entityName, api: 'spec.name', severity: 'low' },
    vlan_id: { as: number, api: 'spec.vlanId', severity: 'high' },
    virtual_switch_name: { as: entityName, api: 'spec.vswitchName', severity: 'high' },
    ...hostPolicyFields,
    trunk: { as: flag, api: (raw) => pick(raw, 'spec.vlanId') === ALL_VLANS, compare: 'never' },
    inherited: { as: textSet, compare: 'never' },
    virtual_switch_key: { as: text, compare: 'never' },
  },
  assess,
});

export function addHostPortGroups({ portgroup, vswitch }: Attributes, host: LiveObject, reading: Reading): void {
  const switches = new Map(asList(vswitch).map((each) => [pick(each, 'name'), pick(each, 'spec.policy')]));
  for (const raw of asList(portgroup).filter(isRecord)) {
    const [own, switchName] = [pick(raw, 'spec.policy'), textOf(pick(raw, 'spec.vswitchName'))];
    const inherited = SECURITY_SETTINGS.filter(({ property }) => pick(own, `security.${property}`) === undefined);
    const facts = {
      ...effectiveFacts(raw.computedPolicy, own, switches.get(switchName)),
      inherited: inherited.map(({ attribute }) => attribute),
      virtual_switch_key: identityOnHost(SWITCH_PREFIX, host, switchName).key,
      host_name: host.name,
    };
    const identity = identityOnHost('tf-HostPortGroup', host, pick(raw, 'spec.name'));
    const isInstalled =
      switchName === 'vSwitch0' ? OWN_PORT_GROUPS.includes(identity.name) : OWN_SWITCHES.test(switchName);
    const builtIn = isInstalled || !reading.isManaged('vsphere_host_port_group');
    reading.snapshot.add(hostPortGroup, { ...raw, ...facts }, { ...identity, builtIn });
  }
}

export const hostPortGroupResource: VsphereResourceType = {
  names: ['vsphere_host_port_group'],
  object: hostPortGroup,
  entityOf: hostOf,
  claim(instance, context) {
    const { attributes } = instance;
    const claim = claimOnHost(hostPortGroup, instance, context);
    const isHostThere = claim.parent && context.estate.at(claim.parent);
    const key = `${SWITCH_PREFIX}:${hostOf(attributes).id}:${textOf(attributes.virtual_switch_name)}`;
    return isHostThere ? { ...claim, parent: { type: hostSwitch.name, key } } : claim;
  },
  importId: ({ key }) => key,
};

/** A "reject" put back to "as the switch" weakens a protection when the switch allows. */
function assess(drift: Drift, context: AssessmentContext): Assessment {
  const { live, changes } = drift;
  const isLost = ({ attribute, effective }: (typeof SECURITY_SETTINGS)[number]): boolean =>
    live?.form[effective] === true &&
    changes.some(({ field, expected, actual }) => field === attribute && expected === false && actual === null);
  if (!SECURITY_SETTINGS.some(isLost)) return assessPlanStopper(drift, context);
  return {
    severity: 'high',
    detail: `It now inherits from switch ${live?.form.virtual_switch_name}, which allows what it rejected.`,
    fix: 'The provider does not see an override being taken away, so applying again will not cure it. Set the override again in vCenter.',
  };
}
