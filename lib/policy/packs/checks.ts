import type { Severity } from '../../findings/severity.ts';
import type { PackCheck } from './pack.ts';

export const DISTRIBUTED = ['distributed-switch', 'distributed-port-group'];
export const STANDARD = ['host-switch', 'host-port-group'];

/** FTP, Telnet, TFTP, POP3, IMAP and the r-commands. */
const CLEAR_TEXT = ['tcp/21,23,110,143,512-514', 'udp/69'];

const FLOOD_LIMITS = [
  'tcp_half_open_conn_limit',
  'udp_active_flow_limit',
  'icmp_active_flow_limit',
  'other_active_conn_limit',
];

const OVERRIDES = [
  'security_policy',
  'vlan',
  'traffic_filter',
  'shaping',
  'uplink_teaming',
  'netflow',
  'vendor_config',
];

/** No VM can join an uplink port group, so it is left out. */
function rejects(id: string, field: string, setting: string, onStandard: Severity): PackCheck[] {
  const check = {
    id,
    require: `!object.${field}`,
    severity: 'medium',
    message: `${setting} are accepted`,
    requirement: `"${setting}" must be Reject, whether it is set here or inherited.`,
    fix: `Set "${setting}" to Reject in its security policy, or in that of the switch that it inherits from.`,
  } as const;
  return [
    { ...check, on: ['distributed-switch'] },
    { ...check, on: ['distributed-port-group'], where: '!object.uplink' },
    { ...check, on: STANDARD, severity: onStandard },
  ];
}

/** For what is no fault if the site has authorised it. */
function toAuthorise(check: Omit<PackCheck, 'severity' | 'fix'>): PackCheck {
  return { ...check, severity: 'info', fix: "Confirm that the site's documentation authorises it, or remove it." };
}

const TRUNKS = {
  id: 'vlan-trunk',
  require: '!object.trunk',
  message: 'VLAN tags reach the guest',
  requirement: 'A port group must not trunk VLANs to its guests, unless the site authorises it.',
};

export const PACK_CHECKS: readonly PackCheck[] = [
  {
    id: 'default-rule-allows',
    on: ['firewall-rule'],
    where: 'rule.is_default && !rule.layer2 && !rule.on_gateway',
    require: 'rule.action == "deny"',
    severity: 'medium',
    message: 'The default layer 3 rule allows',
    requirement: 'The distributed firewall must drop or reject the traffic that no other rule matches.',
    fix: 'Allow what must pass with rules of its own, then make the default rule drop or reject.',
  },
  {
    id: 'unlogged-rule',
    on: ['firewall-rule'],
    where: '!(rule.layer2 && rule.is_default)',
    require: 'rule.logged',
    severity: 'low',
    message: 'Logging is off',
    requirement: 'Every rule but the default layer 2 rule must log the traffic that it matches.',
    fix: 'Switch logging on for the rule.',
  },
  {
    id: 'unjustified-rule',
    on: ['firewall-rule'],
    where: 'rule.enabled && rule.action == "allow" && !rule.built_in',
    require: 'rule.description.trim() != "" || rule.notes.trim() != ""',
    severity: 'info',
    message: 'No reason is recorded for allowed traffic',
    requirement: 'Each rule that allows traffic must say why, in its description or its notes.',
    fix: "Record the business need in the rule's description or notes.",
  },
  {
    id: 'clear-text-service',
    on: ['firewall-rule'],
    where: 'rule.enabled && rule.action == "allow" && !rule.built_in',
    require: CLEAR_TEXT.map((service) => `!rule.matchesService("${service}")`).join(' && '),
    severity: 'medium',
    message: 'FTP, Telnet, TFTP, POP3, IMAP or an r-command is allowed',
    requirement: `No rule may allow the ports of clear-text services: ${CLEAR_TEXT.join(' or ')}.`,
    fix: 'Narrow the services of the rule. If one is needed, document how its risk is reduced, and waive this finding.',
  },
  {
    id: 'no-context-profile',
    on: ['firewall-rule'],
    where: 'rule.enabled && rule.action == "allow" && !rule.built_in && !rule.on_gateway && !rule.layer2',
    require: 'rule.conditions.exists(each, each.startsWith("context profile"))',
    severity: 'info',
    message: 'Traffic is allowed by port alone',
    requirement: 'Each distributed rule that allows traffic must name its application with a context profile.',
    fix: 'Add a context profile to the rule, if there is one for its application.',
  },
  toAuthorise({
    id: 'time-window',
    on: ['security-policy'],
    require: 'policy.scheduler_path == ""',
    message: 'Rules apply only at certain times',
    requirement: 'A policy must not have a time window, unless the site authorises it.',
  }),
  {
    id: 'no-spoofguard',
    on: ['segment'],
    needs: 'spoofguard_enforced',
    require: 'segment.spoofguard_enforced',
    severity: 'medium',
    message: 'SpoofGuard does not enforce port bindings',
    requirement: 'Each segment must have a SpoofGuard profile that enforces port bindings.',
    fix: 'Give the segment a SpoofGuard profile with port bindings switched on.',
  },
  {
    id: 'weak-ip-discovery',
    on: ['segment'],
    needs: 'ip_discovery',
    require: `[segment.ip_discovery].all(it,
      it.trust_on_first_use && it.duplicate_ip_detection && it.arp_snooping && it.arp_binding_limit == 1 &&
      !it.dhcp_snooping && !it.dhcp_snooping_v6 && !it.vmware_tools && !it.vmware_tools_v6)`,
    severity: 'high',
    message: 'IP discovery lets a guest claim other addresses',
    requirement:
      'A segment must learn one address for each port, by ARP snooping alone, keep to the first that it sees, and detect duplicates.',
    fix: 'Give the segment an IP discovery profile with trust on first use, duplicate detection and ARP snooping (limit 1) on, and with DHCP snooping and VMware Tools off.',
  },
  {
    id: 'gateway-firewall-off',
    on: ['tier0-gateway', 'tier1-gateway'],
    require: 'gateway.enable_firewall',
    severity: 'medium',
    message: 'No traffic is filtered',
    requirement: 'Each gateway must have its firewall switched on.',
    fix: "Switch the gateway's firewall on, and end its rules with one that drops the rest.",
  },
  {
    id: 'no-flood-protection',
    on: ['tier0-gateway', 'tier1-gateway'],
    needs: 'flood_protection',
    require: `gateway.flood_protection.exists(path, [lookUp("flood-protection-profile", path)].all(it,
      ${FLOOD_LIMITS.map((limit) => `it.${limit} != null`).join(' && ')}))`,
    severity: 'high',
    message: 'Floods are not limited',
    requirement: 'Each gateway must have a flood protection profile that limits TCP, UDP, ICMP and other connections.',
    fix: 'Bind a flood protection profile to the gateway, with its TCP, UDP, ICMP and other limits all set.',
  },
  ...rejects('forged-transmits', 'effective_forged_transmits', 'Forged transmits', 'medium'),
  ...rejects('mac-changes', 'effective_mac_changes', 'MAC address changes', 'high'),
  toAuthorise({ ...TRUNKS, on: ['distributed-port-group'], where: '!object.uplink' }),
  toAuthorise({ ...TRUNKS, on: ['host-port-group'] }),
  {
    id: 'switch-health-check',
    on: ['distributed-switch'],
    require: '!object.health_check_enabled',
    severity: 'medium',
    message: 'The health check is on',
    requirement: 'The health checks of a distributed switch must be off.',
    fix: 'Switch off both health checks of the switch, except while troubleshooting.',
  },
  toAuthorise({
    id: 'netflow-collector',
    on: ['distributed-switch'],
    require: 'object.netflow_collector_ip_address == ""',
    message: 'Flow records go to a collector',
    requirement: 'A switch must not send NetFlow records to a collector, unless the site authorises it.',
  }),
  toAuthorise({
    id: 'port-mirroring',
    on: ['port-mirror'],
    require: 'false',
    message: 'Traffic can be mirrored',
    requirement: 'A switch must have no port mirroring session, unless the site authorises it.',
  }),
  {
    id: 'link-discovery',
    on: ['distributed-switch'],
    require: 'object.link_discovery_operation == "none"',
    severity: 'low',
    message: 'CDP or LLDP is on',
    requirement: 'A switch must neither send nor listen for CDP or LLDP.',
    fix: 'Set link_discovery_operation = "none" on the switch.',
  },
  {
    id: 'port-overrides',
    on: ['distributed-port-group'],
    require: OVERRIDES.map((setting) => `!object.${setting}_override_allowed`).join(' && '),
    severity: 'medium',
    message: 'A port can override its group',
    requirement:
      "A port must not be able to override its group's security, VLAN, filter, shaping, teaming, NetFlow or vendor settings.",
    fix: 'Switch off every port policy override of the port group, except that for blocking ports.',
  },
  {
    id: 'no-reset-at-disconnect',
    on: ['distributed-port-group'],
    require: 'object.port_config_reset_at_disconnect',
    severity: 'medium',
    message: 'A port keeps its settings when a VM leaves it',
    requirement: "A port must return to its group's settings when a VM disconnects from it.",
    fix: 'Set port_config_reset_at_disconnect = true on the port group.',
  },
  {
    id: 'open-host-firewall',
    on: ['host'],
    needs: 'firewall_blocks_incoming',
    require: 'host.firewall_blocks_incoming && host.firewall_blocks_outgoing == true',
    severity: 'medium',
    message: 'The host firewall does not block by default',
    requirement: "A host's firewall must block the incoming and outgoing traffic that no ruleset allows.",
    fix: 'Run "esxcli network firewall set --default-action false --enabled true" on the host.',
  },
  {
    id: 'dvfilter-access',
    on: ['virtual-machine'],
    require: 'vm.dvfilter_keys.size() == 0',
    severity: 'low',
    message: 'A network filter can read the traffic',
    requirement: "No dvFilter may be attached to a VM's network interfaces.",
    fix: 'Remove the ethernetN.filterN.name settings of the VM, unless a security product needs them.',
  },
];
