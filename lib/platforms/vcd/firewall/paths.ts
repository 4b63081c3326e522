import { translator } from '../../../difference/translator.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import type { Link, Part } from '../../../firewall/model.ts';
import { isVdcGroup } from '../ids.ts';
import { adapter } from '../types/adapter.ts';
import { network } from '../types/network.ts';
import { edgeFirewall } from '../types/nsxt-firewall.ts';
import { vapp } from '../types/vapp.ts';
import { vm } from '../types/vm.ts';
import { firewallParts } from './parts.ts';

type Network = LiveObject<FormOf<typeof network>>;

/** A tenant cannot see the provider's gateway, so "outside" starts at the edge's uplink. */
export const edgeTranslator = translator(edgeFirewall, (live): Part[] => {
  const { key: id, name, form } = live;
  const gateway: Part = { part: 'gateway', id, name, uplink: 'outside' };
  if (form.distributed_only) return [gateway];
  // What is sent to one of its own addresses meets its firewall, even where no NAT rule carries it further.
  const addresses = form.uplink_addresses;
  const own: Part = {
    part: 'network',
    id: `${id}/uplink`,
    name: `the addresses of ${name}`,
    link: { gateway: id },
    addresses,
    remote: true,
  };
  return [gateway, ...firewallParts(live, { kind: 'gateway', enabled: true }), ...(addresses.length > 0 ? [own] : [])];
});

/** Nothing for a network behind an NSX-V edge gateway, whose firewall is judged by itself. */
function linkOf({ form }: Network, estate: Estate): Link | undefined {
  if (estate.get(edgeFirewall, form.edge_gateway_id)) return { gateway: form.edge_gateway_id };
  if (form.fence_mode === 'natRouted' || form.edge_gateway_id) return undefined;
  return form.fence_mode === 'isolated' ? 'nothing' : 'outside';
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
    filtered: form.interface_type === 'non_distributed' || undefined,
  };
});
