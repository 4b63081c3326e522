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
export const ref = (type, name) => ({ name, id: urn(type, name) });
export const EDGE = urn('gateway', 'edge');
export const VDC_GROUP = urn('vdcGroup', 'site');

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

export function recordedRule({ id, name, actionValue, enabled, direction, ipProtocol, logging, ...rule }) {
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

export const profile = (name, port, scope = 'SYSTEM') => ({
  ...ref('applicationPortProfile', name),
  scope,
  applicationPorts: [{ protocol: 'TCP', destinationPorts: [port] }],
});

export const group = (name, typeValue, fields) => ({
  ...ref('firewallGroup', name),
  typeValue,
  ownerRef: ref('vdcGroup', 'site'),
  ...fields,
});

export const criterion = (attributeType, operator, attributeValue) => ({
  rules: [{ attributeType, operator, attributeValue }],
});

export function natRule(name, externalAddresses, internalAddresses, { ports, ...fields } = {}) {
  return {
    ...{ id: uuid(name), name, type: 'DNAT', enabled: true, logging: false, priority: 0 },
    ...{ externalAddresses, internalAddresses, firewallMatch: 'MATCH_INTERNAL_ADDRESS' },
    applicationPortProfile: ports ? ref('applicationPortProfile', ports) : null,
    ...fields,
  };
}

export const recordedNatRule = (rule) => ({
  ...{ id: rule.id, name: rule.name, description: '', edge_gateway_id: EDGE, rule_type: rule.type },
  ...{ external_address: rule.externalAddresses, internal_address: rule.internalAddresses },
  ...{ app_port_profile_id: rule.applicationPortProfile?.id ?? null, dnat_external_port: rule.dnatExternalPort ?? '' },
  ...{ snat_destination_address: '', enabled: true, logging: false },
  ...{ firewall_match: rule.firewallMatch, priority: rule.priority },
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
      group('web', 'SECURITY_GROUP', { members: [ref('network', 'front')] }),
      group('db', 'VM_CRITERIA', { vmCriteria: [criterion('VM_TAG', 'EQUALS', 'db')], vms: ['db-01'] }),
      group('partners', 'IP_SET', { ipAddresses: ['198.51.100.0/24'] }),
    ],
    profiles: [profile('HTTPS', '443'), profile('SSH', '22'), profile('PostgreSQL', '5432', 'TENANT')],
    natRules: [natRule('out', '192.0.2.1', '10.10.0.0/24', { type: 'SNAT' })],
    tags: { db: ['db-01'] },
    virtualServices: [],
    pools: [],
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
    'vcd_nsxt_security_group.web': {
      ...{ ...ref('firewallGroup', 'web'), description: '', edge_gateway_id: EDGE },
      member_org_network_ids: [urn('network', 'front')],
    },
    'vcd_nsxt_dynamic_security_group.db': {
      ...{ ...ref('firewallGroup', 'db'), description: '', vdc_group_id: VDC_GROUP },
      criteria: [{ rule: [{ type: 'VM_TAG', operator: 'EQUALS', value: 'db' }] }],
    },
    'vcd_nsxt_ip_set.partners': {
      ...{ ...ref('firewallGroup', 'partners'), description: '', edge_gateway_id: EDGE },
      ip_addresses: ['198.51.100.0/24'],
    },
    'vcd_nsxt_app_port_profile.postgres': {
      ...{ ...ref('applicationPortProfile', 'PostgreSQL'), description: '', scope: 'TENANT' },
      app_port: [{ protocol: 'TCP', port: ['5432'] }],
    },
    'vcd_nsxt_nat_rule.out': recordedNatRule(live.natRules[0]),
  };
  return { live, resources };
}

export function addStandalone({ live, resources }, name = 'solo') {
  const machine = vm(name, [nic(0, 'front', '10.10.0.40')]);
  live.vapps.push(vapp(`${name}-wrapper`, [machine], { autoNature: true }));
  const network = [{ name: 'front', ip: '10.10.0.40' }];
  resources[`vcd_vm.${name}`] = { ...ref('vm', name), vapp_name: '', cpus: 2, network };
  return machine;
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
    vApp: vapps
      .filter(({ autoNature }) => !autoNature)
      .map((one) => ({
        ...{ '@name': one['@name'], '@href': `${API}/vApp/vapp-${uuid(one.seed)}`, ...inVdc(one.vdc) },
        ...{
          '@status': STATUS_WORDS[one['@status']],
          '@taskStatus': one.Tasks?.Task['@status'],
          '@ownerName': one.owner,
        },
      })),
    vm: vapps.flatMap(({ seed, vdc, autoNature, Children }) =>
      Children.Vm.map((one) => ({
        ...{ '@name': one['@name'], '@href': one['@href'], '@container': `${API}/vApp/vapp-${uuid(seed)}` },
        ...{ '@isAutoNature': autoNature, ...inVdc(vdc) },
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
    ...live.legacyServices,
    FirewallService: live.legacyFirewall,
    GatewayDhcpService: { Pool: live.dhcpPools },
    GatewayIpsecVpnService: { Tunnel: { SharedSecret: 'marker-shared-secret' } },
  };
  const Configuration = {
    GatewayInterfaces: { GatewayInterface },
    EdgeGatewayServiceConfiguration: services,
    AdvancedNetworkingEnabled: live.isAdvanced,
  };
  const xml = Object.fromEntries([
    ...vapps.map(({ seed, vdc: _, ...VApp }) => [`vApp/vapp-${uuid(seed)}`, { VApp }]),
    ...legacyNetworks.map((OrgVdcNetwork) => [`network/${uuid(OrgVdcNetwork['@name'])}`, { OrgVdcNetwork }]),
    [`admin/edgeGateway/${uuid('old-edge')}`, { EdgeGateway: { Configuration } }],
  ]);
  const summaries = groups.map(({ id, name, typeValue, ownerRef }) => ({ id, name, typeValue, ownerRef }));
  const json = {
    orgVdcNetworks: networks,
    edgeGateways: edge
      ? [
          {
            ...ref('gateway', 'edge'),
            ownerRef: ref('vdcGroup', 'site'),
            edgeGatewayUplinks: [
              {
                subnets: {
                  values: [{ ipRanges: { values: [{ startAddress: '192.0.2.1', endAddress: '192.0.2.30' }] } }],
                },
              },
            ],
            deploymentMode: live.deploymentMode,
            gatewayBacking: { gatewayType: 'NSXT_BACKED' },
          },
        ]
      : [],
    [`edgeGateways/${EDGE}/firewall/rules`]: edge,
    vdcGroups: dfwPolicies ? [ref('vdcGroup', 'site')] : [],
    [`vdcGroups/${VDC_GROUP}/dfwPolicies`]: dfwPolicies,
    [`vdcGroups/${VDC_GROUP}/dfwPolicies/default/rules`]: dfwPolicies?.enabled && { values: live.dfwRules },
    [`edgeGateways/${EDGE}/nat/rules`]: edge && live.natRules,
    [`edgeGateways/${EDGE}/loadBalancer`]: edge && { enabled: true },
    [`edgeGateways/${EDGE}/loadBalancer/virtualServiceSummaries`]: edge && live.virtualServices,
    [`firewallGroups/summaries?_context==${EDGE}`]: edge && summaries,
    [`firewallGroups/summaries?ownerRef.id==${VDC_GROUP}`]: summaries,
    applicationPortProfiles: live.profiles,
    'securityTags/values': Object.keys(live.tags).map((tag) => ({ tag })),
    ...Object.fromEntries([
      ...live.profiles.map((one) => [`applicationPortProfiles/${one.id}`, one]),
      ...live.pools.map((pool) => [`loadBalancer/pools/${pool.id}`, pool]),
      ...Object.entries(live.tags).map(([tag, vms]) => [
        `securityTags/entities?tag==${tag.replace(/[,;]/g, '\\$&')}`,
        vms.map((name) => ref('vm', name)),
      ]),
    ]),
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
