import { asList, block, flag, listOf, number, setOf, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { type Attributes, type Field, type FieldTable, pick } from '../../../estate/object-type.ts';
import { recordsIn } from '../../../json.ts';
import { unlessUnknown } from './blocks.ts';
import { firstOf } from './common.ts';

function gracefulRestart(key: string, api: string): Pick<Field, 'api' | 'state' | 'addedLater'> {
  return { api: `bgp_config.graceful_restart_config.${api}`, state: `bgp_config.0.${key}`, addedLater: true };
}

/** The fields of a tier-0 that come from the BGP settings of its locale service. */
export const bgpConfig = {
  bgp_config: {
    as: block(
      {
        enabled: flag,
        ecmp: flag,
        local_as_num: text,
        inter_sr_ibgp: flag,
        multipath_relax: flag,
        route_aggregation: setOf(block({ prefix: text, summary_only: flag })),
      },
      { route_aggregation: 'route_aggregations' },
    ),
    state: 'bgp_config.0',
  },
  graceful_restart_mode: {
    as: upperCase,
    default: 'HELPER_ONLY',
    ...gracefulRestart('graceful_restart_mode', 'mode'),
  },
  graceful_restart_timer: {
    as: number.transform((seconds) => seconds || 180),
    ...gracefulRestart('graceful_restart_timer', 'timer.restart_timer'),
  },
  graceful_restart_stale_route_timer: {
    as: number.transform((seconds) => seconds || 600),
    ...gracefulRestart('graceful_restart_stale_route_timer', 'timer.stale_route_timer'),
  },
} satisfies FieldTable;

const routeTarget = block(
  { import_targets: textSet, export_targets: textSet },
  { import_targets: 'import_route_targets', export_targets: 'export_route_targets' },
);

/** Set on a VRF. Its `gateway_path` is the tier-0 that hosts it. */
export const vrfConfig = {
  as: unlessUnknown(
    block(
      {
        gateway_path: text,
        route_distinguisher: text,
        route_target: setOf(routeTarget).transform((targets) =>
          targets.filter(({ import_targets, export_targets }) => import_targets.length + export_targets.length > 0),
        ),
      },
      { gateway_path: 'tier0_path', route_target: 'route_targets' },
    ),
  ),
  state: firstOf('vrf_config'),
  addedLater: true,
} satisfies Field;

function liveRedistribution(raw: Attributes): Attributes | undefined {
  return recordsIn(pick(raw, 'locale_service.*.route_redistribution_config')).map((config) => ({
    ...config,
    enabled: config.bgp_enabled,
    rule: recordsIn(config.redistribution_rules).map((rule) => ({
      ...rule,
      types: rule.route_redistribution_types,
      bgp: asList(rule.destinations).includes('BGP'),
      ospf: asList(rule.destinations).includes('OSPF'),
    })),
  }))[0];
}

/** Unless `redistribution_set` says that the gateway's resource owns it, another resource may. */
function redistributionInState(attributes: Attributes): unknown {
  if (String(attributes.redistribution_set) !== 'true') return undefined;
  const configs = [attributes, ...recordsIn(attributes.locale_service)].map((each) => each.redistribution_config);
  const recorded = configs.flatMap(recordsIn);
  return recorded.length === 1 ? recorded[0] : undefined;
}

/** Which routes a tier-0 passes on to its peers. */
export const redistribution = {
  as: block({
    enabled: flag,
    ospf_enabled: flag,
    rule: listOf(block({ name: text, types: textSet, route_map_path: text, bgp: flag, ospf: flag })),
  }),
  api: liveRedistribution,
  state: redistributionInState,
  addedLater: true,
} satisfies Field;
