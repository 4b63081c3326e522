import { defineAssessedType } from '../../../drift/types.ts';
import { flag, lowerCase, optionalFlag, scalar, setOf, text } from '../../../estate/codecs.ts';
import type { Value } from '../../../estate/form.ts';
import type { Attributes } from '../../../estate/object-type.ts';
import type { Severity } from '../../../findings/severity.ts';
import { asList, isUnset, pick, recordsAt } from '../../../json.ts';
import { textOf } from '../api/soap.ts';
import { assessEntity } from '../assess.ts';
import { claimOn, entityIn, type VsphereResourceType } from '../claims.ts';
import { addEntity, type EntityKind, requireConnected, required } from '../entity.ts';
import { entityFields, ifReported, isOn, onlyIf } from '../fields.ts';
import { addHostPortGroups, hostPortGroup } from './host-port-group.ts';
import { addHostSwitches, hostSwitch } from './host-switch.ts';
import { addVmkernelAdapters, NIC_MANAGER, vmkernelAdapter } from './vmkernel-adapter.ts';

const FIREWALL = 'config.firewall.defaultPolicy';
const NTPD = 'services.0.ntpd.0';

/** Weakest first. */
const LOCKDOWN_MODES: readonly Value[] = ['disabled', 'normal', 'strict'];

const lockdownMode = scalar('a lockdown mode', '', (input) => input.toLowerCase().replace(/^lockdown/, ''));

function highWhenWeakened(expected: Value, actual: Value): Severity {
  return LOCKDOWN_MODES.indexOf(actual) < LOCKDOWN_MODES.indexOf(expected) ? 'high' : 'medium';
}

function ntpd(property: string): (raw: Attributes) => unknown {
  return (raw) => recordsAt(raw, 'config.service.service').find(({ key }) => key === 'ntpd')?.[property];
}

function ntpServers(raw: Attributes): unknown {
  const clock = pick(raw, 'config.dateTimeInfo');
  return clock && asList(pick(clock, 'ntpConfig.server'));
}

const host = defineAssessedType({
  name: 'host',
  fields: {
    ...entityFields,
    hostname: ifReported(lowerCase, 'name'),
    datacenter: { ...ifReported(text, 'datacenter'), refersTo: ['datacenter'] },
    cluster: {
      as: text,
      state: onlyIf((state) => !isOn(state.cluster_managed), 'cluster'),
      refersTo: ['cluster'],
      addedLater: true,
    },
    connected: ifReported(flag, 'connected'),
    maintenance: { ...ifReported(flag, 'runtime.inMaintenanceMode'), severity: 'low' },
    lockdown: { ...ifReported(lockdownMode, 'config.lockdownMode'), severity: highWhenWeakened },
    ntpd_enabled: { ...ifReported(flag, ntpd('running')), state: `${NTPD}.enabled` },
    ntpd_policy: { ...ifReported(lowerCase, ntpd('policy')), state: `${NTPD}.policy` },
    ntp_servers: { ...ifReported(setOf(lowerCase), ntpServers), state: `${NTPD}.ntp_servers` },
    power_state: { as: text, api: 'runtime.powerState', compare: 'never' },
    firewall_blocks_incoming: { as: optionalFlag, api: `${FIREWALL}.incomingBlocked`, compare: 'never' },
    firewall_blocks_outgoing: { as: optionalFlag, api: `${FIREWALL}.outgoingBlocked`, compare: 'never' },
  },
  // The only event that is read for a host says who added it.
  assess: (drift, context) => ({
    ...assessEntity(drift, context),
    ...(drift.kind === 'changed' && { changedBy: null }),
  }),
});

export const hostKind: EntityKind = {
  types: ['HostSystem'],
  properties: ['config.network', FIREWALL, 'runtime.connectionState', 'runtime.powerState'],
  propertiesFor: {
    vsphere_host: ['config.lockdownMode', 'config.service', 'config.dateTimeInfo', 'runtime.inMaintenanceMode'],
    vsphere_vnic: [NIC_MANAGER],
  },
  objects: [host, hostSwitch, hostPortGroup, vmkernelAdapter],
  add(entity, reading) {
    const { inventory, isManaged } = reading;
    // A host that power management put to sleep does not respond, and cannot have changed either.
    if (pick(entity.properties, 'runtime.powerState') !== 'standBy') requireConnected(entity);
    const network = required(entity, 'config.network');
    const parent = inventory.parentOf(entity);
    const facts = {
      connected: true,
      datacenter: inventory.placeOf(entity)?.datacenter,
      cluster: parent && (parent.type === 'ClusterComputeResource' ? parent.id : ''),
    };
    const live = addEntity(host, entity, reading, { facts, builtIn: !isManaged('vsphere_host') });
    if (!live) return;
    addHostSwitches(network, live, reading);
    addHostPortGroups(network, live, reading);
    addVmkernelAdapters(entity.properties, live, reading);
  },
};

/** Nothing can be read of a host that Terraform keeps disconnected, and nothing is wrong with that. */
export function isKeptDisconnected(type: string, { connected }: Attributes): boolean {
  return type === 'vsphere_host' && !isUnset(connected) && !isOn(connected);
}

export const hostResource: VsphereResourceType = {
  names: ['vsphere_host'],
  object: host,
  entityOf: entityIn('HostSystem'),
  claim({ type, attributes }, context) {
    const claim = claimOn(host, attributes, context);
    if (isKeptDisconnected(type, attributes) && !context.estate.get(host, claim.key)) return [];
    const holder = ['cluster', 'datacenter'].find((name) => attributes[name]);
    const parent = holder ? { type: holder, key: textOf(attributes[holder]) } : undefined;
    return { ...claim, name: textOf(attributes.hostname) || claim.key, parent };
  },
  importId: ({ key }) => key,
};
