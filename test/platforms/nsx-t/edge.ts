import { DOMAIN, GATEWAY } from './shop.ts';

export const CORE = '/infra/tier-0s/core';
export const UPLINK = `${CORE}/locale-services/default/interfaces/uplink`;
export const PEER = `${CORE}/locale-services/default/bgp/neighbors/peer`;
export const SERVICE_PORT = '/infra/tier-1s/branch/locale-services/default/interfaces/printers';
export const BALANCER = '/infra/lb-services/front';
export const SERVER = '/infra/lb-virtual-servers/https';
export const POOL = '/infra/lb-pools/web';
export const SPOOFGUARD = '/infra/spoofguard-profiles/strict';
export const SECURITY = '/infra/segment-security-profiles/guarded';

/** Adds an object to both sides: the attributes that they spell alike, then state's own, then the manager's. */
export function both(shop, type, kind, path, shared, recorded = {}, live = {}) {
  shop.declare(type, path, { ...structuredClone(shared), ...recorded });
  return shop.put(kind, path, { ...shared, ...live });
}

/** What publishes and protects the shop, composed from the provider's source. It needs the tier-0 `core`. */
export function addEdge(shop) {
  addRouting(shop);
  addBalancer(shop);
  both(shop, 'spoofguard_profile', 'SpoofGuardProfile', SPOOFGUARD, { address_binding_allowlist: true });
  const limits = { rx_broadcast: 100, rx_multicast: 0, tx_broadcast: 0, tx_multicast: 0 };
  const guards = { bpdu_filter_enable: true, dhcp_server_block_enabled: true, ra_guard_enabled: true };
  const recorded = { bpdu_filter_allow: [], rate_limit: [limits] };
  both(shop, 'segment_security_profile', 'SegmentSecurityProfile', SECURITY, guards, recorded, { rate_limits: limits });
}

function addRouting(shop) {
  const on = { segment_path: '/infra/segments/transit', urpf_mode: 'STRICT' };
  const addressed = (address) => [
    { subnets: [`${address}/24`], mtu: 0, dhcp_relay_path: '', ospf: [] },
    { subnets: [{ ip_addresses: [address], prefix_len: 24 }], multicast: { enabled: false } },
  ];
  both(
    shop,
    'tier0_gateway_interface',
    'Tier0Interface',
    UPLINK,
    { ...on, type: 'EXTERNAL' },
    ...addressed('192.0.2.2'),
  );
  both(shop, 'tier1_gateway', 'Tier1', '/infra/tier-1s/branch', {});
  shop.put('LocaleServices', '/infra/tier-1s/branch/locale-services/default');
  both(shop, 'tier1_gateway_interface', 'Tier1Interface', SERVICE_PORT, on, ...addressed('192.0.2.3'));

  const [bfd, filter] = [{ enabled: false, interval: 500, multiple: 3 }, `${CORE}/prefix-lists/in`];
  const family = { address_family: 'IPV4', enabled: true };
  both(
    shop,
    'bgp_neighbor',
    'BgpNeighborConfig',
    PEER,
    { neighbor_address: '192.0.2.1', remote_as_num: '65000', hold_down_time: 180, allow_as_in: false },
    {
      password: 'a-bgp-password',
      bfd_config: [bfd],
      neighbor_local_as_config: [],
      route_filtering: [{ ...family, in_route_filter: filter, out_route_filter: '', maximum_routes: 0 }],
    },
    { password: '', bfd, route_filtering: [{ ...family, in_route_filters: [filter] }] },
  );
}

function addBalancer(shop) {
  both(shop, 'lb_service', 'LBService', BALANCER, { connectivity_path: GATEWAY, enabled: true, size: 'SMALL' });
  const member = { ip_address: '10.20.1.11', port: '8443', admin_state: 'ENABLED', backup_member: false, weight: 1 };
  both(
    shop,
    'lb_pool',
    'LBPool',
    POOL,
    { algorithm: 'ROUND_ROBIN', min_active_members: 1, tcp_multiplexing_number: 6 },
    {
      member: [{ ...member, display_name: '', max_concurrent_connections: 0 }],
      member_group: [],
      active_monitor_path: null,
      active_monitor_paths: [],
      snat: [{ type: 'IPPOOL', ip_pool_addresses: ['10.20.9.0/28'] }],
    },
    {
      members: [member],
      snat_translation: { type: 'LBSnatIpPool', ip_addresses: [{ ip_address: '10.20.9.0', prefix_length: 28 }] },
    },
  );
  const application_profile_path = shop.put('LBHttpProfile', '/infra/lb-app-profiles/default-http-lb-app-profile', {
    _system_owned: true,
  });
  const access = { action: 'ALLOW', enabled: true, group_path: `${DOMAIN}/groups/office` };
  const uri = { uri: '/api', match_type: 'STARTS_WITH' };
  const header = { header_name: 'Authorization', header_value: 'Bearer first-token' };
  both(
    shop,
    'lb_virtual_server',
    'LBVirtualServer',
    SERVER,
    { ip_address: '10.20.9.20', ports: ['443'], enabled: true, pool_path: POOL, application_profile_path },
    {
      service_path: BALANCER,
      sorry_pool_path: '',
      default_pool_member_ports: [],
      max_concurrent_connections: 0,
      access_list_control: [access],
      client_ssl: [{ client_auth: 'REQUIRED', certificate_chain_depth: 3, ca_paths: ['/infra/certificates/ca'] }],
      server_ssl: [],
      rule: [
        {
          display_name: 'api',
          phase: 'HTTP_FORWARDING',
          match_strategy: 'ANY',
          condition: [{ http_request_uri: [{ ...uri, case_sensitive: true, inverse: false }], ip_header: [] }],
          action: [{ select_pool: [{ pool_id: POOL }], http_request_header_rewrite: [header], connection_drop: [] }],
        },
      ],
    },
    {
      lb_service_path: BALANCER,
      access_list_control: { ...access },
      client_ssl_profile_binding: { client_auth: 'REQUIRED', client_auth_ca_paths: ['/infra/certificates/ca'] },
      rules: [
        {
          display_name: 'api',
          match_conditions: [{ type: 'LBHttpRequestUriCondition', ...uri }],
          actions: [
            { type: 'LBSelectPoolAction', pool_id: POOL },
            { type: 'LBHttpRequestHeaderRewriteAction', ...header },
          ],
        },
      ],
    },
  );
}
