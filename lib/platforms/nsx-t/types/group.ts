import type { Drift } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { block, setOf, text } from '../../../estate/codecs.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import { unseenByPlan } from './blind-spots.ts';
import { labels, pathResource } from './common.ts';
import { type Criteria, criteria, expressionInState } from './criteria.ts';

export const group = defineAssessedType({
  name: 'group',
  fields: {
    ...labels,
    criteria: { as: criteria, api: 'expression', state: expressionInState, refersTo: ['group', 'segment'] },
    extended_criteria: {
      as: setOf(block({ distinguished_name: text, domain_base_distinguished_name: text, sid: text })),
      api: 'extended_expression.*.identity_groups',
      state: 'extended_criteria.*.identity_group',
      compare: 'always',
    },
    group_type: { as: text, api: 'group_type.0' },
  },
  assess: (drift) => unseenByPlan(hiddenOptions(drift)),
});

export type GroupForm = FormOf<typeof group>;

function hiddenOptions({ kind, live }: Drift): string[] {
  const conditions = kind === 'changed' && live ? (live.form.criteria as Criteria).condition.flat() : [];
  return ['scope_operator', 'exclude'].filter((option) => conditions.some((condition) => option in condition));
}

export const groupResource = pathResource(['nsxt_policy_group'], group);
