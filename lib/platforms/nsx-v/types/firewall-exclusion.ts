import { claimById, requiredText } from '../../../contract/claims.ts';
import type { ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { text } from '../../../estate/codecs.ts';

export const firewallExclusion = defineAssessedType({
  name: 'firewall-exclusion',
  fields: { moid: { as: text, api: 'objectId' } },
  assess: ({ kind, live }) =>
    kind === 'unmanaged'
      ? {
          severity: 'critical',
          title: `VM ${live?.name} was put on the exclusion list, and has no firewall`,
          fix: 'Take the VM off the exclusion list, or declare it with an nsx_firewall_exclusion.',
        }
      : undefined,
});

export const firewallExclusionResource: ResourceType = {
  names: ['nsx_firewall_exclusion'],
  object: firewallExclusion,
  claim: (instance) => claimById(firewallExclusion, instance.attributes, requiredText(instance.attributes, 'moid')),
};
