import { text } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/**
 * A managed group or service that is known to be gone. After a forced delete, rules still name it: it then matches
 * nothing, whereas one that was merely not read may match anything.
 */
export const deleted = defineObjectType({
  name: 'deleted-object',
  internal: true,
  inventory: true,
  fields: { type: { as: text, compare: 'never' } },
});
