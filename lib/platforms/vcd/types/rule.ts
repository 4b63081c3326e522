import type * as z from 'zod';
import type { Assessment, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { addressSet, type Codec, flag, lowerCase, portSet, scalar, text, textSet } from '../../../estate/codecs.ts';
import type { Attributes, FieldTable, FormOf } from '../../../estate/object-type.ts';
import { asList, pick } from '../../../json.ts';
import { firstOf } from './fields.ts';

export const LEGACY_FIREWALL = 'legacy-edge-firewall';
/** Switching a distributed firewall on adds a rule of this name. */
export const DEFAULT_RULE_PREFIX = 'Default_VdcGroup_';

/** One of `words`, in any letter case. Any other is refused, since its effect on traffic is unknown. */
export function oneOf(words: readonly string[], unset = ''): Codec<string> {
  return scalar(words.join(' or '), unset, (input) =>
    words.find((word) => word.toLowerCase() === input.trim().toLowerCase()),
  );
}

/** A list as the provider writes it: one string, where `any` is the default. */
function joined(list: Codec<string[]>): Codec<string> {
  return lowerCase.pipe(list as z.ZodType<string[], string>).transform((items) => items.join(',') || 'any');
}

const KNOWN_CRITERIA = /^(?:source|destination)(?:FirewallGroups|GroupsExcluded|FirewallIpAddresses)$/;

/** Newer APIs add ways to match. Where one is in use, an empty list of groups no longer means "any". */
function otherCriteria(raw: Attributes): string[] {
  return Object.keys(raw).filter(
    (key) =>
      /^(?:source|destination|rawPort)/.test(key) && !KNOWN_CRITERIA.test(key) && asList(raw[key] || null).length > 0,
  );
}

const nsxtFields = {
  name: { as: text, severity: 'low' },
  comment: { as: text, api: 'comments', severity: 'low' },
  action: { as: oneOf(['ALLOW', 'DROP', 'REJECT']) },
  direction: {
    as: oneOf(['IN', 'OUT', 'IN_OUT'], 'IN_OUT'),
    api: firstOf('direction', 'Direction'),
    compare: 'always',
  },
  ip_protocol: { as: oneOf(['IPV4', 'IPV6', 'IPV4_IPV6'], 'IPV4_IPV6'), api: 'ipProtocol' },
  source_ids: { as: textSet, api: 'sourceFirewallGroups.*.id', compare: 'always' },
  destination_ids: { as: textSet, api: 'destinationFirewallGroups.*.id', compare: 'always' },
  app_port_profile_ids: { as: textSet, api: 'applicationPortProfiles.*.id', compare: 'always' },
  network_context_profile_ids: { as: textSet, api: 'networkContextProfiles.*.id', compare: 'always' },
  source_groups_excluded: { as: flag, api: 'sourceGroupsExcluded', compare: 'always' },
  destination_groups_excluded: { as: flag, api: 'destinationGroupsExcluded', compare: 'always' },
  source_addresses: { as: addressSet, api: 'sourceFirewallIpAddresses', compare: 'always' },
  destination_addresses: { as: addressSet, api: 'destinationFirewallIpAddresses', compare: 'always' },
  other_criteria: { as: textSet, api: otherCriteria, compare: 'always' },
  section: { as: oneOf(['system', 'user', 'default'], 'user'), compare: 'never' },
} satisfies FieldTable;

function protocolsOf(raw: Attributes): string {
  const isOn = (name: string): boolean => pick(raw, `Protocols.${name}`) === 'true';
  const named = ['Tcp', 'Udp', 'Icmp'].filter(isOn);
  return isOn('Any') ? 'any' : [...named, ...asList(pick(raw, 'Protocols.Other'))].join('+');
}

/** `Port` is -1 for a range, so it counts only where the reply has no range at all. */
function portsOf(range: string, single: string): (raw: Attributes) => unknown {
  return (raw) => raw[range] || (raw[single] === '-1' ? undefined : raw[single]);
}

/** A rule may name a VM's adapter where the provider can only give an address. */
function endOf(side: 'Source' | 'Destination'): (raw: Attributes) => unknown {
  return (raw) => (raw[`${side}Vm`] ? `vm ${pick(raw, `${side}Vm.VAppScopedVmId`)}` : raw[`${side}Ip`]);
}

const legacyFields = {
  policy: { as: oneOf(['allow', 'drop']), api: 'Policy' },
  protocol: { as: lowerCase, api: protocolsOf, default: 'any' },
  source_ip: { as: joined(addressSet), api: endOf('Source') },
  source_port: { as: joined(portSet), api: portsOf('SourcePortRange', 'SourcePort') },
  destination_ip: { as: joined(addressSet), api: endOf('Destination') },
  destination_port: { as: joined(portSet), api: portsOf('DestinationPortRange', 'Port') },
  icmp_sub_type: { as: lowerCase, api: 'IcmpSubType', default: 'any', compare: 'always' },
  match_on_translate: { as: flag, api: 'MatchOnTranslate', compare: 'always' },
} satisfies FieldTable;

/** A rule of any of the three firewalls. Its parent says which of the fields apply. */
export const rule = defineAssessedType({
  name: 'firewall-rule',
  noun: 'rule',
  fields: {
    description: { as: text, api: firstOf('description', 'Description'), severity: 'low' },
    enabled: { as: flag, api: firstOf('enabled', 'active', 'IsEnabled'), default: true, compare: 'always' },
    logging: { as: flag, api: firstOf('logging', 'EnableLogging'), compare: 'always' },
    ...nsxtFields,
    ...legacyFields,
  },
  // The provider never reads an NSX-V edge's rules back.
  assess: ({ kind, live, expected }: Drift): Assessment | undefined =>
    kind === 'changed' && (live ?? expected)?.parent?.type === LEGACY_FIREWALL ? { replace: true } : undefined,
});

export type RuleForm = FormOf<typeof rule>;

export function ruleKey(firewallKey: string, id: string): string {
  return `${firewallKey}/${id}`;
}
