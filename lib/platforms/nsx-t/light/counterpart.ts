import type { Attributes } from '../../../estate/object-type.ts';
import { isRecord, pick, recordsAt } from '../../../json.ts';

type Place = string | ((live: Attributes) => unknown);

function feature(name: string): Place {
  return (live) => recordsAt(live, 'features').find((each) => each.feature === name)?.enable;
}

/** Where the API keeps the attributes whose names the provider changed by more than a plural. */
const PLACES = new Map<string, Place>(
  Object.entries({
    active: 'active_list',
    auth_mode: 'authentication.mode',
    auto_update_signatures: 'auto_update',
    bfd_config: 'bfd',
    block_path: 'ip_block_path',
    dhcp_config: 'subnet_dhcp_config',
    dhcp_generic_option: 'options.others',
    dhcp_option_121: 'options.option121.static_routes',
    direction: 'tcp_mss_clamping.direction',
    dscp_priority: 'dscp.priority',
    dscp_trusted: ({ dscp }: Attributes) => dscp && pick(dscp, 'mode') === 'TRUSTED',
    edge_node_path: 'edge_path',
    enable_syslog: 'ids_events_to_syslog',
    enabled: 'enable',
    gateway: 'gateway_ip',
    graceful_restart_mode: 'graceful_restart_config.mode',
    graceful_restart_stale_route_timer: 'graceful_restart_config.timer.stale_route_timer',
    graceful_restart_timer: 'graceful_restart_config.timer.restart_timer',
    idfw_enabled: feature('IDFW'),
    idps_enabled: feature('IDPS'),
    ip_addresses: 'tunnel_interfaces.*.ip_subnets.*.ip_addresses',
    ip_version: 'ip_protocol',
    log_label: 'tag',
    malware_prevention_enabled: feature('MALWAREPREVENTION'),
    prefix_length: 'tunnel_interfaces.*.ip_subnets.*.prefix_length',
    quotas: 'limits',
    server_ssl: 'server_ssl_profile_binding',
    severities: 'profile_severity',
    standby: 'standby_list',
    tier0_gateway_paths: 'tier_0s',
    tls_enabled: feature('TLS'),
    transport_type: 'tz_type',
    values: 'value',
  }),
);

function pluralOf(name: string): string {
  if (name.endsWith('y')) return `${name.slice(0, -1)}ies`;
  return /(?:s|x|ch)$/.test(name) ? `${name}es` : `${name}s`;
}

/** The provider lifts some settings out of the objects that hold them. A single word could be anybody's. */
function lifted(name: string, live: Attributes): unknown[] {
  if (!name.includes('_')) return [];
  return Object.values(live)
    .filter(isRecord)
    .flatMap((inner) => (Object.hasOwn(inner, name) ? [inner[name]] : lifted(name, inner)));
}

/** What a live object holds for one of state's attributes. `undefined`: it is unset, or goes by a name not known here. */
export function counterpartOf(name: string, live: Attributes): unknown {
  const own = [name, pluralOf(name)].find((each) => Object.hasOwn(live, each));
  if (own) return live[own];
  const place = PLACES.get(name);
  const placed = typeof place === 'function' ? place(live) : place && pick(live, place);
  if (placed !== undefined) return placed;
  const found = lifted(name, live);
  return found.length === 1 ? found[0] : undefined;
}
