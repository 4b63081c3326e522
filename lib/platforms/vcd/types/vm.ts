import { isIP } from 'node:net';
import { withoutFields } from '../../../contract/claims.ts';
import type { ChildClaims, Claim, ClaimContext } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { address, number, text, upperCase } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject, ObjectRef } from '../../../estate/form.ts';
import { type Attributes, expectedForm, type Field } from '../../../estate/object-type.ts';
import { isUnset, pick, recordsAt } from '../../../json.ts';
import { urnIn } from '../ids.ts';
import { referenceIn } from '../locate.ts';
import { adapter, adapterIdentity, connectionsOf, networkName } from './adapter.ts';
import { firstOf, unlessZero } from './fields.ts';
import { assessLeftover, progressFields } from './progress.ts';
import { expectedTags, NOT_ALWAYS_REPORTED, vmSettings } from './vm-settings.ts';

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
    description: {
      as: text,
      api: 'xml.Description',
      // Providers that made the name the id never read it back, so there an empty one says nothing.
      state: ({ id, description }) => (urnIn('vm', id) ? (description ?? undefined) : description || undefined),
      severity: 'low',
    },
    cpus: size('cpus', hardware('NumCpus', CPU, 'rasd:VirtualQuantity'), '@numberOfCpus'),
    cpu_cores: size('cpu_cores', hardware('NumCoresPerSocket', CPU, 'vmw:CoresPerSocket'), '@numberOfCores'),
    memory: size('memory', hardware('MemoryResourceMb.Configured', MEMORY, 'rasd:VirtualQuantity'), '@memoryMB'),
    storage_profile: {
      as: text,
      api: firstOf('xml.StorageProfile.@name', 'record.@storageProfileName'),
      compare: 'if-set',
    },
    network_name: { as: networkName, api: ofPrimary('@network'), compare: 'if-set', derived: true },
    ip: {
      as: address,
      api: ofPrimary('IpAddress'),
      // It may be a word, such as "allocated".
      state: ({ ip }) => (isIP(String(ip)) ? ip : undefined),
      compare: 'if-set',
      derived: true,
    },
    ip_allocation_mode: { as: upperCase, api: ofPrimary('IpAddressAllocationMode'), compare: 'never' },
    ...vmSettings,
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

export function claimVm(attributes: Attributes, parent: ObjectRef, context: ClaimContext): Claim {
  const { estate } = context;
  const key = locateVm(attributes, parent, estate);
  const live = estate.get(vm, key);
  const { name } = referenceIn(attributes);
  const { ip, network_name, security_tags, ...form } = expectedForm(vm, attributes);
  const tags = security_tags && live?.form.tags_known !== false && { security_tags: expectedTags(attributes, context) };
  const own = { type: vm, key, name, parent, form: { ...form, ...tags } };
  const claim = withoutUnreported(own, live, NOT_ALWAYS_REPORTED);
  const adapters = recordsAt(attributes, 'network');
  // Old providers leave `network` empty, and tell of the primary adapter alone.
  const listsAdapters =
    adapters.length > 0 || (Array.isArray(attributes.network) && urnIn('vm', attributes.id) && !network_name);
  if (listsAdapters) return { ...claim, children: [claimAdapters(claim, adapters, estate)] };
  const isLeased = live?.form.ip_allocation_mode === 'DHCP';
  return { ...claim, form: { ...claim.form, network_name, ip: isLeased ? undefined : ip } };
}

function claimAdapters({ key, name }: Claim, adapters: readonly Attributes[], estate: Estate): ChildClaims {
  const claims = adapters.map((attributes, position) => {
    const identity = adapterIdentity(key, name, position);
    const claim = { ...identity, type: adapter, position, form: expectedForm(adapter, attributes) };
    const optional = ['mac', 'adapter_type', 'secondary_ip_allocation_mode', 'secondary_ip'];
    return withoutUnreported(claim, estate.get(adapter, identity.key), optional);
  });
  return { attribute: 'network', type: adapter, claims, ordered: false, owns: () => true };
}

function withoutUnreported(claim: Claim, live: LiveObject | undefined, fields: readonly string[]): Claim {
  return withoutFields(claim, ...fields.filter((name) => live && isUnset(live.form[name])));
}
