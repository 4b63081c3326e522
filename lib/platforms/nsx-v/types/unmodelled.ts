import { addressSet, block, flag, listOf, lowerCase, portSet, setOf, text, textSet } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { asList, pick, recordsAt, textAt } from '../../../json.ts';
import { RULE_FIELDS } from './firewall-rule.ts';

// What bears on traffic beside the distributed firewall. It is read only to tell which verdicts it could change.

/** One of an edge's interfaces, and what lies beyond it. */
const link = block({ index: text, type: lowerCase, subnets: addressSet });

function edgeRules(raw: Attributes): Attributes[] {
  const ends = (end: unknown): unknown[] => [
    ...(textAt(end, 'exclude') === 'true' ? ['not'] : []),
    ...['ipAddress', 'groupingObjectId', 'vnicGroupId'].flatMap((name) => asList(pick(end, name))),
  ];
  return recordsAt(raw, 'firewallRules.firewallRule').map((rule) => ({
    ...rule,
    enabled: rule.enabled ?? true,
    sources: ends(rule.source),
    destinations: ends(rule.destination),
    services: [
      ...asList(pick(rule, 'application.applicationId')),
      ...recordsAt(rule, 'application.service').map(({ protocol, port = 'any' }) => `${protocol}/${port}`),
    ],
  }));
}

/** The firewall of a services gateway. Its key is the edge's id. */
export const edgeFirewall = defineObjectType({
  name: 'edge-firewall',
  inventory: true,
  fields: {
    enabled: { as: flag, default: true },
    default_action: { as: lowerCase, api: 'defaultPolicy.action', default: 'deny' },
    rules: {
      as: listOf(
        block({
          name: text,
          action: lowerCase,
          enabled: flag,
          sources: textSet,
          destinations: textSet,
          services: textSet,
        }),
      ),
      api: edgeRules,
    },
  },
});

/** Where an edge stands. Its key is the edge's id. A distributed router's internal interfaces count as one link. */
export const edgeLinks = defineObjectType({
  name: 'edge-links',
  internal: true,
  inventory: true,
  fields: {
    links: { as: listOf(link), compare: 'never' },
    /** Which of its services could not be read. */
    unread: { as: textSet, compare: 'never' },
  },
});

export const virtualServer = defineObjectType({
  name: 'virtual-server',
  inventory: true,
  fields: {
    address: { as: addressSet, api: 'ipAddress' },
    ports: { as: portSet, api: 'port' },
    /** Of every pool that it may choose, but for those that see the client's own address. */
    members: { as: setOf(block({ member: text, ports: portSet })) },
  },
});

/** Sends traffic to a partner's service, which may drop it. */
export const redirectRule = defineObjectType({
  name: 'redirect-rule',
  inventory: true,
  fields: { ...RULE_FIELDS, action: { as: lowerCase } },
});
