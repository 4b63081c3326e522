import { PRIVATE_RANGES } from '../../../config/schema.ts';
import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints, Firewall, Policy, Rule } from '../../../firewall/model.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';
import { type RuleForm, rule } from '../types/rule.ts';
import { firewallParts, ruleBasics, UNKNOWN } from './parts.ts';
import { servicesOf } from './services.ts';

const PRIVATE = PRIVATE_RANGES.flatMap((text) => parseAddressRange(text) ?? []);

function isPublic(text: string): boolean {
  const range = parseAddressRange(text);
  return (
    !!range &&
    !PRIVATE.some(({ family, first, last }) => family === range.family && first <= range.first && range.last <= last)
  );
}

/** Rules can name a gateway's public addresses, and traffic to those enters it just as traffic to private ones does. */
function gatewayParts(live: LiveObject, enabled: boolean, addresses: readonly string[]): [Firewall, Policy] {
  const own = addresses.filter(isPublic);
  return firewallParts(live, {
    kind: 'gateway',
    enabled,
    inside: own.length > 0 ? [...PRIVATE_RANGES, ...own] : undefined,
  });
}

export const legacyFirewallTranslator = translator(legacyFirewall, (firewall, estate) => {
  const {
    enabled,
    default_action: policy,
    log_default_action: logging,
    internal_subnets,
    uplink_addresses,
  } = firewall.form;
  const form = { ...rule.blank, section: 'default', policy, logging };
  const defaultAction = { ...firewall, id: `${firewall.key}/default`, name: 'default action', parent: firewall, form };
  return [
    ...gatewayParts(firewall, enabled, [...internal_subnets, ...uplink_addresses]),
    { ...legacyRule(defaultAction, estate), role: 'default' },
  ];
});

export function legacyRule(live: LiveObject<RuleForm>, estate: Estate): Rule {
  const { id, form, parent } = live;
  const internal = (): string[] => estate.get(legacyFirewall, parent?.key ?? '')?.form.internal_subnets ?? [];
  const ports = (text: string): string[] => text.split(',').filter((port) => port !== 'any');
  return {
    ...ruleBasics(live),
    action: form.policy === 'drop' ? 'deny' : 'allow',
    sources: endpoints(form.source_ip, internal),
    destinations: endpoints(form.destination_ip, internal),
    services: legacyServices(
      form.protocol,
      ports(form.destination_port),
      ports(form.source_port),
      ports(form.icmp_sub_type),
    ),
    number: Number(id) || undefined,
  };
}

function endpoints(text: string, internal: () => string[]): Endpoints {
  const items = text.split(',');
  if (items.includes('any')) return 'any';
  if (text === 'external') return { addresses: internal(), negated: true };
  const named = items.flatMap((item) => (item === 'internal' ? internal() : item));
  const addresses = named.filter(parseAddressRange);
  return addresses.length === named.length ? { addresses } : { addresses, groups: [UNKNOWN] };
}

export function legacyServices(
  protocols: string,
  port: string[],
  source_port: string[] = [],
  icmpTypes: string[] = [],
): Rule['services'] {
  if (protocols === 'any') return 'any';
  return servicesOf(
    protocols.split('+').map((protocol) => ({ protocol, port: protocol === 'icmp' ? icmpTypes : port, source_port })),
  );
}
