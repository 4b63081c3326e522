import { defineAssessedType } from '../../../drift/types.ts';
import { number, text, textSet } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import { asList, isRecord, pick } from '../../../json.ts';
import { assessPlanStopper } from '../assess.ts';
import type { VsphereResourceType } from '../claims.ts';
import type { Reading } from '../entity.ts';
import { entityName } from '../fields.ts';
import { claimOnHost, effectiveFacts, hostOf, hostPolicyFields, identityOnHost } from './host-policy.ts';

export const SWITCH_PREFIX = 'tf-HostVirtualSwitch';
/** ESXi's first switch, and those that vShield and servers' management controllers add. */
export const OWN_SWITCHES = /^(?:vSwitch0|vSwitchiDRACvusb|vSwitchUSB\d*|vSwitchBMC|vmservice-vswitch)$/;

const DISCOVERY = 'spec.bridge.linkDiscoveryProtocolConfig';

export const hostSwitch = defineAssessedType({
  name: 'host-switch',
  noun: 'standard switch',
  fields: {
    name: { as: entityName, severity: 'low' },
    mtu: { as: number, default: 1500 },
    number_of_ports: { as: number, api: 'spec.numPorts' },
    network_adapters: { as: textSet, api: 'spec.bridge.nicDevice' },
    // A switch without adapters has no bridge, and state then keeps the provider's defaults.
    beacon_interval: { as: number, api: 'spec.bridge.beacon.interval', default: 1 },
    link_discovery_protocol: { as: text, api: `${DISCOVERY}.protocol`, default: 'cdp' },
    link_discovery_operation: { as: text, api: `${DISCOVERY}.operation`, default: 'listen' },
    ...hostPolicyFields,
  },
  assess: assessPlanStopper,
});

export function addHostSwitches({ vswitch }: Attributes, host: LiveObject, { snapshot, isManaged }: Reading): void {
  for (const raw of asList(vswitch).filter(isRecord)) {
    const identity = identityOnHost(SWITCH_PREFIX, host, raw.name);
    const builtIn = OWN_SWITCHES.test(identity.name) || !isManaged('vsphere_host_virtual_switch');
    const facts = { ...effectiveFacts(pick(raw, 'spec.policy')), host_name: host.name };
    snapshot.add(hostSwitch, { ...raw, ...facts }, { ...identity, builtIn });
  }
}

export const hostSwitchResource: VsphereResourceType = {
  names: ['vsphere_host_virtual_switch'],
  object: hostSwitch,
  entityOf: hostOf,
  claim: (instance, context) => claimOnHost(hostSwitch, instance, context),
  importId: ({ key }) => key,
};
