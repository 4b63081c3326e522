import { requiredText } from '../../../contract/claims.ts';
import type { ClaimContext } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { address, block, flag, lowerCase, number, setOf, text, textSet } from '../../../estate/codecs.ts';
import type { LiveObject, ObjectRef } from '../../../estate/form.ts';
import type { Attributes, Field } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt } from '../../../json.ts';
import { textOf } from '../api/soap.ts';
import { assessEntity } from '../assess.ts';
import { claimOn, type VsphereResourceType } from '../claims.ts';
import type { Reading } from '../entity.ts';
import { entityName, highWhenGained, ifReported, isOn } from '../fields.ts';

export const NIC_MANAGER = 'config.virtualNicManagerInfo';

const ROUTES = 'spec.ipRouteSpec.ipRouteConfig';
/** The stacks of NSX's own adapters. */
const OWN_STACKS = ['vxlan', 'hyperbus'];

/** What DHCP hands out is no setting. */
function unlessLeased(settings: Attributes): Attributes {
  return isOn(settings.dhcp) ? { dhcp: true } : settings;
}

function ipv4Of(raw: Attributes): Attributes {
  const [dhcp, ip, netmask] = ['dhcp', 'ipAddress', 'subnetMask'].map((name) => pick(raw, `spec.ip.${name}`));
  return unlessLeased(ip ? { dhcp, ip, netmask, gw: pick(raw, `${ROUTES}.defaultGateway`) } : { dhcp });
}

function ipv6Of(raw: Attributes): Attributes {
  const config = pick(raw, 'spec.ip.ipV6Config');
  const addresses = recordsAt(config, 'ipV6Address')
    .filter(({ origin }) => origin === 'manual')
    .map(({ ipAddress, prefixLength }) => `${ipAddress}/${prefixLength}`);
  const [dhcp, autoconfig] = [pick(config, 'dhcpV6Enabled'), pick(config, 'autoConfigurationEnabled')];
  const isInUse = addresses.length > 0 || isOn(dhcp) || isOn(autoconfig);
  return isInUse ? { dhcp, autoconfig, addresses, gw: pick(raw, `${ROUTES}.ipV6DefaultGateway`) } : {};
}

/** The provider leaves these in state when the adapter moves to a standard port group. */
function distributed(attribute: string, property: string): Field<string> {
  return {
    as: text,
    api: `spec.distributedVirtualPort.${property}`,
    state: (state) => (state.portgroup ? '' : state[attribute]),
    severity: 'high',
  };
}

export const vmkernelAdapter = defineAssessedType({
  name: 'vmkernel-adapter',
  noun: 'VMkernel adapter',
  fields: {
    portgroup: { as: entityName, severity: 'high' },
    distributed_switch_port: distributed('distributed_switch_port', 'switchUuid'),
    distributed_port_group: {
      ...distributed('distributed_port_group', 'portgroupKey'),
      refersTo: ['distributed-port-group'],
    },
    ipv4: {
      as: block({ dhcp: flag, ip: address, netmask: text, gw: address }),
      api: ipv4Of,
      state: (state) => state.ipv4 && unlessLeased(recordsAt(state, 'ipv4')[0] ?? {}),
    },
    ipv6: {
      as: block({ dhcp: flag, autoconfig: flag, addresses: setOf(lowerCase), gw: address }),
      api: ipv6Of,
      state: (state) => state.ipv6 && (recordsAt(state, 'ipv6')[0] ?? {}),
    },
    mac: { as: lowerCase, api: 'spec.mac', compare: 'if-set' },
    mtu: { as: number, api: 'spec.mtu', default: 1500, compare: 'if-set' },
    netstack: { as: text, api: 'spec.netStackInstanceKey', default: 'defaultTcpipStack' },
    services: { ...ifReported(textSet, 'services'), addedLater: false, severity: highWhenGained },
  },
  assess: assessEntity,
});

export function addVmkernelAdapters(properties: Attributes, host: LiveObject, { snapshot, isManaged }: Reading): void {
  const manager = pick(properties, NIC_MANAGER);
  for (const raw of recordsAt(properties, 'config.network.vnic')) {
    const device = textOf(raw.device);
    // A selection reads `vmotion.key-vim.host.VirtualNic-vmk1`.
    const services = recordsAt(manager, 'netConfig')
      .filter(({ selectedVnic }) => asList(selectedVnic).some((key) => textOf(key).endsWith(`-${device}`)))
      .map(({ nicType }) => nicType);
    const isInstalled = device === 'vmk0' || OWN_STACKS.includes(textOf(pick(raw, 'spec.netStackInstanceKey')));
    snapshot.add(
      vmkernelAdapter,
      { ...raw, services: manager && services },
      {
        key: `${host.key}_${device}`,
        name: `${device} of ${host.name}`,
        parent: { type: host.type, key: host.key },
        builtIn: isInstalled || !isManaged('vsphere_vnic'),
      },
    );
  }
}

function hostIdOf({ id }: Attributes): string {
  return textOf(id).split('_')[0] ?? '';
}

export const vmkernelAdapterResource: VsphereResourceType = {
  names: ['vsphere_vnic'],
  object: vmkernelAdapter,
  entityOf: (attributes) => ({ type: 'HostSystem', id: hostIdOf(attributes) }),
  claim({ attributes }, context) {
    const key = requiredText(attributes, 'id');
    const parent = { type: 'host', key: hostIdOf(attributes) };
    const services = attributes.services && ownServices(asList(attributes.services), key, parent, context);
    return { ...claimOn(vmkernelAdapter, { ...attributes, services }, context), parent };
  },
  importId: ({ key }) => key,
};

/** The provider looks for `vmk1` within each selection, and so also records the services of `vmk10`. */
function ownServices(recorded: unknown[], key: string, host: ObjectRef, { estate }: ClaimContext): unknown[] {
  const lookalikes = estate.children(vmkernelAdapter, host).filter((each) => each.key.startsWith(key));
  const serves = (service: unknown): LiveObject[] =>
    lookalikes.filter(({ form }) => form.services?.includes(`${service}`));
  return recorded.filter((service) => serves(service).length === 0 || serves(service).some((each) => each.key === key));
}
