import { createHash } from 'node:crypto';
import { check } from '../../support/check.ts';
import { stateOf } from '../../support/resources.ts';
import { API_TOKEN, simulateVcd, type VcdEstate } from './simulator.ts';

/** Hrefs lead to a name that never resolves, so following one would fail the run. */
const API = 'https://vcd.invalid/api';

export function uuid(name) {
  return createHash('md5')
    .update(name)
    .digest('hex')
    .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export const urn = (type, name) => `urn:vcloud:${type}:${uuid(name)}`;
const ref = (type, name) => ({ name, id: urn(type, name) });
const EDGE = urn('gateway', 'edge');
const VDC_GROUP = urn('vdcGroup', 'site');

export function nic(index, network, ip, mode = 'POOL') {
  return {
    '@network': network,
    NetworkConnectionIndex: index,
    IpAddress: ip,
    IsConnected: true,
    IpAddressAllocationMode: mode,
  };
}

export function vm(name, nics, seed = name) {
  return {
    '@name': name,
    '@id': urn('vm', seed),
    '@href': `${API}/vApp/vm-${uuid(seed)}`,
    '@status': 4,
    VmSpecSection: { NumCpus: 2, NumCoresPerSocket: 1, MemoryResourceMb: { Configured: 2048 } },
    NetworkConnectionSection: { PrimaryNetworkConnectionIndex: 0, NetworkConnection: nics },
    GuestCustomizationSection: { AdminPassword: 'marker-admin-password' },
  };
}

export function vapp(name, vms, fields = {}) {
  const lease = { DeploymentLeaseInSeconds: 0, StorageLeaseInSeconds: 0 };
  return {
    seed: name,
    vdc: 'prod',
    '@name': name,
    '@status': 4,
    LeaseSettingsSection: lease,
    Children: { Vm: vms },
    ...fields,
  };
}

export function legacyRule(Id, Description, DestinationPortRange, fields = {}) {
  const ends = { SourceIp: 'Any', SourcePortRange: 'Any', DestinationIp: '198.18.0.5', DestinationPortRange, Port: -1 };
  return { Id, IsEnabled: true, Description, Policy: 'allow', Protocols: { Tcp: true }, ...ends, ...fields };
}

export function nsxtRule(name, actionValue, { from, to, ports, ...fields } = {}) {
  return {
    id: uuid(name),
    name,
    actionValue,
    enabled: true,
    direction: 'IN_OUT',
    ipProtocol: 'IPV4_IPV6',
    logging: false,
    sourceFirewallGroups: from ? [ref('firewallGroup', from)] : null,
    destinationFirewallGroups: to ? [ref('firewallGroup', to)] : null,
    applicationPortProfiles: ports ? [ref('applicationPortProfile', ports)] : null,
    ...fields,
  };
}

function recordedRule({ id, name, actionValue, enabled, direction, ipProtocol, logging, ...rule }) {
  const ids = (refs) => refs?.map((one) => one.id) ?? [];
  return {
    ...{ id, name, enabled, direction, logging, action: actionValue, ip_protocol: ipProtocol },
    source_ids: ids(rule.sourceFirewallGroups),
    destination_ids: ids(rule.destinationFirewallGroups),
    app_port_profile_ids: ids(rule.applicationPortProfiles),
  };
}

export function nsxtNetwork(name, gateway) {
  return {
    ...ref('network', name),
    networkType: 'NAT_ROUTED',
    ownerRef: ref('vdcGroup', 'site'),
    connection: { routerRef: ref('gateway', 'edge'), connectionTypeValue: 'INTERNAL' },
    subnets: { values: [{ gateway, prefixLength: 24, dnsServer1: '10.0.0.53' }] },
  };
}

export function recordedNsxtNetwork(name, gateway) {
  const placing = { owner_id: VDC_GROUP, edge_gateway_id: EDGE, interface_type: 'internal' };
  return { ...ref('network', name), ...placing, gateway, prefix_length: 24, dns1: '10.0.0.53', static_ip_pool: [] };
}

function legacyNetwork(name, Gateway) {
  const IpScope = { Gateway, Netmask: '255.255.255.0', Dns1: '8.8.8.8' };
  return { '@name': name, Configuration: { IpScopes: { IpScope }, FenceMode: 'natRouted' }, IsShared: false };
}

const profile = (name, port) => ({
  ...ref('applicationPortProfile', name),
  applicationPorts: [{ protocol: 'TCP', destinationPorts: [port] }],
});

/** An organization with an NSX-V side, whose state has names as ids, and an NSX-T side with URNs. */
export function freshEstate() {
  const live = {
    org: 'acme',
    vapps: [
      vapp('shop', [
        vm('web-01', [nic(1, 'data', '10.20.0.99', 'DHCP'), nic(0, 'front', '10.10.0.11')]),
        vm('db-01', [nic(0, 'data', '10.20.0.11')]),
      ]),
      vapp('wiki', [vm('wiki', [nic(0, 'office', '192.168.9.10')])]),
    ],
    legacyNetworks: [legacyNetwork('office', '192.168.9.1'), legacyNetwork('lab', '192.168.8.1')],
    dhcpPools: [
      {
        Network: { '@href': `${API}/admin/network/${uuid('office')}` },
        LowIpAddress: '192.168.9.100',
        HighIpAddress: '192.168.9.199',
      },
    ],
    legacyFirewall: {
      IsEnabled: true,
      DefaultAction: 'drop',
      FirewallRule: [legacyRule('1', 'https', '443'), legacyRule('2', 'media', '5000-5010')],
    },
    networks: [nsxtNetwork('front', '10.10.0.1'), nsxtNetwork('data', '10.20.0.1')],
    edge: {
      systemRules: null,
      userDefinedRules: [
        nsxtRule('https-in', 'ALLOW', { to: 'web', ports: 'HTTPS', direction: 'IN' }),
        nsxtRule('db-out', 'DROP', { from: 'db', direction: 'OUT' }),
      ],
      defaultRules: [nsxtRule('default_rule', 'DROP')],
    },
    dfwPolicies: { enabled: true, defaultPolicy: { enabled: true } },
    dfwRules: [
      nsxtRule('https', 'ALLOW', { to: 'web', ports: 'HTTPS' }),
      nsxtRule('web-to-db', 'ALLOW', { from: 'web', to: 'db', ports: 'PostgreSQL' }),
      nsxtRule('deny-rest', 'DROP'),
    ],
    groups: [
      { ...ref('firewallGroup', 'web'), typeValue: 'SECURITY_GROUP', members: [ref('network', 'front')] },
      { ...ref('firewallGroup', 'db'), typeValue: 'VM_CRITERIA', vms: ['db-01'] },
      { ...ref('firewallGroup', 'partners'), typeValue: 'IP_SET', ipAddresses: ['198.51.100.0/24'] },
    ],
  };
  const recordedNic = (name, ip, ip_allocation_mode = 'POOL') => ({ name, ip, ip_allocation_mode, connected: true });
  const recordedVm = (name, network) => ({ ...ref('vm', name), vapp_name: 'shop', cpus: 2, memory: 2048, network });
  const oldRule = {
    policy: 'allow',
    protocol: 'tcp',
    source_ip: 'any',
    source_port: 'any',
    destination_ip: '198.18.0.5',
  };
  const oldNetwork = { edge_gateway: 'old-edge', netmask: '255.255.255.0', dns1: '8.8.8.8', dns2: '' };
  const [https, ...dfwRest] = live.dfwRules.map(recordedRule);
  const resources = {
    'vcd_vapp.shop': {
      ...ref('vapp', 'shop'),
      description: '',
      lease: [{ runtime_lease_in_sec: 0, storage_lease_in_sec: 0 }],
    },
    'vcd_vapp_vm.web': recordedVm('web-01', [
      recordedNic('front', '10.10.0.11'),
      recordedNic('data', '10.20.0.50', 'DHCP'),
    ]),
    'vcd_vapp_vm.db': recordedVm('db-01', [recordedNic('data', '10.20.0.11')]),
    'vcd_vapp.wiki': {
      id: 'wiki',
      name: 'wiki',
      description: 'terrafrom vapp',
      template_name: 'centos',
      network_name: 'office',
      cpus: 2,
      ip: 'allocated',
    },
    'vcd_network.office': {
      ...{ id: 'office', name: 'office', gateway: '192.168.9.1', fence_mode: 'natRouted', ...oldNetwork },
      dhcp_pool: [{ start_address: '192.168.9.100', end_address: '192.168.9.199' }],
    },
    'vcd_network_routed.lab': { ...ref('network', 'lab'), gateway: '192.168.8.1', shared: false, ...oldNetwork },
    'vcd_firewall_rules.old': {
      id: 'old-edge',
      edge_gateway: 'old-edge',
      default_action: 'drop',
      rule: [
        { ...oldRule, id: '1', description: 'https', destination_port: '443' },
        { ...oldRule, id: '', description: 'media', destination_port: '5000-5010' },
      ],
    },
    'vcd_network_routed_v2.front': recordedNsxtNetwork('front', '10.10.0.1'),
    'vcd_network_routed_v2.data': recordedNsxtNetwork('data', '10.20.0.1'),
    'vcd_nsxt_firewall.edge': { id: EDGE, edge_gateway_id: EDGE, rule: live.edge.userDefinedRules.map(recordedRule) },
    'vcd_nsxt_distributed_firewall.site': { id: VDC_GROUP, vdc_group_id: VDC_GROUP, rule: dfwRest },
    'vcd_nsxt_distributed_firewall_rule.https': { ...https, vdc_group_id: VDC_GROUP, above_rule_id: uuid('deny-rest') },
  };
  return { live, resources };
}

const STATUS_WORDS = { '-1': 'FAILED_CREATION', 0: 'UNRESOLVED', 4: 'POWERED_ON', 8: 'POWERED_OFF' };
const inVdc = (name) => ({ '@vdc': `${API}/vdc/${uuid(name)}`, '@vdcName': name });

/** Spells an organization out as both APIs would. */
export function served(live): VcdEstate {
  const { vapps, legacyNetworks, networks, groups, edge, dfwPolicies } = live;
  const networkRecord = (name, connectedTo, scope) => ({
    ...{ '@name': name, '@href': `${API}/network/${uuid(name)}`, ...inVdc('prod') },
    ...{ '@linkType': 1, '@connectedTo': connectedTo, '@defaultGateway': scope?.Gateway, '@netmask': scope?.Netmask },
  });
  const edgeRecord = (name) => ({
    '@name': name,
    '@href': `${API}/admin/edgeGateway/${uuid(name)}`,
    '@vdc': inVdc('prod')['@vdc'],
  });
  const records = {
    vApp: vapps.map((one) => ({
      ...{ '@name': one['@name'], '@href': `${API}/vApp/vapp-${uuid(one.seed)}`, ...inVdc(one.vdc) },
      ...{ '@status': STATUS_WORDS[one['@status']], '@taskStatus': one.Tasks?.Task['@status'] },
    })),
    vm: vapps.flatMap(({ seed, Children }) =>
      Children.Vm.map((one) => ({
        ...{ '@name': one['@name'], '@href': one['@href'], '@container': `${API}/vApp/vapp-${uuid(seed)}` },
        ...{ '@status': 'POWERED_ON', '@networkName': one.NetworkConnectionSection.NetworkConnection[0]?.['@network'] },
      })),
    ),
    orgVdcNetwork: [
      ...legacyNetworks.map((one) => networkRecord(one['@name'], 'old-edge', one.Configuration.IpScopes.IpScope)),
      ...networks.map(({ name }) => networkRecord(name, 'edge')),
    ],
    edgeGateway: [
      live.legacyFirewall && edgeRecord('old-edge'),
      edge && { ...edgeRecord('edge'), '@gatewayType': 'NSXT_BACKED' },
    ].filter(Boolean),
  };
  const GatewayInterface = legacyNetworks.map(({ '@name': name, Configuration }) => ({
    Network: { '@href': `${API}/admin/network/${uuid(name)}` },
    InterfaceType: 'internal',
    SubnetParticipation: Configuration.IpScopes.IpScope,
  }));
  GatewayInterface.push({ InterfaceType: 'uplink', SubnetParticipation: { IpAddress: '198.18.0.5' } });
  const services = {
    FirewallService: live.legacyFirewall,
    GatewayDhcpService: { Pool: live.dhcpPools },
    GatewayIpsecVpnService: { Tunnel: { SharedSecret: 'marker-shared-secret' } },
  };
  const Configuration = { GatewayInterfaces: { GatewayInterface }, EdgeGatewayServiceConfiguration: services };
  const xml = Object.fromEntries([
    ...vapps.map(({ seed, vdc: _, ...VApp }) => [`vApp/vapp-${uuid(seed)}`, { VApp }]),
    ...legacyNetworks.map((OrgVdcNetwork) => [`network/${uuid(OrgVdcNetwork['@name'])}`, { OrgVdcNetwork }]),
    [`admin/edgeGateway/${uuid('old-edge')}`, { EdgeGateway: { Configuration } }],
  ]);
  const json = {
    orgVdcNetworks: networks,
    edgeGateways: edge
      ? [
          {
            ...ref('gateway', 'edge'),
            ownerRef: ref('vdcGroup', 'site'),
            gatewayBacking: { gatewayType: 'NSXT_BACKED' },
          },
        ]
      : [],
    [`edgeGateways/${EDGE}/firewall/rules`]: edge,
    vdcGroups: dfwPolicies ? [ref('vdcGroup', 'site')] : [],
    [`vdcGroups/${VDC_GROUP}/dfwPolicies`]: dfwPolicies,
    [`vdcGroups/${VDC_GROUP}/dfwPolicies/default/rules`]: dfwPolicies?.enabled && { values: live.dfwRules },
    'firewallGroups/summaries': groups.map(({ id, name }) => ({ id, name })),
    applicationPortProfiles: [profile('HTTPS', '443'), profile('PostgreSQL', '5432')],
    ...Object.fromEntries(
      groups.flatMap(({ vms, ...group }) => [
        [`firewallGroups/${group.id}`, group],
        [`firewallGroups/${group.id}/associatedVMs`, vms?.map((name) => ({ vmRef: ref('vm', name) }))],
      ]),
    ),
  };
  return { org: live.org, versions: live.versions, pageSize: live.pageSize, records, xml, json };
}

/** Checks the estate after `edit`. `around` wraps the simulator. */
export function checkVcd(edit = (_) => {}, { around = (simulator) => simulator, target, ...options } = {}) {
  const { live, resources } = freshEstate();
  const [web, db] = live.vapps[0].Children.Vm;
  edit({ live, resources, web, db, oldRules: live.legacyFirewall.FirewallRule, edgeRules: live.edge.userDefinedRules });
  return check({
    kind: 'vcd',
    simulator: around(simulateVcd(served(live)).simulator),
    credentials: { token: API_TOKEN },
    state: stateOf(resources),
    target: { org: live.org, vdc: 'prod', ...target },
    ...options,
  });
}
