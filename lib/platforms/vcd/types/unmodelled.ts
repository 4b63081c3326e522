import { addressSet, flag, lowerCase, portSet, textSet } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** Something that bears on traffic, and that the firewall model has no part for. An empty list means any. */
export const unmodelled = defineObjectType({
  name: 'unmodelled-feature',
  internal: true,
  inventory: true,
  fields: {
    /** The keys of the firewalls whose verdicts it may change. */
    firewalls: { as: textSet },
    only_stops: { as: flag },
    sources: { as: addressSet },
    destinations: { as: addressSet },
    /** As an NSX-V edge's rules spell it. */
    protocol: { as: lowerCase, default: 'any' },
    ports: { as: portSet },
  },
});
