import type { Attributes } from '../../estate/object-type.ts';
import { pick, textAt } from '../../json.ts';
import { HOLES, isHole } from '../../state/plan-values.ts';
import { LOCAL, PROJECTS } from './paths.ts';

/** The list in which the provider puts each type, less `nsxt_` and `policy_`. `{name}` is the value of that attribute. */
const LISTS: Record<string, string> = {
  group: '/domains/{domain}/groups',
  security_policy: '/domains/{domain}/security-policies',
  parent_security_policy: '/domains/{domain}/security-policies',
  gateway_policy: '/domains/{domain}/gateway-policies',
  parent_gateway_policy: '/domains/{domain}/gateway-policies',
  security_policy_rule: '{policy_path}/rules',
  gateway_policy_rule: '{policy_path}/rules',
  service: '/services',
  context_profile: '/context-profiles',
  segment: '/segments',
  vlan_segment: '/segments',
  fixed_segment: '{connectivity_path}/segments',
  segment_port: '{segment_path}/ports',
  tier0_gateway: '/tier-0s',
  tier1_gateway: '/tier-1s',
  tier0_gateway_interface: '{gateway_path}/locale-services/default/interfaces',
  tier1_gateway_interface: '{gateway_path}/locale-services/default/interfaces',
  bgp_neighbor: '{bgp_path}/neighbors',
  nat_rule: '{gateway_path}/nat/USER/nat-rules',
  static_route: '{gateway_path}/static-routes',
  dhcp_relay: '/dhcp-relay-configs',
  lb_service: '/lb-services',
  lb_virtual_server: '/lb-virtual-servers',
  lb_pool: '/lb-pools',
  lb_fast_tcp_application_profile: '/lb-app-profiles',
  lb_fast_udp_application_profile: '/lb-app-profiles',
  lb_http_application_profile: '/lb-app-profiles',
  spoof_guard_profile: '/spoofguard-profiles',
  spoofguard_profile: '/spoofguard-profiles',
  segment_security_profile: '/segment-security-profiles',
  distributed_flood_protection_profile: '/flood-protection-profiles',
  gateway_flood_protection_profile: '/flood-protection-profiles',
  cluster_security_config: '/settings/security/cluster-configs',
  vpc_group: '/groups',
  vpc_security_policy: '/security-policies',
  vpc_gateway_policy: '/gateway-policies',
  vpc_subnet: '/subnets',
};

/** The id and path of a new resource. With `nsx_id` they are the real ones, so that a path written out finds it. */
export function identityOf(type: string, after: Attributes, standIn: string): Attributes {
  const known = (name: string): string => (isHole(pick(after, name)) ? '' : textAt(after, name));
  if (after.instance_id === HOLES.unknown) return { id: `${standIn} (a new VM)` };
  const id = known('nsx_id') || known('instance_id') || known('member') || known('cluster_id') || standIn;
  const list = LISTS[type.replace(/^nsxt_(?:policy_)?/, '')];
  if (!list) return type.endsWith('_member') && !known('member') ? {} : { id };
  const space = list.startsWith('{') ? '' : spaceFor(after);
  const path = `${space}${list.replace(/\{(\w+)\}/, (_, name) => `${after[name] ?? 'default'}`)}/${id}`;
  return path.includes(HOLES.unknown) ? {} : { id, nsx_id: id, path };
}

function spaceFor(attributes: Attributes): string {
  const [project, vpc] = ['project_id', 'vpc_id'].map((name) => textAt(attributes, `context.0.${name}`));
  return project ? `${PROJECTS}/${project}/${vpc ? `vpcs/${vpc}` : 'infra'}` : LOCAL;
}
