import { translator } from '../../../difference/translator.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import type { Link, Part } from '../../../firewall/model.ts';
import { isVdcGroup } from '../ids.ts';
import { adapter } from '../types/adapter.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';
import { network } from '../types/network.ts';
import { edgeFirewall } from '../types/nsxt-firewall.ts';
import { unmodelled, unreadNatKey } from '../types/unmodelled.ts';
import { vapp } from '../types/vapp.ts';
import { vm } from '../types/vm.ts';
import { firewallParts } from './parts.ts';

type Network = LiveObject<FormOf<typeof network>>;

/** A tenant cannot see the provider's gateway, so "outside" starts at the edge's uplink. */
export const edgeTranslator = translator(edgeFirewall, (live, estate): Part[] => {
  const { key: id, name, form } = live;
  const gateway: Part = { part: 'gateway', id, name, uplink: 'outside' };
  if (form.distributed_only) return [gateway];
  // One of its own addresses leads nowhere, unless a NAT rule or virtual service takes the packet further.
  const hasUnreadNat = estate.get(unmodelled, unreadNatKey(id)) !== undefined;
  const addresses = form.uplink_addresses;
  const own: Part = {
    part: 'network',
    id: `${id}/uplink`,
    name: `the addresses of ${name}`,
    link: hasUnreadNat ? { gateway: id } : 'nothing',
    addresses,
    remote: true,
  };
  return [gateway, ...firewallParts(live, { kind: 'gateway', enabled: true }), ...(addresses.length > 0 ? [own] : [])];
});

/**
 * An NSX-V edge's firewall is judged by itself, unless NSX-T edges are beside it. It then needs a place among them, or
 * its VMs could be behind any of those.
 */
function hasPaths(estate: Estate): boolean {
  return estate.all(edgeFirewall).length > 0;
}

export const legacyEdgeTranslator = translator(legacyFirewall, ({ key: id, name, form }, estate): Part[] => {
  if (!hasPaths(estate)) return [];
  // Its NAT rules are not followed, so its own addresses may lead anywhere behind it.
  const addresses = [...form.uplink_addresses, ...form.static_routes];
  return [
    { part: 'gateway', id, name, uplink: 'outside' },
    {
      part: 'network',
      id: `${id}/uplink`,
      name: `the addresses of ${name}`,
      link: { gateway: id },
      addresses,
      remote: true,
    },
  ];
});

const legacyEdgesByName = indexOn(legacyFirewall, ({ name }) => [name]);

/** The XML API gives only the edge's name, which another VDC may use too. */
export function edgeOf({ form }: Network, estate: Estate): LiveObject | undefined {
  if (form.edge_gateway_id)
    return estate.get(edgeFirewall, form.edge_gateway_id) ?? estate.get(legacyFirewall, form.edge_gateway_id);
  const named = form.fence_mode === 'natRouted' ? estate.find(legacyEdgesByName, form.edge_gateway) : [];
  return named.length === 1 ? named[0] : named.find((edge) => edge.form.vdc === form.vdc);
}

/** Nothing where its edge is unread, or is judged by itself. */
export function linkOf(live: Network, estate: Estate): Link | undefined {
  const { edge_gateway_id, fence_mode } = live.form;
  if (!edge_gateway_id && fence_mode !== 'natRouted') return fence_mode === 'isolated' ? 'nothing' : 'outside';
  const edge = edgeOf(live, estate);
  return edge && (edge.type === edgeFirewall.name || hasPaths(estate)) ? { gateway: edge.key } : undefined;
}

/** Whether its edge's firewall also sees what comes from the edge's other networks. */
function isFiltered(live: Network, estate: Estate): boolean {
  const type = live.form.interface_type;
  return edgeOf(live, estate)?.type === legacyFirewall.name ? type !== 'distributed' : type === 'non_distributed';
}

const networksBySubnet = indexOn(network, ({ form }) => form.subnets);
const adaptersByNetwork = indexOn(adapter, ({ form }) => [form.name]);

/** VDCs often reuse a subnet, and sometimes a network's name too. */
function vmsOn({ name, form }: Network, estate: Estate): string[] {
  const servesAnyVdc = !form.vdc || form.shared || isVdcGroup(form.owner_id);
  const vdcOf = (key: string): string | undefined => estate.get(vapp, estate.get(vm, key)?.parent?.key ?? '')?.form.vdc;
  return estate
    .find(adaptersByNetwork, name)
    .flatMap(({ parent }) => (parent && (servesAnyVdc || vdcOf(parent.key) === form.vdc) ? parent.key : []));
}

export const networkTranslator = translator(network, (live, estate) => {
  const { key: id, name, form } = live;
  const link = linkOf(live, estate);
  if (!link || form.subnets.length === 0) return [];
  const sharesSubnet = form.subnets.some((subnet) => estate.find(networksBySubnet, subnet).length > 1);
  // The provider's gateway may have a static route to a network that is not advertised.
  const isUnadvertised = typeof link === 'object' && form.advertisement_known && !form.route_advertisement_enabled;
  return {
    part: 'network',
    id,
    name,
    link,
    addresses: form.subnets,
    workloads: sharesSubnet ? vmsOn(live, estate) : undefined,
    advertised: isUnadvertised ? 'maybe' : undefined,
    filtered: isFiltered(live, estate) || undefined,
  };
});
