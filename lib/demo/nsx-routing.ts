import type { Blueprint } from './nsx-blueprint.ts';
import { liveRule, policyFields, type RuleSpec, ruleAttributes } from './nsx-shapes.ts';
import type { Body } from './nsx-simulator.ts';

// Gateways, segments and NAT rules for a blueprint, on the manager and in state.

const POLICIES = '/infra/domains/default/gateway-policies';
const EDGE_CLUSTER = '/infra/sites/default/enforcement-points/default/edge-clusters/edges';

function addGateway(estate: Blueprint, tier: 0 | 1, name: string, fields: Body): string {
  const path = `/infra/tier-${tier}s/${name}`;
  estate.put(`Tier${tier}`, path, { ...fields, disable_firewall: false });
  return estate.declare(`tier${tier}_gateway`, path, { ...fields, enable_firewall: true });
}

export function addTier0(estate: Blueprint, name: string): string {
  return addGateway(estate, 0, name, { ha_mode: 'ACTIVE_STANDBY' });
}

export function addTier1(estate: Blueprint, name: string, tier0_path: string): string {
  return addGateway(estate, 1, name, { tier0_path, route_advertisement_types: ['TIER1_CONNECTED', 'TIER1_NAT'] });
}

/** `cidr` holds the gateway's own address, such as `10.20.1.1/24`. */
export function addSegment(estate: Blueprint, name: string, connectivity_path: string, cidr: string): void {
  const path = `/infra/segments/${name}`;
  estate.put('Segment', path, { connectivity_path, subnets: [{ gateway_address: cidr }] });
  estate.declare('segment', path, { connectivity_path, subnet: [{ cidr, dhcp_ranges: [] }] });
}

/** Puts a gateway on an edge cluster, and gives it these rules above a default that drops. */
export function addFirewall(estate: Blueprint, gateway: string, rules: readonly RuleSpec[]): void {
  const name = gateway.replace(/.*\//, '');
  estate.put('LocaleServices', `${gateway}/locale-services/default`, { edge_cluster_path: EDGE_CLUSTER });
  const spec = {
    name,
    category: 'LocalGatewayRules',
    sequence: 10,
    rules: rules.map((rule) => ({ ...rule, scope: [gateway] })),
  };
  const { scope: _, ...fields } = policyFields(spec);
  const path = `${POLICIES}/${name}`;
  estate.put('GatewayPolicy', path, fields);
  for (const [index, rule] of spec.rules.entries()) estate.putRule(path, rule, index + 1);
  estate.declare('gateway_policy', path, {
    ...fields,
    rule: spec.rules.map((rule, index) => ruleAttributes(path, rule, index + 1)),
  });

  const byNsx = { is_default: true, _create_user: 'system' };
  const last = `${POLICIES}/Policy_Default_Infra-${name}`;
  estate.put('GatewayPolicy', last, { category: 'Default', ...byNsx });
  const drop = liveRule({ name: 'default_rule', action: 'DROP', scope: [gateway] }, 2 ** 31 - 1);
  estate.put('Rule', `${last}/rules/default_rule`, { ...drop, ...byNsx });
}

export interface NatSpec {
  name: string;
  action: 'DNAT' | 'SNAT';
  external: string;
  internal: string;
  service?: string;
  /** Default: `BYPASS`, as in Terraform's provider. */
  firewallMatch?: string;
}

export function addNatRule(estate: Blueprint, gateway: string, spec: NatSpec): void {
  const { name, action, external, internal, service = '', firewallMatch = 'BYPASS' } = spec;
  const path = `${gateway}/nat/USER/nat-rules/${name}`;
  const [matched, translated, side] =
    action === 'DNAT' ? [external, internal, 'destination'] : [internal, external, 'source'];
  const fields = { action, service, enabled: true, firewall_match: firewallMatch };
  estate.put('PolicyNat', `${gateway}/nat/USER`, { nat_type: 'USER', _create_user: 'system' });
  estate.put('PolicyNatRule', path, {
    ...fields,
    [`${side}_network`]: matched,
    translated_network: translated,
    sequence_number: 100,
  });
  estate.declare('nat_rule', path, {
    ...fields,
    [`${side}_networks`]: [matched],
    translated_networks: [translated],
    rule_priority: 100,
  });
}
