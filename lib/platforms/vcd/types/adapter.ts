import { address, flag, lowerCase, scalar, upperCase } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { recordsAt } from '../../../json.ts';

export const networkName = scalar('text', '', (input) => (input === 'none' ? '' : input));

function unlessLeased(name: string): (state: Attributes) => unknown {
  return (state) => (/^dhcp$/i.test(String(state[`${name}_allocation_mode`])) ? undefined : state[name]);
}

export const adapter = defineObjectType({
  name: 'network-adapter',
  inventory: true,
  fields: {
    name: { as: networkName, api: '@network' },
    ip_allocation_mode: { as: upperCase, api: 'IpAddressAllocationMode', compare: 'if-set' },
    ip: {
      as: address,
      api: 'IpAddress',
      state: unlessLeased('ip'),
      compare: 'if-set',
      derived: true,
    },
    connected: { as: flag, api: 'IsConnected', compare: 'if-set' },
    mac: { as: lowerCase, api: 'MACAddress', compare: 'if-set', addedLater: true },
    adapter_type: { as: upperCase, api: 'NetworkAdapterType', compare: 'if-set', addedLater: true, severity: 'low' },
    secondary_ip_allocation_mode: {
      as: upperCase,
      api: 'SecondaryIpAddressAllocationMode',
      compare: 'if-set',
      addedLater: true,
    },
    secondary_ip: {
      as: address,
      api: 'SecondaryIpAddress',
      state: unlessLeased('secondary_ip'),
      compare: 'if-set',
      addedLater: true,
      derived: true,
    },
    /** Its address beyond the router of a vApp network. */
    external_ip: { as: address, api: 'ExternalIpAddress', compare: 'never' },
  },
});

export function adapterIdentity(vmKey: string, vmName: string, index: number): { key: string; name: string } {
  return { key: `${vmKey}/${index}`, name: `${index} of ${vmName}` };
}

/** In the order of the provider's `network` list. */
export function connectionsOf(xml: unknown): Attributes[] {
  return recordsAt(xml, 'NetworkConnectionSection.NetworkConnection').sort(
    (a, b) => Number(a.NetworkConnectionIndex) - Number(b.NetworkConnectionIndex),
  );
}
