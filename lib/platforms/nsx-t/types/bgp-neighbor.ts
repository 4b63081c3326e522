import { defineAssessedType, type ResourceType } from '../../../drift/types.ts';
import { address, addressSet, block, flag, number, setOf, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { changedAmong, unseenByPlan } from './blind-spots.ts';
import { numberOr, optionalBlock, trueUnlessSet, wordOr } from './blocks.ts';
import { firstOf, idsOf, labels, pathResource } from './common.ts';

const routeFilter = block(
  {
    address_family: wordOr('IPV4'),
    enabled: trueUnlessSet,
    in_route_filter: textSet,
    out_route_filter: textSet,
    maximum_routes: number,
  },
  { in_route_filter: 'in_route_filters', out_route_filter: 'out_route_filters' },
);

/** Its parent is its tier-0. NSX never gives out its password. */
export const bgpNeighbor = defineAssessedType({
  name: 'bgp-neighbor',
  noun: 'BGP neighbour',
  fields: {
    ...labels,
    neighbor_address: { as: address, severity: 'high' },
    remote_as_num: { as: text, severity: 'high' },
    enabled: { as: flag, default: true, compare: 'always' },
    source_addresses: { as: addressSet },
    source_attachment: { as: textSet },
    // A neighbour that has no entry exchanges IPv4 routes unfiltered, which NSX may spell out.
    route_filtering: {
      as: setOf(routeFilter).transform((filters) => (filters.length > 0 ? filters : [routeFilter.parse({})])),
      severity: 'high',
    },
    allow_as_in: { as: flag },
    maximum_hop_limit: { as: number, default: 1 },
    hold_down_time: { as: number, default: 180 },
    keep_alive_time: { as: number, default: 60 },
    graceful_restart_mode: { as: upperCase, default: 'HELPER_ONLY' },
    bfd_config: {
      as: block({ enabled: flag, interval: numberOr(500), multiple: numberOr(3) }),
      api: 'bfd',
      state: firstOf('bfd_config'),
    },
    neighbor_local_as_config: optionalBlock(
      'neighbor_local_as_config',
      block({ local_as_num: text, as_path_modifier_type: upperCase }),
    ),
  },
  assess: (drift) =>
    drift.kind === 'unmanaged'
      ? { severity: 'medium', detail: `It exchanges routes with ${drift.live?.form.neighbor_address}.` }
      : unseenByPlan(changedAmong(drift, ['enabled'])),
});

export const bgpNeighborResource: ResourceType = {
  ...pathResource(['nsxt_policy_bgp_neighbor'], bgpNeighbor),
  importId: idsOf,
};
