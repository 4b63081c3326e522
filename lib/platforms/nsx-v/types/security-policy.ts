import { resourceById } from '../../../contract/claims.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { flag, number, optionalNumber, text, textSet } from '../../../estate/codecs.ts';
import { recordsAt } from '../../../json.ts';
import { label, unseenChange } from './provider.ts';

export const securityPolicy = defineAssessedType({
  name: 'security-policy',
  fields: {
    name: label,
    // Given no description, the provider sends the name as one.
    description: {
      ...label,
      state: ({ description, name }) => description || name,
      api: ({ description, name }) => description || name,
    },
    precedence: { as: number },
    securitygroups: {
      as: textSet,
      api: 'securityGroupBinding.*.objectId',
      compare: 'always',
      refersTo: ['security-group'],
    },
    parent: { as: text, api: 'parent.objectId', compare: 'always', refersTo: ['security-policy'] },
    has_other_actions: {
      as: flag,
      api: (raw) =>
        recordsAt(raw, 'actionsByCategory').some(({ category, action }) => category !== 'firewall' && action),
      compare: 'never',
    },
    section_position: { as: optionalNumber, compare: 'never' },
  },
  assess: unseenChange,
});

export const securityPolicyResource = resourceById('nsx_security_policy', securityPolicy);
