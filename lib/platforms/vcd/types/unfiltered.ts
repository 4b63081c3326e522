import { addressSet, textSet } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** What lies on networks outside a VDC group, and so outside its distributed firewall. It has that firewall's key. */
export const unfiltered = defineObjectType({
  name: 'unfiltered-networks',
  internal: true,
  inventory: true,
  fields: { subnets: { as: addressSet, compare: 'never' }, vm_ids: { as: textSet, compare: 'never' } },
});
