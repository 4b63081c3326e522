import { type Translator, translator } from '../../../difference/translator.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints, ServiceList, Unmodelled } from '../../../firewall/model.ts';
import { listSome } from '../../../text.ts';
import { distributedFirewall, edgeRouting, FIREWALL_KEY, natRule } from '../types/inventory.ts';
import { edgeFirewall, edgeLinks, virtualServer } from '../types/unmodelled.ts';
import { endpointsOf } from './sections.ts';
import { portRanges } from './services.ts';

type Reach = Pick<Unmodelled, 'sources' | 'destinations' | 'services'>;

function unmodelled(id: string, name: string, can: Unmodelled['can'], reach: Reach = {}): Unmodelled {
  return { part: 'unmodelled', id, name, firewall: FIREWALL_KEY, can, ...reach };
}

const among = (addresses: readonly string[]): Endpoints => ({ addresses });
const beyond = (addresses: readonly string[]): Endpoints => ({ addresses, negated: true });

function canDrop({ form }: LiveObject<FormOf<typeof edgeFirewall>>): boolean {
  const actions = [form.default_action, ...form.rules.flatMap(({ enabled, action }) => (enabled ? action : []))];
  return form.enabled && actions.some((action) => action !== 'accept');
}

/**
 * An island is one link of a services gateway, or all that is behind one distributed router. Routes that edges learn
 * are not read, so traffic that leaves an island, or starts on none, may meet any edge's firewall.
 */
const edgeFirewalls = translator(distributedFirewall, (_, estate) => {
  const unread = estate.all(edgeLinks).filter(({ form }) => form.unread.includes('firewall'));
  const filtering = [...estate.all(edgeFirewall).filter(canDrop), ...unread];
  if (filtering.length === 0) return [];
  const isFiltering = new Set(filtering.map(({ key }) => key));
  const anyOfThem = `the firewall of edge ${listSome(filtering.map(({ name }) => name).sort())}`;
  const islands = estate.all(edgeLinks).flatMap((owner) =>
    owner.form.links
      .filter(({ type }) => type !== 'uplink')
      .map(({ index, subnets }) => ({
        owner,
        subnets: subnets.filter(parseAddressRange),
        id: `${owner.key}/${index}`,
      })),
  );
  return [
    unmodelled('edge firewalls', anyOfThem, 'stop', { sources: beyond(islands.flatMap(({ subnets }) => subnets)) }),
    ...islands.flatMap(({ owner, subnets, id }) => {
      const out = { sources: among(subnets), destinations: beyond(subnets) };
      if (!isFiltering.has(owner.key)) return unmodelled(`${id}/out`, anyOfThem, 'stop', out);
      const name = `the firewall of edge ${owner.name}`;
      const back = { sources: out.destinations, destinations: out.sources };
      return [unmodelled(`${id}/out`, name, 'stop', out), unmodelled(`${id}/in`, name, 'stop', back)];
    }),
  ];
});

/** `undefined` for every port. */
function onPorts(ports: readonly string[]): ServiceList | undefined {
  const ranges = portRanges(ports);
  return ranges && { traffic: [6, 17].map((protocol) => ({ protocol, ports: ranges })) };
}

/**
 * The firewall judges a VM's traffic by the addresses that it has at the VM. So a DNAT rule leaves verdicts on the VM
 * as they are, and only one on the address that the packet is sent to proves nothing. An SNAT rule on an internal link
 * hides the true source from the VMs there.
 */
const natRules = translator(natRule, ({ key, id, form, parent }, estate) => {
  const owner = parent && estate.get(edgeLinks, parent.key);
  if (!form.enabled || !owner) return [];
  const name = `NAT rule ${id} of edge ${owner.name}`;
  const original = [form.original_address].filter((text) => text !== '0.0.0.0/0' && parseAddressRange(text));
  if (form.action === 'dnat') {
    const reach = { destinations: among(original), services: onPorts([form.original_port]) };
    return original.length > 0 ? unmodelled(key, name, 'decide', reach) : [];
  }
  const link = owner.form.links.find(({ index, type }) => index === form.vnic && type !== 'uplink');
  if (!link) return [];
  const routes = estate.get(edgeRouting, owner.key)?.form.static_routes ?? [];
  const behind = [...link.subnets, ...routes.flatMap(({ vnic, network }) => (vnic === form.vnic ? network : []))];
  const inside = behind.filter(parseAddressRange);
  const sources = original.length > 0 ? among(original) : beyond(inside);
  return unmodelled(key, name, 'decide', { sources, destinations: among(inside) });
});

/** Members see the edge's address in place of the client's, so a rule that denies the client does not keep it out. */
const virtualServers = translator(virtualServer, ({ key, name: own, form, parent }, estate) => {
  const name = `virtual server ${own} of edge ${parent && estate.at(parent)?.name}`;
  const ways = [...form.address.map((member) => ({ member, ports: form.ports })), ...form.members];
  return ways.map(({ member, ports }) =>
    unmodelled(`${key}/${member}/${ports}`, name, 'decide', {
      destinations: endpointsOf([member], [], false),
      services: onPorts(ports),
    }),
  );
});

const unreadServices = translator(edgeLinks, ({ key, name, form }) =>
  form.unread.includes('load balancer')
    ? unmodelled(`${key}/unread`, `the unread load balancer of edge ${name}`, 'decide')
    : [],
);

export const EDGE_TRANSLATORS: Translator[] = [edgeFirewalls, natRules, virtualServers, unreadServices];
