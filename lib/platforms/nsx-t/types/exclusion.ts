import type { ResourceType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { text } from '../../../estate/codecs.ts';
import { defineObjectType, expectedForm } from '../../../estate/object-type.ts';
import { GLOBAL, idOf, spaceOf } from '../paths.ts';
import { group } from './group.ts';

/** One member of the distributed firewall's exclusion list. Its key is the member's path. */
export const exclusion = defineObjectType({
  name: 'firewall-exclusion',
  fields: { member: { as: text, refersTo: ['group'] } },
});

export const exclusionResource: ResourceType = {
  names: ['nsxt_policy_firewall_exclude_list_member'],
  object: exclusion,
  importId: ({ key }) => key,
  claim({ attributes }, { estate }) {
    const member = attributes.member || attributes.id;
    if (typeof member !== 'string') throw new DriftwallError('its state names no member. Apply it again.');
    const excluded = estate.get(group, member);
    if (spaceOf(member) === GLOBAL && !excluded) return [];
    return {
      type: exclusion,
      key: member,
      name: excluded?.name ?? idOf(member),
      form: expectedForm(exclusion, { member }),
    };
  },
};
