import type { ResourceType } from '../../../drift/types.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { DriftwallError } from '../../../errors.ts';
import { flag, text } from '../../../estate/codecs.ts';
import type { Estate } from '../../../estate/estate.ts';
import { expectedForm } from '../../../estate/object-type.ts';
import { GLOBAL, idOf, LOCAL, spaceOf } from '../paths.ts';
import { group } from './group.ts';

/** One member of the distributed firewall's exclusion list. Its key is the member's path. */
export const exclusion = defineAssessedType({
  name: 'firewall-exclusion',
  fields: {
    member: { as: text, refersTo: ['group'] },
    /** NSX put it there, for its own appliances. */
    is_system: { as: flag, compare: 'never' },
  },
  assess: ({ kind }) => (kind === 'missing' ? { fix: FORGET_FIRST } : undefined),
});

const FORGET_FIRST =
  'terraform plan stops with "not found" until this resource leaves the state, so run "terraform state rm" on it first. Then take it out of the configuration or, if its members must go unfiltered again, apply.';

/** One of the groups through which NSX excludes its own appliances. */
export function isSystemGroup(path: string, estate: Estate): boolean {
  const live = spaceOf(path) === LOCAL ? estate.get(group, path) : undefined;
  return live ? live.builtIn === true : path.endsWith('_NSGroup');
}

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
