import type { Assessment, AssessmentContext, ChildClaims, Claim, Drift, ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, scalar, text } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import type { Attributes, FormOf } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { changedAmong, unseenByPlan } from './blind-spots.ts';
import { anyOrSet, claimAt, firstOf, importPathOf, labels, pathResource } from './common.ts';
import { onlyRenumbered, orderAmong } from './sequence.ts';
import { entryBlocks, serviceEntries } from './service-entries.ts';

function oneOf<Word extends string>(...words: [Word, ...Word[]]): ReturnType<typeof scalar<Word>> {
  return scalar(words.join(' or '), words[0], (input) => words.find((word) => word === input.toUpperCase()));
}

/** What a rule matches, apart from its scope. A `default_rule` block has none of these: such a rule matches everything. */
export const MATCH_FIELDS = [
  'disabled',
  'direction',
  'ip_version',
  'source_groups',
  'sources_excluded',
  'destination_groups',
  'destinations_excluded',
  'services',
  'profiles',
] as const;

/** A rule of the distributed firewall or of a gateway's. */
export const firewallRule = defineAssessedType({
  name: 'firewall-rule',
  noun: 'rule',
  fields: {
    ...labels,
    // A live rule without an action is odd, and must not pass for one that allows.
    action: { as: oneOf('ALLOW', 'DROP', 'REJECT', 'JUMP_TO_APPLICATION'), api: (raw) => raw.action || 'none' },
    disabled: { as: flag },
    direction: { as: oneOf('IN_OUT', 'IN', 'OUT') },
    ip_version: {
      as: oneOf('IPV4_IPV6', 'IPV4', 'IPV6'),
      api: 'ip_protocol',
      state: ({ ip_version }) => (ip_version === 'NONE' ? null : ip_version),
    },
    source_groups: { as: anyOrSet, refersTo: ['group'] },
    sources_excluded: { as: flag },
    destination_groups: { as: anyOrSet, refersTo: ['group'] },
    destinations_excluded: { as: flag },
    services: { as: anyOrSet, refersTo: ['service'] },
    service_entries: { as: serviceEntries, api: entryBlocks, state: firstOf('service_entries'), compare: 'always' },
    profiles: { as: anyOrSet, refersTo: ['context-profile'] },
    scope: { as: anyOrSet, refersTo: ['group', 'tier0-gateway', 'tier1-gateway'] },
    logged: { as: flag },
    log_label: { as: text, api: 'tag', severity: 'low' },
    notes: { as: text, severity: 'low' },
    sequence_number: { as: number, compare: 'never' },
    is_default: { as: flag, compare: 'never' },
    rule_id: { as: number, compare: 'never' },
  },
  assess: (drift, context) =>
    drift.live?.form.is_default
      ? unseenByPlan(changedAmong(drift, ['scope', ...MATCH_FIELDS]))
      : (onlyRenumbered(drift, context) ?? onPods(drift, context)),
});

/** No flow shows what an Antrea rule does, so a hand-made one must not pass for harmless. */
function onPods({ kind, live }: Drift, { estate }: AssessmentContext): Assessment | undefined {
  if (kind !== 'unmanaged' || !live?.parent || !estate.at(live.parent)?.form.is_antrea) return undefined;
  return { severity: 'medium', detail: 'Antrea enforces it on pods, whose traffic is not worked out here.' };
}

export type RuleForm = FormOf<typeof firewallRule>;

function standaloneRule(name: string, policyType: string): ResourceType {
  return {
    ...pathResource([name], firewallRule, orderAmong([name], firewallRule)),
    importId: (rule) => (rule.parent?.type === policyType ? importPathOf(rule) : undefined),
  };
}

export const ruleResources = [
  standaloneRule('nsxt_policy_security_policy_rule', 'security-policy'),
  standaloneRule('nsxt_policy_gateway_policy_rule', 'gateway-policy'),
];

/** Older states give an inline rule no path, and the oldest no id. Those are paired by name. */
export function inlineRule(policy: string, rule: Attributes, index: number, estate: Estate): Claim {
  const path = rule.nsx_id ? `${policy}/rules/${rule.nsx_id}` : String(rule.path || `${policy}/rules/#${index}`);
  return claimAt(firewallRule, path, rule, estate);
}

/** A policy's `rule` list. It owns every live rule but those that NSX put there. */
export function inlineRules(policy: string, rules: unknown, estate: Estate): ChildClaims {
  return {
    attribute: 'rule',
    type: firewallRule,
    claims: recordsIn(rules).map((rule, index) => inlineRule(policy, rule, index, estate)),
    ordered: true,
    owns: (rule) => !rule.builtIn,
  };
}
