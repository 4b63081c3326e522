import { defineAssessedType } from '../../../drift/types.ts';
import { address, block, optionalNumber, setOf, text } from '../../../estate/codecs.ts';
import { pick } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { labels, pathResource } from './common.ts';

const nextHop = block({
  ip_address: address,
  admin_distance: optionalNumber.transform((distance) => distance ?? 1),
  interface: text,
});

export const staticRoute = defineAssessedType({
  name: 'static-route',
  fields: {
    ...labels,
    network: { as: address },
    next_hop: {
      as: setOf(nextHop),
      api: ({ next_hops }) => recordsIn(next_hops).map((hop) => ({ ...hop, interface: pick(hop, 'scope.0') })),
    },
  },
  assess: ({ kind, live }) =>
    kind === 'unmanaged'
      ? { severity: 'medium', detail: `It decides where traffic to ${live?.form.network} goes.` }
      : undefined,
});

export const staticRouteResource = pathResource(['nsxt_policy_static_route'], staticRoute);
