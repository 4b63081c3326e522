import * as z from 'zod';
import type { Assessment, AssessmentContext, Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import {
  addressSet,
  block,
  flag,
  lowerCase,
  number,
  optionalNumber,
  portSet,
  setOf,
  text,
  textSet,
} from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Attributes, FieldTable } from '../../../estate/object-type.ts';
import { asList, recordsAt, textAt } from '../../../json.ts';
import { label, SYNCHRONIZE } from './provider.ts';
import { GROUP_TYPES } from './security-group.ts';
import { securityPolicy } from './security-policy.ts';

const inlineService = block(
  {
    protocol: optionalNumber,
    ports: portSet,
    source_ports: portSet,
    icmp_type: optionalNumber,
    icmp_code: optionalNumber,
  },
  { ports: 'destinationPort', source_ports: 'sourcePort', icmp_type: 'subProtocol', icmp_code: 'icmpCode' },
);

export function operandsOf(rule: Attributes): Attributes[] {
  const paths = ['sources.source', 'destinations.destination', 'services.service', 'appliedToList.appliedTo'];
  return paths.flatMap((path) => recordsAt(rule, path));
}

export const RULE_FIELDS = {
  name: label,
  layer: { as: number },
  action: { as: lowerCase.pipe(z.enum(['allow', 'deny', 'reject'])), default: 'allow' },
  disabled: { as: flag, api: '@disabled' },
  logged: { as: flag, api: '@logged' },
  direction: { as: lowerCase, default: 'inout' },
  packet_type: { as: lowerCase, api: 'packetType', default: 'any' },
  sources: { as: addressSet, api: 'sources.source.*.value', refersTo: GROUP_TYPES },
  sources_excluded: { as: flag, api: 'sources.@excluded' },
  destinations: { as: addressSet, api: 'destinations.destination.*.value', refersTo: GROUP_TYPES },
  destinations_excluded: { as: flag, api: 'destinations.@excluded' },
  services: { as: textSet, api: 'services.service.*.value', refersTo: ['service', 'service-group'] },
  inline_services: {
    as: setOf(inlineService),
    api: (raw) => recordsAt(raw, 'services.service').filter(({ value }) => !value),
  },
  applied_to: { as: textSet, api: 'appliedToList.appliedTo.*.value', refersTo: GROUP_TYPES },
  deleted_operands: {
    as: textSet,
    api: (raw) =>
      operandsOf(raw).flatMap((operand) => (textAt(operand, 'isValid') === 'false' ? asList(operand.value) : [])),
  },
  notes: { as: text, compare: 'never' },
  role: { as: text, compare: 'never' },
} satisfies FieldTable;

/** The provider has no resource for sections and their rules, so any that Service Composer did not make is hand-made. */
export const firewallRule = defineAssessedType({
  name: 'firewall-rule',
  fields: RULE_FIELDS,
  assess,
});

export function isEverywhere(appliedTo: readonly string[]): boolean {
  return (
    appliedTo.length === 0 || appliedTo.some((each) => /^(?:DISTRIBUTED_FIREWALL|ANY|ALL_PROFILE_BINDINGS)$/.test(each))
  );
}

export function isEdge(appliedTo: unknown): boolean {
  return /^(?:edge-|ALL_EDGES$)/.test(`${appliedTo}`);
}

function assess({ live }: Drift, { comparison }: AssessmentContext): Assessment {
  const isLeftOver = ({ kind, expected }: Drift): boolean =>
    kind === 'missing' && expected?.key === live?.key && expected?.type === 'policy-rule';
  if (live?.parent?.type === 'security-policy' && comparison.drifts.some(isLeftOver)) {
    return {
      check: 'policy-not-enforced',
      title: `Rule ${live.name} is gone from its policy, yet the firewall still enforces it`,
      fix: SYNCHRONIZE,
    };
  }
  const fix =
    'Delete the rule if nobody needs it. To keep it, write it as an nsx_security_policy_rule, or waive this finding.';
  if (live?.form.disabled || !asList(live?.form.applied_to).some(isEdge)) return { fix };
  return { fix, severity: 'medium', detail: 'It is applied to edges, whose traffic driftwall does not work out.' };
}

export const firewallSection = defineAssessedType({
  name: 'firewall-section',
  // Service Composer's sections stand among those of layer 3, and are read as their policies.
  numberedIn(sections, estate) {
    const composed = estate
      .all(securityPolicy)
      .flatMap((policy) =>
        policy.form.section_position === null ? [] : { ...policy, position: Number(policy.form.section_position) },
      );
    const inLayer = (layer: number): LiveObject[] => sections.filter(({ form }) => form.layer === layer);
    return [[...inLayer(3), ...composed], inLayer(2)];
  },
  fields: {
    name: { ...label, api: '@name' },
    layer: { as: number },
    is_scheduled: {
      as: flag,
      api: (raw) => Object.keys(raw).some((key) => /schedule/i.test(key) && raw[key]),
      compare: 'never',
    },
  },
  assess: () => ({ fix: 'Delete the section once its rules are dealt with, or waive this finding.' }),
});
