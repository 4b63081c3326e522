import { flag, text } from '../../../estate/codecs.ts';
import { indexOn } from '../../../estate/estate.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { RULE_FIELDS } from './firewall-rule.ts';

/** A policy rule whose copy in the firewall differs from it, with the fields of that copy. Its parent is the policy. */
export const composerMismatch = defineObjectType({
  name: 'composer-mismatch',
  inventory: true,
  fields: {
    ...RULE_FIELDS,
    /** The key of the policy rule. */
    rule: { as: text },
    difference: { as: text },
    is_absent: { as: flag },
    /** The policy was changed, and not the copy. Service Composer may publish it at any moment, so the policy counts. */
    policy_has_drifted: { as: flag, derived: true },
  },
});

export const mismatchesByRule = indexOn(composerMismatch, ({ form }) => [form.rule]);
