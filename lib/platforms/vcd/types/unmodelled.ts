import { addressSet, lowerCase, portSet, text } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';

/** Something that bears on traffic, and that the firewall model has no part for. An empty list means any. */
export const unmodelled = defineObjectType({
  name: 'unmodelled-feature',
  internal: true,
  inventory: true,
  fields: {
    /** The key of the firewall whose verdicts it may change. */
    firewall: { as: text },
    destinations: { as: addressSet },
    /** As an NSX-V edge's rules spell it. */
    protocol: { as: lowerCase, default: 'any' },
    ports: { as: portSet },
  },
});

/** The key of what stands in for an edge gateway's NAT rules when they could not all be read. */
export function unreadNatKey(edgeKey: string): string {
  return `${edgeKey}/nat`;
}
