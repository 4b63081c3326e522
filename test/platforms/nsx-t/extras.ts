export const PROJECT = '/orgs/default/projects/dev';
export const VPC = `${PROJECT}/vpcs/lab`;
export const CLUSTER = '/infra/settings/security/cluster-configs/vc:domain-c20';
export const HOSTS = '/infra/sites/default/enforcement-points/default/host-transport-nodes';

export const tagged = (value) => ({
  resource_type: 'Condition',
  member_type: 'VirtualMachine',
  key: 'Tag',
  operator: 'EQUALS',
  value,
});

export function addVm(shop, name, address, fields = {}) {
  shop.manager.vms.push({
    external_id: name,
    display_name: name,
    type: 'REGULAR',
    power_state: 'VM_RUNNING',
    ...fields,
  });
  const ip_address_info = [{ ip_addresses: [address] }];
  shop.manager.vifs.push({
    external_id: `${name}-0`,
    owner_vm_id: name,
    lport_attachment_id: `${name}-port`,
    ip_address_info,
  });
}

/** Declares a resource whose type has no `policy_` in its name. */
export function declareAs(shop, type, path, attributes = {}) {
  shop.declare('', path, attributes);
  shop.state.resources.at(-1).type = type;
}

/** A managed VPC with lab-01 on its subnet, which only waf-01 may reach, by SSH. */
export function withVpc(shop) {
  shop.put('Project', PROJECT);
  shop.put('Vpc', VPC);
  addVm(shop, 'lab-01', '172.16.0.11', { tags: [{ scope: 'lab', tag: 'yes' }] });
  declareAs(shop, 'nsxt_policy_vm_tags', 'lab-01', { path: undefined, tag: [{ scope: 'lab', tag: 'yes' }] });
  const both = (type, kind, path, recorded, live = recorded) => {
    declareAs(shop, `nsxt_vpc_${type}`, path, recorded);
    return shop.put(kind, path, live);
  };
  const subnet = both('subnet', 'VpcSubnet', `${VPC}/subnets/apps`, {
    access_mode: 'Public',
    ip_addresses: ['172.16.0.0/24'],
  });
  shop.put('VpcSubnetPort', `${subnet}/ports/one`, { attachment: { id: 'lab-01-port' } });
  const criteria = [{ condition: [tagged('lab|yes')] }];
  const group = both('group', 'Group', `${VPC}/groups/labs`, { criteria }, { expression: [tagged('lab|yes')] });

  const ssh = {
    action: 'ALLOW',
    source_groups: ['10.20.0.10'],
    destination_groups: [group],
    services: ['/infra/services/SSH'],
  };
  const rule = [{ nsx_id: 'ssh', display_name: 'ssh', ...ssh }];
  const policy = both(
    'security_policy',
    'SecurityPolicy',
    `${VPC}/security-policies/access`,
    { rule },
    { category: 'Application' },
  );
  shop.putRule(policy, 'ssh', 1, ssh);
  const telnet = { action: 'DROP', source_groups: ['192.0.2.0/24'] };
  const edge = both(
    'gateway_policy',
    'GatewayPolicy',
    `${VPC}/gateway-policies/edge`,
    { rule: [{ nsx_id: 'block', display_name: 'block', ...telnet }] },
    {},
  );
  shop.putRule(edge, 'block', 1, telnet);
}

/** A managed cluster switch. db-01 runs on its one host. */
export function withCluster(shop, enabled) {
  shop.declare('cluster_security_config', CLUSTER, { dfw_enabled: true });
  shop.state.resources.at(-1).name = 'cluster';
  shop.put('ClusterSecurityConfiguration', CLUSTER, { display_name: 'gold', features: [{ feature: 'DFW', enabled }] });
  shop.vm('db-01').host_id = 'host-uuid';
  shop.manager.realized[HOSTS] = [
    {
      id: 'esx-02',
      display_name: 'esx-02',
      unique_id: 'host-uuid',
      node_deployment_info: { compute_collection_id: 'vc:domain-c20' },
    },
  ];
}
