import { isIP } from 'node:net';
import type { ChildClaims, Claim } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { address, flag, number, scalar, text, upperCase } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { ObjectRef } from '../../../estate/form.ts';
import { type Attributes, defineObjectType, expectedForm, type Field } from '../../../estate/object-type.ts';
import { pick, recordsAt } from '../../../json.ts';
import { urnIn } from '../ids.ts';
import { referenceIn } from '../locate.ts';
import { firstOf, unlessZero } from './fields.ts';
import { assessLeftover, progressFields } from './progress.ts';

const networkName = scalar('text', '', (input) => (input === 'none' ? '' : input));

export const adapter = defineObjectType({
  name: 'network-adapter',
  inventory: true,
  fields: {
    name: { as: networkName, api: '@network' },
    ip_allocation_mode: { as: upperCase, api: 'IpAddressAllocationMode', compare: 'if-set' },
    ip: {
      as: address,
      api: 'IpAddress',
      state: ({ ip, ip_allocation_mode: mode }) => (/^dhcp$/i.test(String(mode)) ? undefined : ip),
      compare: 'if-set',
    },
    connected: { as: flag, api: 'IsConnected', compare: 'if-set' },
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

function ofPrimary(path: string): (raw: Attributes) => unknown {
  return ({ xml }) => {
    const primary = pick(xml, 'NetworkConnectionSection.PrimaryNetworkConnectionIndex');
    const connections = connectionsOf(xml);
    return pick(connections.find((one) => one.NetworkConnectionIndex === primary) ?? connections[0], path);
  };
}

const CPU = '3';
const MEMORY = '4';

/** Old servers have no `VmSpecSection`, only OVF items. */
function hardware(specPath: string, resourceType: string, element: string): (raw: Attributes) => unknown {
  return ({ xml }) => {
    const items = recordsAt(xml, 'ovf:VirtualHardwareSection.ovf:Item');
    const value = items.find((item) => item['rasd:ResourceType'] === resourceType)?.[element];
    return pick(xml, `VmSpecSection.${specPath}`) ?? pick(value, '#text') ?? value;
  };
}

function size(name: string, fromXml: (raw: Attributes) => unknown, inRecord: string): Field<number> {
  const api = (raw: Attributes): unknown => fromXml(raw) ?? pick(raw, `record.${inRecord}`);
  return { as: number, api, state: unlessZero(name), compare: 'if-set' };
}

export const vm = defineAssessedType({
  name: 'vm',
  noun: 'VM',
  fields: {
    name: { as: text, api: firstOf('xml.@name', 'record.@name'), severity: 'low' },
    description: { as: text, api: 'xml.Description', compare: 'if-set', severity: 'low' },
    cpus: size('cpus', hardware('NumCpus', CPU, 'rasd:VirtualQuantity'), '@numberOfCpus'),
    cpu_cores: size('cpu_cores', hardware('NumCoresPerSocket', CPU, 'vmw:CoresPerSocket'), '@numberOfCores'),
    memory: size('memory', hardware('MemoryResourceMb.Configured', MEMORY, 'rasd:VirtualQuantity'), '@memoryMB'),
    storage_profile: {
      as: text,
      api: firstOf('xml.StorageProfile.@name', 'record.@storageProfileName'),
      compare: 'if-set',
    },
    network_name: { as: networkName, api: ofPrimary('@network'), compare: 'if-set' },
    ip: {
      as: address,
      api: ofPrimary('IpAddress'),
      // It may be a word, such as "allocated".
      state: ({ ip }) => (isIP(String(ip)) ? ip : undefined),
      compare: 'if-set',
    },
    ip_allocation_mode: { as: upperCase, api: ofPrimary('IpAddressAllocationMode'), compare: 'never' },
    ...progressFields,
  },
  assess: (drift) => assessLeftover(drift),
});

const byVappAndName = indexOn(vm, ({ parent, name }) => [`${parent?.key}/${name}`]);

/** A VM's name is unique only within its vApp. */
function locateVm(attributes: Attributes, parent: ObjectRef, estate: Estate): string {
  const { id, href, name } = referenceIn(attributes);
  const linked = urnIn('vm', href);
  const path = `${parent.key}/${name}`;
  return urnIn('vm', id) ?? (linked && estate.get(vm, linked)?.key) ?? estate.find(byVappAndName, path)[0]?.key ?? path;
}

export function claimVm(attributes: Attributes, parent: ObjectRef, estate: Estate): Claim {
  const key = locateVm(attributes, parent, estate);
  const { name } = referenceIn(attributes);
  const { ip, network_name, ...form } = expectedForm(vm, attributes);
  const adapters = recordsAt(attributes, 'network');
  // Old providers leave `network` empty, and tell of the primary adapter alone.
  const listsAdapters =
    adapters.length > 0 || (Array.isArray(attributes.network) && urnIn('vm', attributes.id) && !network_name);
  if (listsAdapters) return { type: vm, key, name, parent, form, children: [claimAdapters(key, name, adapters)] };
  const isLeased = estate.get(vm, key)?.form.ip_allocation_mode === 'DHCP';
  return { type: vm, key, name, parent, form: { ...form, network_name, ip: isLeased ? undefined : ip } };
}

function claimAdapters(vmKey: string, vmName: string, adapters: readonly Attributes[]): ChildClaims {
  const claims = adapters.map((attributes, position) => ({
    ...adapterIdentity(vmKey, vmName, position),
    type: adapter,
    position,
    form: expectedForm(adapter, attributes),
  }));
  return { attribute: 'network', type: adapter, claims, ordered: false, owns: () => true };
}
