import ipaddr from 'ipaddr.js';
import type { ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { address, addressSet, block, flag, lowerCase, number, setOf, text } from '../../../estate/codecs.ts';
import { indexOn } from '../../../estate/estate.ts';
import { type Attributes, expectedForm } from '../../../estate/object-type.ts';
import { prefixLengthOf } from '../../../firewall/netmask.ts';
import { pick, recordsAt, textAt } from '../../../json.ts';
import { inPlannedVdc, locatorOf, referenceIn } from '../locate.ts';
import { firstOf } from './fields.ts';
import { importPath } from './organization.ts';
import { assessLeftover, progressFields } from './progress.ts';

// A network is read from `json` (the JSON list) or `xml` (its own reply, whose first IP scope is `scope`), beside its query `record`.
const SUBNET = 'json.subnets.values.0';
const SECOND_SUBNET = 'json.subnets.values.1';
const SCOPE = 'scope';

/** By the JSON list's `networkType`, or a query record's `linkType`. */
const FENCE_MODES = new Map([
  ['NAT_ROUTED', 'natRouted'],
  ['ISOLATED', 'isolated'],
  ['DIRECT', 'bridged'],
  ['0', 'bridged'],
  ['1', 'natRouted'],
  ['2', 'isolated'],
]);

const pools = setOf(
  block({ start_address: address, end_address: address }, { start_address: 'startAddress', end_address: 'endAddress' }),
);

function staticPools(raw: Attributes): unknown {
  const ranges = recordsAt(raw, `${SCOPE}.IpRanges.IpRange`);
  return (
    pick(raw, `${SUBNET}.ipRanges.values`) ??
    ranges.map(({ StartAddress, EndAddress }) => ({ startAddress: StartAddress, endAddress: EndAddress }))
  );
}

/** For an IP scope of the XML API. */
export function subnetOfScope({ Gateway, Netmask, SubnetPrefixLength }: Attributes): string {
  return `${Gateway}/${SubnetPrefixLength ?? prefixLengthOf(Netmask)}`;
}

const gateway = firstOf(`${SUBNET}.gateway`, `${SCOPE}.Gateway`, 'record.@defaultGateway');

function prefixLength(raw: Attributes): unknown {
  const netmask = firstOf(`${SCOPE}.Netmask`, 'record.@netmask')(raw);
  return firstOf(`${SUBNET}.prefixLength`, `${SCOPE}.SubnetPrefixLength`)(raw) ?? prefixLengthOf(netmask);
}

function netmask(raw: Attributes): string | undefined {
  const length = Number(prefixLength(raw));
  return length <= 32 ? ipaddr.IPv4.subnetMaskFromPrefixLength(length).toString() : undefined;
}

export function subnetsOf(raw: Attributes): string[] {
  const listed = recordsAt(raw, 'json.subnets.values');
  const all = listed.length > 0 ? listed : [{ gateway: gateway(raw), prefixLength: prefixLength(raw) }];
  return all.filter((subnet) => subnet.gateway).map((subnet) => `${subnet.gateway}/${subnet.prefixLength}`);
}

function interfaceType(raw: Attributes): unknown {
  if (textAt(raw, 'xml.Configuration.SubInterface') === 'true') return 'subinterface';
  if (textAt(raw, 'xml.Configuration.DistributedInterface') === 'true') return 'distributed';
  return firstOf('json.connection.connectionTypeValue', 'json.connection.connectionType')(raw);
}

export const network = defineAssessedType({
  name: 'network',
  fields: {
    name: { as: text, api: firstOf('json.name', 'xml.@name', 'record.@name'), severity: 'low' },
    description: { as: text, api: firstOf('json.description', 'xml.Description'), severity: 'low' },
    gateway: { as: address, api: gateway },
    netmask: { as: address, api: netmask, compare: 'if-set', derived: true },
    prefix_length: { as: number, api: prefixLength, compare: 'if-set' },
    dns1: { as: address, api: firstOf(`${SUBNET}.dnsServer1`, `${SCOPE}.Dns1`) },
    dns2: { as: address, api: firstOf(`${SUBNET}.dnsServer2`, `${SCOPE}.Dns2`) },
    dns_suffix: { as: lowerCase, api: firstOf(`${SUBNET}.dnsSuffix`, `${SCOPE}.DnsSuffix`), compare: 'always' },
    static_ip_pool: { as: pools, api: staticPools, compare: 'always' },
    dhcp_pool: { as: pools, compare: 'always' },
    fence_mode: {
      as: text,
      api: (raw) =>
        pick(raw, 'xml.Configuration.FenceMode') ??
        FENCE_MODES.get(String(firstOf('json.networkType', 'record.@linkType')(raw))),
      compare: 'if-set',
    },
    shared: { as: flag, api: firstOf('json.shared', 'xml.IsShared', 'record.@isShared') },
    edge_gateway: {
      as: text,
      api: firstOf('json.connection.routerRef.name', 'xml.EdgeGateway.@name', 'record.@connectedTo'),
      compare: 'if-set',
      derived: true,
    },
    edge_gateway_id: { as: text, api: 'json.connection.routerRef.id', compare: 'if-set' },
    owner_id: { as: text, api: 'json.ownerRef.id', compare: 'if-set' },
    interface_type: { as: lowerCase, api: interfaceType, default: 'internal', compare: 'if-set' },
    route_advertisement_enabled: { as: flag, api: 'json.routeAdvertised' },
    guest_vlan_allowed: { as: flag, api: 'json.guestVlanTaggingAllowed' },
    dual_stack_enabled: { as: flag, api: 'json.enableDualSubnetNetwork', addedLater: true },
    secondary_gateway: { as: address, api: `${SECOND_SUBNET}.gateway`, addedLater: true },
    secondary_prefix_length: { as: number, api: `${SECOND_SUBNET}.prefixLength`, addedLater: true },
    secondary_static_ip_pool: { as: pools, api: `${SECOND_SUBNET}.ipRanges.values`, addedLater: true },
    /** Old servers do not say whether a network is advertised. */
    advertisement_known: { as: flag, api: (raw) => pick(raw, 'json.routeAdvertised') !== undefined, compare: 'never' },
    vdc: { as: text, api: firstOf('json.ownerRef.name', 'vdc'), compare: 'never' },
    subnets: { as: addressSet, api: subnetsOf, compare: 'never' },
    /** Its DHCP pools lie on an NSX-V edge gateway, and that was read. */
    dhcp_known: { as: flag, api: (raw) => raw.dhcp_pool !== undefined, compare: 'never' },
    ...progressFields,
  },
  assess: (drift) => assessLeftover(drift),
});

export const networksByName = indexOn(network, ({ name }) => [name]);

export const locateNetwork = locatorOf(network, 'network');

export const networkResource: ResourceType = {
  names: ['vcd_network_routed', 'vcd_network'],
  object: network,
  claim({ attributes }, { estate }) {
    const reference = referenceIn(attributes);
    const key = locateNetwork(reference, estate);
    const { dhcp_pool, ...form } = expectedForm(network, attributes);
    const comparesDhcp = 'edge_gateway' in attributes && estate.get(network, key)?.form.dhcp_known;
    return { type: network, key, name: reference.name, form: comparesDhcp ? { ...form, dhcp_pool } : form };
  },
  whereToFind: inPlannedVdc(network),
  importId: ({ name, form }, estate) =>
    form.fence_mode === 'natRouted' ? importPath(estate, String(form.vdc), name) : undefined,
};

export const networkV2Resource: ResourceType = {
  ...networkResource,
  names: ['vcd_network_routed_v2'],
  importId: ({ name, form }, estate) =>
    form.edge_gateway_id && !form.dhcp_known ? importPath(estate, String(form.vdc), name) : undefined,
};
