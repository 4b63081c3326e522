import type * as z from 'zod';
import type { Assessment, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import {
  addressSet,
  block,
  type Codec,
  flag,
  lowerCase,
  portSet,
  setOf,
  text,
  textSet,
  upperCase,
} from '../../../estate/codecs.ts';
import type { Attributes, Field, FieldTable, FormOf } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt } from '../../../json.ts';
import { firstOf, oneOf, portsOrAny } from './fields.ts';

export const LEGACY_FIREWALL = 'legacy-edge-firewall';
/** Switching a distributed firewall on adds a rule of this name. */
const DEFAULT_RULE_PREFIX = 'Default_VdcGroup_';

/** A list as the provider writes it: one string, where `any` is the default. */
function joined(list: Codec<string[]>): Codec<string> {
  return lowerCase.pipe(list as z.ZodType<string[], string>).transform((items) => items.join(',') || 'any');
}

const KNOWN_CRITERIA = /^(?:source|destination)(?:FirewallGroups|GroupsExcluded|FirewallIpAddresses)$/;

/** Newer APIs add ways to match. Where one is in use, an empty list of groups no longer means "any". */
function otherCriteria(raw: Attributes): string[] {
  const isKnown = (key: string): boolean =>
    key === 'rawPortProtocols' ? typedInPorts(raw).length === asList(raw[key]).length : KNOWN_CRITERIA.test(key);
  return Object.keys(raw).filter(
    (key) => /^(?:source|destination|rawPort)/.test(key) && !isKnown(key) && asList(raw[key] || null).length > 0,
  );
}

function typedInPorts(raw: Attributes): Attributes[] {
  return recordsAt(raw, 'rawPortProtocols.*.layer4Item');
}

const portEntry = block(
  { protocol: upperCase, port: portsOrAny, source_port: portsOrAny },
  { port: 'destinationPorts', source_port: 'sourcePorts' },
);

const naming = (type: string): Pick<Field, 'refersTo' | 'refersLater'> => ({ refersTo: [type], refersLater: true });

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
  source_ids: { as: textSet, api: 'sourceFirewallGroups.*.id', compare: 'always', ...naming('firewall-group') },
  destination_ids: {
    as: textSet,
    api: 'destinationFirewallGroups.*.id',
    compare: 'always',
    ...naming('firewall-group'),
  },
  app_port_profile_ids: {
    as: textSet,
    api: 'applicationPortProfiles.*.id',
    compare: 'always',
    ...naming('app-port-profile'),
  },
  network_context_profile_ids: { as: textSet, api: 'networkContextProfiles.*.id', compare: 'always' },
  source_groups_excluded: { as: flag, api: 'sourceGroupsExcluded', compare: 'always' },
  destination_groups_excluded: { as: flag, api: 'destinationGroupsExcluded', compare: 'always' },
  source_addresses: { as: addressSet, api: 'sourceFirewallIpAddresses', compare: 'always' },
  destination_addresses: { as: addressSet, api: 'destinationFirewallIpAddresses', compare: 'always' },
  ports: { as: setOf(portEntry), api: typedInPorts, compare: 'always' },
  applied_to: { as: text, api: firstOf('appliedTo.name', 'appliedTo.id'), compare: 'always' },
  other_criteria: { as: textSet, api: otherCriteria, compare: 'always' },
  /** The server lets people type addresses and ports into a rule, and its reply does not show them. */
  ends_hidden: { as: flag, compare: 'never' },
  logging_id: { as: text, api: 'loggingId', compare: 'never' },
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

/** Whether a rule of an NSX-T firewall names no source, destination or service. */
export function matchesAll(form: RuleForm): boolean {
  const sources = [form.source_ids, form.source_addresses];
  const destinations = [form.destination_ids, form.destination_addresses];
  const services = [form.app_port_profile_ids, form.ports];
  return [...sources, ...destinations, ...services, form.other_criteria].every(({ length }) => length === 0);
}

/** The name alone is not enough: anyone can give it to a rule that lets something in. */
export function isDefaultRule(form: RuleForm): boolean {
  return form.section === 'default' || (form.name.startsWith(DEFAULT_RULE_PREFIX) && matchesAll(form));
}
