import { translator } from '../../../difference/translator.ts';
import type { FormOf } from '../../../estate/object-type.ts';
import type { Nat } from '../../../firewall/model.ts';
import { parsePortRange } from '../../../firewall/ports.ts';
import { idOf } from '../paths.ts';
import { natRule } from '../types/nat-rule.ts';
import { advertised } from './advertisement.ts';

type NatForm = FormOf<typeof natRule>;

const SECTIONS = ['INTERNAL', 'USER', 'DEFAULT', 'NAT64'];
const ACTIONS = new Map<string, Nat['action']>([
  ['DNAT', 'dnat'],
  ['NAT64', 'dnat'],
  ['SNAT', 'snat'],
  ['REFLEXIVE', 'reflexive'],
  ['NO_DNAT', 'no-dnat'],
  ['NO_SNAT', 'no-snat'],
]);
const FIREWALL_SEES = new Map<string, Nat['firewallSees']>([
  ['', 'internal'],
  ['MATCH_INTERNAL_ADDRESS', 'internal'],
  ['MATCH_EXTERNAL_ADDRESS', 'external'],
  ['BYPASS', 'nothing'],
]);

function unlessAny(networks: readonly string[]): readonly string[] | undefined {
  return networks.length === 0 || networks.some((one) => /^any$|\/0$/i.test(one)) ? undefined : networks;
}

function firewallSees(action: Nat['action'], { firewall_match }: NatForm): Nat['firewallSees'] {
  // A rule that translates nothing must say BYPASS or nothing, and no source says whether it then skips the firewall.
  if (action.startsWith('no-') && ['', 'BYPASS'].includes(firewall_match)) return 'unknown';
  return FIREWALL_SEES.get(firewall_match) ?? 'unknown';
}

/** NSX's DNAT ports read backwards: `translated_ports` is what the outside sends to, and the service is the inside. */
function inbound({
  source_networks,
  destination_networks,
  translated_networks,
  service,
  translated_ports,
}: NatForm): Partial<Nat> {
  const externalPorts = translated_ports.flatMap((text) =>
    [parsePortRange(text)].filter((range) => range !== undefined),
  );
  return {
    peers: unlessAny(source_networks),
    external: unlessAny(destination_networks),
    internal: translated_networks,
    ...(service && { services: { services: [service] } }),
    ...(service && externalPorts.length > 0 && { externalPorts }),
  };
}

function outbound({ source_networks, destination_networks, translated_networks }: NatForm): Partial<Nat> {
  return {
    peers: unlessAny(destination_networks),
    external: translated_networks,
    internal: unlessAny(source_networks),
  };
}

export const natTranslator = translator(natRule, ({ key: id, name, form, parent }, estate): Nat[] => {
  const action = ACTIONS.get(form.action);
  if (!form.enabled || !action || !parent) return [];
  const isInbound = action.endsWith('dnat');
  const sides = isInbound ? inbound(form) : outbound(form);
  const conditions = [
    ...(form.scope.length > 0 && !form.scope.includes(parent.key)
      ? [`interface ${form.scope.map(idOf).join(' or ')}`]
      : []),
    ...(form.policy_based_vpn_mode === 'MATCH' ? ['a policy-based VPN'] : []),
    // On the way out, NSX matches only part of a service: it ignores the destination port.
    ...(form.service && !isInbound ? [`service ${idOf(form.service)}`] : []),
  ];
  return [
    {
      ...({ part: 'nat', id, name, gateway: parent.key, action } as const),
      order: [SECTIONS.indexOf(form.type), form.rule_priority],
      firewallSees: firewallSees(action, form),
      ...sides,
      ...advertised(parent.key, 'TIER1_NAT', sides.external ?? [], estate),
      ...(conditions.length > 0 && { conditions }),
    },
  ];
});
