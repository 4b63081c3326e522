import { groupBy } from '../../../collections.ts';
import type { Claim, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { addressSet, flag, text } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { LiveObject } from '../../../estate/form.ts';
import { type Attributes, expectedForm } from '../../../estate/object-type.ts';
import { canonical, recordsAt, textAt } from '../../../json.ts';
import { locatorOf } from '../locate.ts';
import { oneOf } from './fields.ts';
import { LEGACY_FIREWALL, type RuleForm, rule, ruleKey } from './rule.ts';

/** The firewall of an NSX-V edge gateway. Every such gateway has one, and resources only append rules to it. */
export const legacyFirewall = defineAssessedType({
  name: LEGACY_FIREWALL,
  noun: 'edge firewall',
  inventory: true,
  fields: {
    default_action: { as: oneOf(['allow', 'drop'], 'drop'), api: 'DefaultAction' },
    // Applying always switches it on.
    enabled: { as: flag, api: 'IsEnabled', state: () => true },
    log_default_action: { as: flag, api: 'LogDefaultAction', compare: 'never' },
    internal_subnets: { as: addressSet, compare: 'never' },
    uplink_addresses: { as: addressSet, compare: 'never' },
    static_routes: { as: addressSet, compare: 'never' },
    vdc: { as: text, compare: 'never' },
  },
  assess: ({ kind, changes }) =>
    kind === 'missing' ? { severity: 'critical' } : { replace: changes.some(({ field }) => field === 'enabled') },
});

const locate = locatorOf(legacyFirewall, 'gateway');

export function edgeNameIn(attributes: Attributes): string {
  return textAt(attributes, 'edge_gateway') || textAt(attributes, 'id');
}

export function locateLegacyEdge(attributes: Attributes, estate: Estate): string {
  return locate({ id: attributes.id, name: edgeNameIn(attributes), vdc: textAt(attributes, 'vdc') }, estate);
}

export function legacyRuleName(description: string, id: string): string {
  return description || id;
}

/** A `rule` block, and the live rule that it made. */
export interface RulePair {
  id: string;
  /** `protocol` as the configuration spells it. */
  written: string;
  form: Partial<RuleForm>;
  live?: LiveObject<RuleForm>;
}

const SENT_AS_WRITTEN = ['tcp', 'udp', 'icmp'];
const CONTENT = ['description', 'policy', 'source_ip', 'source_port', 'destination_ip', 'destination_port'] as const;

function contentOf(form: Partial<RuleForm>): string {
  return canonical(CONTENT.map((field) => form[field] ?? rule.blank[field]));
}

/** By content first: a rule with a port range never gets its id, and an edge may number its rules anew. */
export function pairRules(attributes: Attributes, liveRules: readonly LiveObject<RuleForm>[]): RulePair[] {
  const pairs = recordsAt(attributes, 'rule').map((block): RulePair => {
    const written = textAt(block, 'protocol');
    const protocol = SENT_AS_WRITTEN.includes(written) ? written : 'any';
    return { id: textAt(block, 'id'), written, form: { ...expectedForm(rule, block), protocol } };
  });
  const byContent = groupBy(liveRules, ({ form }) => contentOf(form));
  const byId = groupBy(liveRules, ({ id }) => id);
  const free = new Set(liveRules);
  const pairUp = (candidates: (pair: RulePair) => LiveObject<RuleForm>[] | undefined): void => {
    for (const pair of pairs) {
      pair.live ??= candidates(pair)?.find((live) => free.has(live));
      if (pair.live) free.delete(pair.live);
    }
  };
  const lookalikes = (pair: RulePair): LiveObject<RuleForm>[] => byContent.get(contentOf(pair.form)) ?? [];
  const twins = (pair: RulePair): LiveObject<RuleForm>[] =>
    lookalikes(pair).filter(({ form }) => [pair.form.protocol, pair.written.toLowerCase()].includes(form.protocol));

  pairUp((pair) => twins(pair).filter(({ id }) => id === pair.id));
  pairUp(twins);
  const isRenumbered = pairs.some(({ id, live }) => id && live && live.id !== id);
  if (!isRenumbered) pairUp(({ id }) => byId.get(id));
  pairUp(lookalikes);
  return pairs;
}

function claimRule({ id, written, form, live }: RulePair, index: number, firewallKey: string): Claim {
  // A deleted rule's id may since have gone to another.
  const ownId = live?.id ?? `rule[${index}]`;
  const isAsMeant = live?.form.protocol === written.toLowerCase();
  return {
    type: rule,
    key: ruleKey(firewallKey, ownId),
    id: ownId,
    name: legacyRuleName(form.description ?? '', id || ownId),
    form: isAsMeant ? { ...form, protocol: live.form.protocol } : form,
  };
}

export const legacyFirewallResource: ResourceType = {
  names: ['vcd_firewall_rules'],
  object: legacyFirewall,
  claim({ attributes }, { estate }) {
    const key = locateLegacyEdge(attributes, estate);
    const pairs = pairRules(attributes, estate.children(rule, { type: LEGACY_FIREWALL, key }));
    const claims = pairs.map((pair, index) => claimRule(pair, index, key));
    return {
      type: legacyFirewall,
      key,
      name: edgeNameIn(attributes),
      form: expectedForm(legacyFirewall, attributes),
      children: [{ attribute: 'rule', type: rule, claims, ordered: true, owns: () => false }],
    };
  },
};
