import { textSet } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** Which VMs carried a tag when it was read. An undo changes a VM's own tags, and leaves this. Its key is the tag. */
export const securityTag = defineObjectType({
  name: 'security-tag',
  internal: true,
  inventory: true,
  fields: { vm_ids: { as: textSet, compare: 'never' } },
});
