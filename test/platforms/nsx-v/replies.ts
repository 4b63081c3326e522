// The XML shapes of the NSX-V API guide, from the plain data of a simulated manager.

export const basics = (type, { id, name, description }) => ({
  objectId: id,
  objectTypeName: type,
  revision: 1,
  type: { typeName: type },
  name,
  description,
  scope: { id: 'globalroot-0', objectTypeName: 'GlobalRoot', name: 'Global' },
  extendedAttributes: '',
  isUniversal: false,
});

export const vmXml = (vm) => ({
  ...basics('VirtualMachine', vm),
  scope: { id: vm.cluster ?? 'domain-c7', objectTypeName: 'ClusterComputeResource', name: 'Compute' },
});

export const serviceXml = (service) => ({
  ...basics('Application', service),
  ...(service.scope && { scope: { id: service.scope } }),
  element: [{ applicationProtocol: service.protocol, value: service.ports }, ...(service.moreElements ?? [])],
});

export const groupXml = (group) => ({
  ...basics('SecurityGroup', group),
  member: group.members?.map((id) => ({ objectId: id })),
  excludeMember: group.excluded?.map((id) => ({ objectId: id })),
  dynamicMemberDefinition: {
    dynamicSet: group.sets.map(({ operator = 'OR', criteria }) => ({
      operator: 'OR',
      dynamicCriteria: criteria.map(([key, criteria, value]) => ({ operator, key, criteria, value, isValid: true })),
    })),
  },
});

export const policyXml = (policy, named) => ({
  ...basics('Policy', { description: policy.name, ...policy }),
  ...(policy.hidden && { extendedAttributes: { extendedAttribute: { name: 'isHidden', value: true } } }),
  precedence: policy.precedence,
  parent: policy.parent && { objectId: policy.parent },
  securityGroupBinding: policy.groups.map((id) => basics('SecurityGroup', named(id))),
  actionsByCategory: {
    category: 'firewall',
    action: policy.rules
      .map((rule, index) => ({
        '@class': 'firewallSecurityAction',
        ...basics('FirewallPolicyAction', { ...rule, id: `firewallpolicyaction-${policy.id.slice(7)}0${index}` }),
        category: 'firewall',
        executionOrder: index + 1,
        isEnabled: rule.enabled ?? true,
        secondarySecurityGroup: rule.peers?.map((id) => basics('SecurityGroup', named(id))),
        invalidSecondaryContainers: rule.peers?.length === 0,
        applications: rule.services && { application: rule.services.map((id) => serviceXml(named(id))) },
        invalidApplications: rule.services?.length === 0,
        logged: false,
        action: rule.action,
        direction: rule.direction,
        outsideSecondaryContainer: rule.negated ?? false,
      }))
      // Only `executionOrder` gives the order.
      .reverse(),
  },
});

const OPERAND_TYPES = {
  securitygroup: 'SecurityGroup',
  ipset: 'IPSet',
  application: 'Application',
  vm: 'VirtualMachine',
  virtualwire: 'VirtualWire',
};

function operandXml(value, named) {
  if (typeof value === 'object') return { isValid: true, ...value };
  return { name: named(value).name, value, type: OPERAND_TYPES[value.split('-')[0]] ?? 'Ipv4Address', isValid: true };
}

export const sectionXml = ({ id, name, rules }, named) => ({
  '@id': id,
  '@name': name,
  rule: rules.map((rule) => {
    const operands = (values) => values.map((value) => operandXml(value, named));
    return {
      '@id': rule.id,
      '@disabled': `${rule.disabled ?? false}`,
      '@logged': 'false',
      name: rule.name,
      action: rule.action,
      appliedToList: {
        appliedTo: (rule.appliedTo ?? ['DISTRIBUTED_FIREWALL']).map((value) => ({ value, isValid: true })),
      },
      sources: rule.sources && { '@excluded': `${rule.sourcesExcluded ?? false}`, source: operands(rule.sources) },
      destinations: rule.destinations && {
        '@excluded': `${rule.destinationsExcluded ?? false}`,
        destination: operands(rule.destinations),
      },
      services: rule.services && { service: operands(rule.services) },
      direction: rule.direction ?? 'inout',
      packetType: rule.packetType ?? 'any',
    };
  }),
});

export const interfaceXml = ({ index, name, address, mtu = 1500, type = 'internal', connectedTo }) => ({
  label: `13880000000a/vNic_${index}`,
  name,
  addressGroups: { addressGroup: { primaryAddress: address, subnetMask: '255.255.255.0', subnetPrefixLength: 24 } },
  mtu,
  type,
  isConnected: true,
  index,
  connectedToId: connectedTo,
});

export const relayXml = (relay) => ({
  relayServer: { groupingObjectId: relay.ipSets, ipAddress: relay.servers },
  relayAgents: { relayAgent: relay.agents.map(([vnicIndex, giAddress]) => ({ vnicIndex, giAddress })) },
});
