import { translator } from '../../../difference/translator.ts';
import { toSet } from '../../../estate/codecs.ts';
import { type Estate, indexOn } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { isWithin, parseAddressRange } from '../../../firewall/addresses.ts';
import type { Firewall } from '../../../firewall/model.ts';
import { recordsAt } from '../../../json.ts';
import { idOf, parentOf } from '../paths.ts';
import { tier0Gateway, tier1Gateway } from '../types/gateway.ts';
import { natRule } from '../types/nat-rule.ts';
import { segment } from '../types/segment.ts';
import { staticRoute } from '../types/static-route.ts';
import { subnetsOf } from './membership.ts';

const segmentsByGateway = indexOn(segment, ({ form }) => [form.connectivity_path]);
const tier1sByTier0 = indexOn(tier1Gateway, ({ form }) => [form.tier0_path]);

/** A gateway's segments, what it routes through them, and the outside addresses that it translates to them. */
function behind(gateway: LiveObject, estate: Estate): string[] {
  const subnets = estate.find(segmentsByGateway, gateway.key).flatMap(subnetsOf);
  const routed = estate
    .children(staticRoute, gateway)
    .filter(
      ({ form }) => !form.network.endsWith('/0') && form.next_hop.some((hop) => isWithin(hop.ip_address, subnets)),
    )
    .map(({ form }) => form.network);
  const published = estate
    .children(natRule, gateway)
    .flatMap(({ form }) => (form.action === 'DNAT' && form.enabled ? form.destination_networks : []));
  const linked = gateway.type === tier0Gateway.name ? estate.find(tier1sByTier0, gateway.key) : [];
  return [...subnets, ...routed, ...published, ...linked.flatMap((tier1) => behind(tier1, estate))].filter(
    parseAddressRange,
  );
}

/**
 * A tier-1 gateway without an edge cluster hosts no firewall, though it still has a default rule and says that its
 * firewall is on. NSX takes NAT rules only on one that has a cluster, so they settle it where no locale service shows.
 */
export function hostsFirewall(gateway: LiveObject, estate: Estate): boolean {
  if (gateway.type !== tier1Gateway.name || gateway.form.edge_cluster_path) return true;
  const locales = recordsAt(gateway.form, 'locale_service');
  return locales.length > 0
    ? locales.some((each) => each.edge_cluster_path)
    : estate.children(natRule, gateway).length > 0;
}

function firewallOf(gateway: LiveObject, estate: Estate): Firewall | [] {
  if (!hostsFirewall(gateway, estate)) return [];
  const { key: id, name, form } = gateway;
  const inside = toSet(behind(gateway, estate));
  return {
    part: 'firewall',
    kind: 'gateway',
    id,
    name,
    enabled: form.enable_firewall === true,
    ...(inside.length > 0 && { inside }),
  };
}

export const gatewayTranslators = [translator(tier0Gateway, firewallOf), translator(tier1Gateway, firewallOf)];

/** The gateways that a rule's scope names. Each has a condition if the rule may cover only part of its traffic. */
export function gatewaysIn(scope: readonly string[], estate: Estate): Map<string, string | undefined> {
  const whole = new Map<string, undefined>();
  const partly = new Map<string, string>();
  const all = (): string[] => [...estate.all(tier0Gateway), ...estate.all(tier1Gateway)].map(({ key }) => key);
  for (const path of scope) {
    const holder = parentOf(path)?.key;
    if (path === 'ANY') for (const gateway of all()) whole.set(gateway, undefined);
    else if (/\/tier-[01]s\/[^/]+$/.test(path)) whole.set(path, undefined);
    else for (const gateway of holder ? [holder] : all()) partly.set(gateway, `interface ${idOf(path)}`);
  }
  return new Map([...partly, ...whole]);
}
