import { groupBy, unlessEmpty } from '../../../collections.ts';
import { translator } from '../../../difference/translator.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import type { BalancerPool, Nat } from '../../../firewall/model.ts';
import { type NatForm, natRule } from '../types/nat-rule.ts';
import { virtualService } from '../types/virtual-service.ts';
import { UNKNOWN } from './parts.ts';
import { portRanges, servicesOf } from './services.ts';

const ACTIONS: Record<string, Nat['action']> = {
  DNAT: 'dnat',
  SNAT: 'snat',
  REFLEXIVE: 'reflexive',
  NO_DNAT: 'no-dnat',
  NO_SNAT: 'no-snat',
};

function firewallSees({ firewall_match, rule_type }: NatForm): Nat['firewallSees'] {
  if (firewall_match !== 'BYPASS') return firewall_match === 'MATCH_EXTERNAL_ADDRESS' ? 'external' : 'internal';
  // Whether a rule that translates nothing skips the firewall is not documented.
  return rule_type.startsWith('NO_') ? 'unknown' : 'nothing';
}

export const natTranslator = translator(natRule, ({ id, name, form, parent, builtIn }) => {
  const action = ACTIONS[form.rule_type];
  if (!form.enabled || !action || !parent) return [];
  const conditions = form.applied_to ? [`the interface to ${form.applied_to}`] : undefined;
  const nat: Nat = {
    part: 'nat',
    id,
    name,
    gateway: parent.key,
    order: [builtIn ? 0 : 1, form.priority],
    action,
    external: unlessEmpty(form.external_address),
    internal: unlessEmpty(form.internal_address),
    peers: action.endsWith('snat') ? unlessEmpty(form.snat_destination_address) : undefined,
    firewallSees: firewallSees(form),
    conditions,
  };
  const externalPorts = action === 'dnat' ? portRanges(form.dnat_external_port) : undefined;
  if (form.app_port_profile_id) return { ...nat, services: { services: [form.app_port_profile_id] }, externalPorts };
  if (!externalPorts) return nat;
  // NSX ignores the external port of a rule that has no service. Whether Cloud Director gives it one is not documented.
  const services = servicesOf(['tcp', 'udp'].map((protocol) => ({ protocol, port: form.dnat_external_port })));
  const forAllPorts = [...(conditions ?? []), 'its external port being ignored for want of a port profile'];
  return [
    { ...nat, services },
    { ...nat, id: `${id}/other-ports`, conditions: forAllPorts },
  ];
});

function poolsOf(form: FormOf<typeof virtualService>): BalancerPool[] {
  const source = unlessEmpty(form.service_networks);
  if (!form.pool_known)
    return [
      { members: { groups: [UNKNOWN] }, ports: [[1, 65_535]], source, conditions: ['a pool that could not be read'] },
    ];
  const pool = (members: BalancerPool['members'], port: number | null): BalancerPool => ({
    members,
    ports: port ? [[port, port]] : undefined,
    source,
  });
  return [
    ...[...groupBy(form.members, ({ port }) => port || form.default_port)].map(([port, members]) =>
      pool({ addresses: members.map(({ ip }) => ip) }, port),
    ),
    ...(form.member_group_id ? [pool({ groups: [form.member_group_id] }, form.default_port)] : []),
  ];
}

export const balancerTranslator = translator(virtualService, ({ key: id, name, form, parent }) => {
  if (!form.enabled || !parent) return [];
  const listening = [
    { protocol: 'tcp', port: form.tcp_ports },
    { protocol: 'udp', port: form.udp_ports },
  ];
  const { traffic } = servicesOf(listening.filter(({ port }) => port.length > 0));
  return { part: 'balancer', id, name, gateway: parent.key, addresses: form.addresses, traffic, pools: poolsOf(form) };
});
