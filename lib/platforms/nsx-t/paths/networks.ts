import { unique } from '../../../collections.ts';
import { translator } from '../../../difference/translator.ts';
import { toSet } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { isWithin } from '../../../firewall/addresses.ts';
import type { Gateway, Link, Network } from '../../../firewall/model.ts';
import { subnetsOf, vmsByAttachment } from '../firewall/ports.ts';
import { tier0Gateway, tier1Gateway } from '../types/gateway.ts';
import { tier0Interface, tier1Interface } from '../types/gateway-interface.ts';
import { segment } from '../types/segment.ts';
import { segmentPort } from '../types/segment-port.ts';
import { advertised, routesOf } from './advertisement.ts';

type Segment = LiveObject<FormOf<typeof segment>>;

const segmentsByGateway = indexOn(segment, ({ form }) => [form.connectivity_path]);
const tier0InterfacesBySegment = indexOn(tier0Interface, ({ form }) => [form.segment_path]);
const tier1InterfacesBySegment = indexOn(tier1Interface, ({ form }) => [form.segment_path]);

/** Where a segment leads by its own settings. A VLAN's router, like that of a bridged segment, is not NSX's. */
function ownLinkOf({ form }: Segment): Link {
  if (form.connectivity_path && form.connectivity !== 'OFF') return { gateway: form.connectivity_path };
  return (form.vlan_ids.length > 0 && !form.connectivity_path) || isStretched(form) ? 'outside' : 'nothing';
}

function isStretched({ bridge_config, l2_extension }: Segment['form']): boolean {
  return bridge_config.length > 0 || l2_extension.l2vpn_paths.length > 0;
}

function segmentParts(live: Segment, estate: Estate): Network[] {
  const { key: id, name, form } = live;
  const attachments = new Set(estate.children(segmentPort, live).flatMap(({ form }) => form.attachment || []));
  const vms = unique([...attachments].flatMap((attachment) => estate.find(vmsByAttachment, attachment)));
  const interfaces = [...estate.find(tier0InterfacesBySegment, id), ...estate.find(tier1InterfacesBySegment, id)];
  const subnets = [...subnetsOf(live), ...interfaces.flatMap(({ form }) => form.subnets)];
  const inUse = vms.flatMap((vm) =>
    vm.form.interfaces.flatMap(({ attachment, addresses }) => (attachments.has(attachment) ? addresses : [])),
  );
  const network = { part: 'network', id, name, workloads: toSet(vms.map(({ key }) => key)) } as const;
  const behind = (gateway: string): Network => ({
    ...network,
    link: { gateway },
    addresses: toSet(subnets),
    ...advertised(gateway, 'TIER1_CONNECTED', subnets, estate),
  });
  const apart = (link: Link): Network => ({ ...network, link, addresses: toSet([...subnets, ...inUse]) });

  const link = ownLinkOf(live);
  if (typeof link !== 'string')
    return [behind(link.gateway), ...(isStretched(form) ? [{ ...apart('outside'), id: `${id}#bridge` }] : [])];
  if (interfaces.some(({ form }) => 'type' in form && form.type === 'EXTERNAL')) return [apart('outside')];
  // A tier-1 with no tier-0 hangs from the segment, not the segment from it.
  const served = interfaces.find(
    ({ parent }) => parent && estate.get(tier1Gateway, parent.key)?.form.tier0_path !== '',
  );
  return [served?.parent ? { ...behind(served.parent.key), filtered: true } : apart(link)];
}

/** The networks that a gateway reaches through a router on one of its own. */
function remoteNetworks(gateway: LiveObject, estate: Estate): Network[] {
  const routes = routesOf(gateway, estate);
  if (routes.length === 0) return [];
  const subnets = [
    ...estate.find(segmentsByGateway, gateway.key).flatMap(subnetsOf),
    ...estate.children(tier0Interface, gateway).flatMap(({ form }) => (form.type === 'SERVICE' ? form.subnets : [])),
    ...estate.children(tier1Interface, gateway).flatMap(({ form }) => (gateway.form.tier0_path ? form.subnets : [])),
  ];
  return routes
    .filter(({ form }) => form.next_hop.some((hop) => isWithin(hop.ip_address, subnets)))
    .map(({ key: id, name, form }) => ({
      ...({
        part: 'network',
        id,
        name,
        link: { gateway: gateway.key },
        addresses: [form.network],
        remote: true,
      } as const),
      ...advertised(gateway.key, 'TIER1_STATIC_ROUTES', [form.network], estate),
    }));
}

/** Without a tier-0, a tier-1 is reached through its service interface, as a one-armed load balancer is. */
function uplinkOf(tier1: LiveObject<FormOf<typeof tier1Gateway>>, estate: Estate): Link {
  if (tier1.form.tier0_path) return { gateway: tier1.form.tier0_path };
  const [first] = estate.children(tier1Interface, tier1);
  const on = first && estate.get(segment, first.form.segment_path);
  return on ? ownLinkOf(on) : first ? 'outside' : 'nothing';
}

function gatewayParts(live: LiveObject, uplink: Link, estate: Estate): (Gateway | Network)[] {
  return [{ part: 'gateway', id: live.key, name: live.name, uplink }, ...remoteNetworks(live, estate)];
}

export const networkTranslators = [
  translator(tier0Gateway, (live, estate) =>
    gatewayParts(live, live.form.connectivity === 'OFF' ? 'nothing' : 'outside', estate),
  ),
  translator(tier1Gateway, (live, estate) => gatewayParts(live, uplinkOf(live, estate), estate)),
  translator(segment, segmentParts),
];
