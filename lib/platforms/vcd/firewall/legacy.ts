import { translator } from '../../../difference/translator.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { parseAddressRange } from '../../../firewall/addresses.ts';
import type { Endpoints, Rule, Traffic } from '../../../firewall/model.ts';
import { type PortRange, parsePortRange } from '../../../firewall/ports.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';
import { type RuleForm, rule } from '../types/rule.ts';
import { gatewayParts, PROTOCOLS, ruleBasics, UNKNOWN } from './parts.ts';

const ICMP_TYPES = new Map([
  ['echo-reply', 0],
  ['destination-unreachable', 3],
  ['source-quench', 4],
  ['redirect', 5],
  ['echo-request', 8],
  ['router-advertisement', 9],
  ['router-solicitation', 10],
  ['time-exceeded', 11],
  ['parameter-problem', 12],
  ['timestamp-request', 13],
  ['timestamp-reply', 14],
  ['address-mask-request', 17],
  ['address-mask-reply', 18],
]);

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
  const { form, parent } = live;
  const internal = (): string[] => estate.get(legacyFirewall, parent?.key ?? '')?.form.internal_subnets ?? [];
  return {
    ...ruleBasics(live),
    action: form.policy === 'drop' ? 'deny' : 'allow',
    sources: endpoints(form.source_ip, internal),
    destinations: endpoints(form.destination_ip, internal),
    services: services(form),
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

function services(form: RuleForm): Rule['services'] {
  if (form.protocol === 'any') return 'any';
  const traffic = form.protocol.split('+').map((name): Traffic | undefined => {
    const protocol = PROTOCOLS.get(name);
    if (protocol === undefined) return undefined;
    if (name === 'icmp') return { protocol, icmpType: ICMP_TYPES.get(form.icmp_sub_type) };
    return { protocol, ports: ports(form.destination_port), sourcePorts: ports(form.source_port) };
  });
  return {
    traffic: traffic.filter((entry) => entry !== undefined),
    services: traffic.includes(undefined) ? [UNKNOWN] : [],
  };
}

/** `undefined` for every port. */
function ports(text: string): PortRange[] | undefined {
  const ranges = text.split(',').map(parsePortRange);
  return ranges.every((range) => range !== undefined) ? ranges : undefined;
}
