import { flag, textSet } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

// What the manager says of a group, under the group's key. It holds for as long as the group has these `terms`.

const list = { as: textSet, compare: 'never' } as const;

/** The members of the terms that cannot be worked out from the inventory. */
export const reportedMembers = defineObjectType({
  name: 'reported-members',
  internal: true,
  inventory: true,
  fields: { terms: list, vms: list, addresses: list },
});

/** How the VMs that the manager lists differ from those that were worked out. */
export const correctedMembers = defineObjectType({
  name: 'corrected-members',
  internal: true,
  inventory: true,
  fields: {
    terms: list,
    added: list,
    removed: list,
    /** Its kind of condition proved wrong in another group, and the manager did not answer for this one. */
    is_unconfirmed: { as: flag, compare: 'never' },
  },
});
